"""How often one person gets a turn. Messages that come faster are merged into a later one.

This also ends a loop with another bot in private. Nothing marks a bot, but it answers every reply
at once and never writes again unasked. So after a long run of that, each reply takes twice as long
as the last. A person is always answered, and ends the run by pausing or by writing again.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.store import Change, read_all

MINUTE = timedelta(minutes=1)
LONG_RUN = 40
FIRST_WAIT, MOST_DOUBLINGS = timedelta(seconds=5), 14
PAUSE = timedelta(minutes=2)
WRITING_AGAIN = timedelta(seconds=20)
"""Longer than the bubbles of one reply take."""


def allowed_at(app: App, lines: list[Line], now: datetime) -> datetime:
    """When the first of these speakers may have another turn."""
    keys = list(_keys(app, lines))
    if len(keys) < len({line.speaker for line in lines}):
        return now
    return min((_next_turn(app, key, lines, now) for key in keys), default=now)


def count(app: App, change: Change, lines: list[Line], now: datetime) -> None:
    for key in _keys(app, lines):
        change.lpush(key, now.timestamp())
        change.ltrim(key, 0, app.settings.limits.turns_per_minute - 1)
        change.expire(key, MINUTE)
        if _carries_a_run_on(lines):
            change.incr(f"{key}:run")
            change.expire(f"{key}:run", PAUSE)
        else:
            change.delete(f"{key}:run")


def _next_turn(app: App, key: str, lines: list[Line], now: datetime) -> datetime:
    last = str(app.settings.limits.turns_per_minute - 1)
    oldest, run = read_all(app.db, [("LINDEX", key, last), ("GET", f"{key}:run")])
    is_past = oldest and float(oldest) <= now.timestamp()  # it is not, if the clock stepped back
    ready = clock.from_stamp(float(oldest)) + MINUTE if is_past else now
    if (beyond := int(run or 0) - LONG_RUN) >= 0 and _carries_a_run_on(lines):
        ready = max(ready, lines[0].at + FIRST_WAIT * 2 ** min(beyond, MOST_DOUBLINGS))
        app.db.expire(f"{key}:run", max(ready, now) - now + PAUSE)  # her own wait is no pause
    return ready


def _carries_a_run_on(lines: list[Line]) -> bool:
    return not lines[0].chat.is_group and lines[-1].at - lines[0].at < WRITING_AGAIN


def _keys(app: App, lines: list[Line]) -> Iterable[str]:
    """One for each speaker whom the limit binds."""
    if not app.settings.limits.turns_per_minute:
        return ()
    speakers = {line.speaker for line in lines}
    return (f"ff:pace:{speaker}" for speaker in speakers if not app.settings.is_owner(speaker))
