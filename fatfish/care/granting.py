"""Granting a wish, whether it came by the tool, the background pass, a command or the console."""

from datetime import datetime
from typing import Literal

from fatfish.care import openers, store, wishes
from fatfish.care.reactions import Reading
from fatfish.care.state import CareState
from fatfish.care.wishes import Wish
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change

QuietMode = Literal["minutes", "today", "off"]
MOST_QUIET_MINUTES = 30 * 24 * 60


def grant(app: App, change: Change, scope: Scope, line: Line, wish: Wish) -> str:
    """For the speaker of `line`. Returns all that is now in force, for a model."""
    with store.editing_person(app, change, scope, line) as (person, state):
        before = person.requests
        wishes.grant(wish, line, person, state, app.settings)
        if person.requests != before and not scope.is_group:
            journal.revise(change, scope)  # they are part of the slow context
        if state:
            openers.settle(app, change, state)
            if line.text:
                store.note(
                    app, change, state, type="reaction", reading=Reading.REQUEST, line=line.id
                )
        return wishes.summary(person, state, app.settings)


def quiet_wish(mode: QuietMode, minutes: int) -> Wish:
    return Wish(
        kind="pause", value="today" if mode == "today" else str(minutes), undo=mode == "off"
    )


def quiet_until(state: CareState) -> datetime | None:
    return state.quiet_until if state.quiet_until > clock.now() else None


def quieten(app: App, change: Change, line: Line, wish: Wish) -> str:
    """Start or end quiet mode, and say truly how things stand."""
    grant(app, change, OWNER, line.but(text=""), wish)
    settings, schedule = app.settings, app.settings.schedule
    with store.editing(app, change) as state:
        if end := quiet_until(state):
            return f"安静到{clock.spoken(end, settings.zone)}：不主动找你，消息照回，提醒照常。"
        if not (schedule.enabled and schedule.max_pokes_per_day and schedule.poke_chance):
            return "安静模式关了。不过设置里没开“主动找你说话”，所以还是不会主动找你。"
        but = f"（{'；'.join(state.hours)} 除外）" if state.hours else ""
        return f"安静模式关了，之后还会主动找你{but}。"
