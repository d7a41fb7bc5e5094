"""Her day, her care, and why she did or did not speak."""

from datetime import time
from functools import partial
from typing import Literal

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.care import (
    concern,
    forecast,
    gate,
    heartbeat,
    occasions,
    reactions,
    rhythm,
    routine,
    store,
    wishes,
)
from fatfish.care.occasions import Occasion
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event, Origin
from fatfish.care.state import CareState, OccasionKind
from fatfish.core import clock
from fatfish.core.errors import NotFound
from fatfish.core.scope import OWNER
from fatfish.core.settings.care import Occasions
from fatfish.core.settings.fields import TimeOfDay
from fatfish.core.store import Change
from fatfish.promises import store as promises

routes = Resource(__name__)


class Why(Schema):
    code: Silence
    zh: str
    en: str


class EnergyPoint(Schema):
    at: TimeOfDay
    energy: int
    asleep: bool


class OccasionView(Schema):
    kind: OccasionKind
    enabled: bool
    muted: bool
    """Switched off by a request in chat."""
    at: Moment | None
    closes: Moment | None
    reason: Why | None
    """Why it will not come today, or that it has."""
    impossible: Why | None
    """Set when her sleep or night silence covers its whole window."""
    moved_by: Why | None
    """Why it comes later than the routine time."""


class NextWords(Schema):
    kind: OccasionKind
    at: Moment
    delayed_by: Why | None
    """Why it does not come sooner."""


class Promised(Schema):
    at: Moment
    text: str
    kind: str


class Agenda(Schema):
    items: list[Promised]


class UsualTime(Schema):
    at: TimeOfDay
    origin: Origin
    times_said: int


class RoutineView(Schema):
    event: Event
    workday: UsualTime
    rest_day: UsualTime | None


class CareView(Schema):
    asleep: bool
    phase: Literal["asleep", "waking", "drowsy", "tired", "awake", "lively"]
    energy: int
    sleep_start: TimeOfDay
    sleep_end: TimeOfDay
    curve: list[EnergyPoint]
    quiet_until: Moment | None
    busy_until: Moment | None
    dry_run: bool
    workday: bool
    why_not: Why | None
    """What held back the weightiest thing that she has to say just now."""
    limit: Why | None
    """What keeps her from speaking first just now, whatever the occasion."""
    next: NextWords | None
    concerned_until: Moment | None
    allowance: int
    most_per_day: int
    spoken_today: int
    gap_minutes: int
    stopped: bool
    pending_until: Moment | None
    muted: list[OccasionKind]
    styles: list[str]
    occasions: list[OccasionView]
    routine: list[RoutineView]


class Speaking(Schema):
    turn: str | None
    chat: str | None
    dry_run: bool


def _occasion(kind: OccasionKind, day: list[Occasion], at: gate.Moment) -> dict[str, object]:
    """An occasion may have two windows, as good morning has: show the one that matters now."""
    windows = [one for one in day if one.kind is kind]
    possible = [one for one in windows if not occasions.impossible(one, at.settings)] or windows
    said = {opener.id: opener for opener in at.state.spoken()}
    ahead = [one for one in possible if one.closes > at.now and one.id not in said]
    ahead.sort(key=lambda one: gate.ruled_out(one, at) is not None)
    done = [one for one in possible if one.id in said and said[one.id].at >= one.opens]
    shown = next(iter(ahead or done[::-1] or possible[::-1]), None)
    return {
        "kind": kind,
        "enabled": getattr(at.settings.care.occasions, kind.name.lower()),
        "muted": kind in at.state.muted,
        "at": shown and shown.due,
        "closes": shown and shown.closes,
        "reason": shown and forecast.why_not(shown, at),
        "impossible": shown and occasions.impossible(shown, at.settings),
        "moved_by": shown and shown.moved_by,
    }


def _routine(event: Event, at: gate.Moment) -> dict[str, object]:
    workday, rest_day = (
        at.state.usual(event, at.local.date(), at.settings, works) for works in (True, False)
    )
    at_work = event in (Event.WORK, Event.OFF_WORK)
    return {"event": event, "workday": workday, "rest_day": None if at_work else rest_day}


@routes.get("/care")
def care_state() -> CareView:
    """Her rhythm, today's occasions, the routine, the allowance, and why she is not speaking."""
    state, settings = store.load(get_app()), get_app().settings
    seen = heartbeat.outlook(get_app(), state)
    at, schedule = seen.moment, settings.schedule
    day, now = occasions.around(at.now, state, settings), at.local.time()
    upcoming, concerns = forecast.next_up(at), state.concerns.values()
    pending_until = state.pending_at + reactions.PENDING_LIFE
    half_hours = (time(n // 2 % 24, n % 2 * 30) for n in range(49))
    return CareView.model_validate(
        {
            "asleep": rhythm.asleep(now, schedule),
            "phase": rhythm.phase(now, schedule),
            "energy": rhythm.energy(now, schedule),
            "sleep_start": schedule.sleep_start,
            "sleep_end": schedule.sleep_end,
            "curve": [
                {
                    "at": t,
                    "energy": rhythm.energy(t, schedule),
                    "asleep": rhythm.asleep(t, schedule),
                }
                for t in half_hours
            ],
            "quiet_until": state.quiet_end(),
            "busy_until": state.busy[1] if state.busy[1] > at.now else None,
            "dry_run": settings.care.dry_run,
            "workday": routine.is_workday(at.local.date(), settings.care),
            "why_not": seen.silence,
            "limit": gate.limit_on_all(at) or (seen.way if isinstance(seen.way, Silence) else None),
            "next": upcoming and vars(upcoming),
            "concerned_until": (
                max(concerns) + concern.LASTS if concern.stands(state, at.now) else None
            ),
            "allowance": gate.allowance_now(at),
            "most_per_day": schedule.max_pokes_per_day,
            "spoken_today": len(state.spoken_today(at.now, settings)),
            "gap_minutes": state.gap(settings).total_seconds() // 60,
            "stopped": state.stopped,
            "pending_until": pending_until if pending_until > at.now else None,
            "muted": sorted(state.muted),
            "styles": state.texts("style"),
            "occasions": [
                _occasion(OccasionKind[n.upper()], day, at) for n in Occasions.model_fields
            ],
            "routine": [_routine(event, at) for event in Event],
        }
    )


@routes.get("/care/agenda")
def agenda() -> Agenda:
    """The reminders and timed follow-ups that are still to come today, or else the next one."""
    now, zone = clock.now(), get_app().settings.zone
    tonight = clock.day_bounds(now.astimezone(zone).date(), zone)[1].timestamp()
    unclosed = promises.listed(get_app(), OWNER, "open")  # one that could not be sent is open too
    timed = [one for one in unclosed if one.due_at and one.due_at > now.timestamp()]
    timed.sort(key=lambda one: one.due_at)
    shown = [one for one in timed if one.due_at < tonight] or timed[:1]
    items = [{"at": one.due_at, "text": one.text, "kind": one.kind} for one in shown]
    return Agenda.model_validate({"items": items})


@routes.delete("/care/concern")
def end_concern() -> CareView:
    """Tell her that she need not worry about the owner. A check-in that is still owed lapses."""
    store.update(get_app(), lambda _, state: state.concerns.clear())
    return care_state()


@routes.post("/care/say")
def say_something_now() -> Speaking:
    """Have her speak first now, past the gate. Her words arrive like any other line."""
    if thought := store.update(get_app(), partial(heartbeat.say_now, get_app())):
        return Speaking(turn=thought.id, chat=thought.chat, dry_run=False)
    return Speaking(turn=None, chat=None, dry_run=True)


@routes.post("/care/reset")
def reset_care() -> CareView:
    """Undo all that reactions and requests did to the allowance, the hours and the occasions."""

    def reset(change: Change, state: CareState) -> None:
        wishes.reset(state)
        store.note(get_app(), change, state, "reset")

    store.update(get_app(), reset)
    return care_state()


@routes.delete("/care/muted/<kind>")
def unmute_occasion(kind: str) -> CareView:
    """Bring back an occasion that was switched off in chat."""
    if kind not in list(OccasionKind):
        raise NotFound(f"kind: expected one of {', '.join(OccasionKind)}", "kind")
    store.update(get_app(), lambda _, state: state.muted.discard(OccasionKind(kind)))
    return care_state()


@routes.delete("/care/routine")
def forget_routine() -> CareView:
    """Forget the times that she learned. Those set by hand are settings, and stay."""
    store.update(get_app(), lambda _, state: state.samples.clear())
    return care_state()
