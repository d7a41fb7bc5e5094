"""Work that a service would not do: parked where the owner sees it, and tried again.

A piece of work is a job, named by its kind and a key of ids. It leaves the list by succeeding.
"""

import logging
from collections.abc import Container
from datetime import datetime, timedelta

from more_itertools import chunked

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.store import Change, due_key

log = logging.getLogger(__name__)

KEY, REDO = "ff:jobs:parked", "background.redo-parked"
# Nobody tells us when a service changes, so we look. After these, only the owner's word does.
WAITS = tuple(timedelta(hours=hours) for hours in (1 / 6, 1, 6, 24, 24 * 7))


class Stuck(Exception):
    """Asking again now would fail again. A job that lets this pass is parked."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause


class Parked(Data):
    kind: str
    key: str
    cause: str
    since: datetime
    tries: int
    again: datetime | None = None


def park(app: App, change: Change, kind: str, key: str, cause: str, *, timed: bool = True) -> None:
    """The job `kind` will redo the piece of work `key`."""
    log.warning("%s %s is parked: %s", kind, key, cause)
    now, before = clock.now(), Parked.parse(app.db.hget(KEY, f"{kind} {key}"))
    since, tries = (before.since, before.tries) if before else (now, 0)
    again = now + WAITS[tries] if timed and tries < len(WAITS) else None
    parked = Parked(kind=kind, key=key, cause=cause, since=since, tries=tries + 1, again=again)
    change.hset(KEY, f"{kind} {key}", parked.dump())
    if again:
        change.owe(kind, key, again)
    events.emit(change, "state")


def unpark(change: Change, kind: str, key: str) -> None:
    change.hdel(KEY, f"{kind} {key}")
    change.zrem(due_key(kind), f"{kind} {key}")


def every(app: App) -> list[Parked]:
    return [Parked.model_validate_json(stored) for stored in app.db.hvals(KEY)]


def redo(app: App, kinds: Container[str] | None = None) -> None:
    """Try now all that is parked, or only these kinds."""
    for some in chunked(_named(app, kinds), 500):
        with app.change() as change:
            for kind, key in some:
                change.owe(kind, key)


def give_up(app: App, kinds: Container[str]) -> None:
    for some in chunked(_named(app, kinds), 500):
        with app.change() as change:
            for kind, key in some:
                unpark(change, kind, key)


def _named(app: App, kinds: Container[str] | None) -> list[tuple[str, str]]:
    names = (name.partition(" ") for name in app.db.hkeys(KEY))
    return [(kind, key) for kind, _, key in names if kinds is None or kind in kinds]
