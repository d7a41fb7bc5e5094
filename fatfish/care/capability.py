"""Her rhythm and her care in a turn, and the turns that she starts herself."""

from collections.abc import Iterator
from typing import Any

from fatfish.care import arrival, forgetting, heartbeat, hints, openers, rhythm, signals, store
from fatfish.care.commands import COMMANDS
from fatfish.care.hints import Hint
from fatfish.care.speech import own_words
from fatfish.care.state import CareState
from fatfish.care.tools import TOOLS
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn


class Care(Capability):
    tools, commands = TOOLS, COMMANDS

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        if scope.is_owner and line.verified:
            arrival.heard(app, change, line)

    def commanded(self, app: App, change: Change, line: Line) -> None:
        with store.editing(app, change) as state:  # the owner is here, if not chatting
            signals.note_presence(line.at, state, app.settings)

    def still_wanted(self, app: App, change: Change, turn: Turn) -> bool:
        if not (turn.thought and turn.thought.source == openers.SOURCE):
            return True
        if opener := openers.standing(app, turn.thought):
            turn.expires, turn.notify = opener.expires, (heartbeat.HEARTBEAT, "sent")
        return opener is not None

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        settings = app.settings
        yield rhythm.describe(turn.now.astimezone(settings.zone).time(), settings.schedule)
        notes = turn.notes["care"] = _notes(app, turn)
        if "hint" in notes:
            yield Hint(**notes["hint"]).line

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        notes = turn.notes.get("care", {})
        if turn.thought:
            if turn.thought.source == openers.SOURCE:
                openers.worded(app, change, turn.thought, reply)
            return
        if "hint" in notes:
            with store.editing(app, change, guarded=False) as state:
                hints.note_given(notes["hint"]["signal"], turn.now, state)
        if _is_the_owner(turn):
            store.count_turn(change)

    def forget(self, app: App, erasure: Erasure) -> None:
        if erasure.scope.is_owner:
            forgetting.forget(app, erasure)


def _is_the_owner(turn: Turn) -> bool:
    return turn.scope.is_owner and any(line.verified for line in turn.lines)


def _notes(app: App, turn: Turn) -> dict[str, Any]:
    notes: dict[str, Any] = {}
    if _is_the_owner(turn) and app.settings.care.in_chat:
        hint = hints.choose(own_words(turn.text), turn.now, store.load(app), app.settings)
        notes |= {"hint": vars(hint)} if isinstance(hint, Hint) else {"noHint": hint.value}
    return notes


def owes_a_reply(app: App) -> bool:
    return any(not item.is_thought for item in inbox.waiting(app, OWNER))


def beat(app: App, job: Job) -> None:
    """The job `chat.heartbeat`. The slot and the thought are one write."""
    with job.change() as change:
        if thought := heartbeat.beat(app, change, owes_a_reply=owes_a_reply(app)):
            inbox.put(change, OWNER, InboxItem(line=thought, arrived=clock.now()))


def say_now(app: App) -> Line | None:
    def begin(change: Change, state: CareState) -> Line | None:
        if thought := heartbeat.say_now(app, change, state):
            inbox.put(change, OWNER, InboxItem(line=thought, arrived=clock.now()))
        return thought

    return store.update(app, begin)
