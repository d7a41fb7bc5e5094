"""An outside service that is away: everyone waits, one probe goes out, its success wakes all."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NoReturn

from fatfish.core import clock, events, jobs
from fatfish.core.app import OUTAGES_KEY as KEY
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.record import Data
from fatfish.core.store import take_turn

log = logging.getLogger(__name__)

PROBE_GAP = timedelta(seconds=2)
# The others look in this often, in case the probe hangs or its job has ended.
LOOK_IN_GAP = timedelta(seconds=7)
NEED_THE_OWNER = {
    "no_key",
    "bad_key",
    "no_balance",
    "forbidden",
    "banned",
    "bad_token",
    "logged_out",
}


class Outage(Data):
    service: str
    cause: str
    """A code of ours, never the service's own words: those may quote a key or a message."""
    since: datetime

    @property
    def needs_owner(self) -> bool:
        """Waiting will not mend it."""
        return self.cause in NEED_THE_OWNER


def current(app: App, service: str) -> Outage | None:
    return Outage.parse(app.db.hget(KEY, service))


def known(app: App, service: str) -> Outage | None:
    """As `current`, but with no round trip unless it was away at the last `refresh`."""
    return current(app, service) if service in app.away else None


def every(app: App) -> list[Outage]:
    return [Outage.model_validate_json(stored) for stored in app.db.hvals(KEY)]


def stand_by(app: App, service: str) -> None:
    """Raise `Waiting` if `admit` surely would: for a job that has work to do before its call."""
    if (
        service in app.away
        and 0 < app.db.pttl(f"{KEY}:probe:{service}") / 1000 <= PROBE_GAP.seconds
    ):
        raise jobs.Waiting(service, clock.now() + LOOK_IN_GAP)


def admit(app: App, service: str) -> bool:
    """Raise `Waiting` unless a call may go out. Returns whether that call is a probe."""
    if service not in app.away or not app.db.hexists(KEY, service):
        return False
    if not take_turn(app.db, f"{KEY}:probe:{service}", PROBE_GAP.seconds * 0.9):
        raise jobs.Waiting(service, clock.now() + LOOK_IN_GAP)
    return True


def report(app: App, service: str, cause: str) -> bool:
    """Record that the service is away. Returns whether that is news."""
    last = current(app, service)
    if not last or last.cause != cause:
        log.warning("%s is away: %s", service, cause)
        outage = Outage(service=service, cause=cause, since=last.since if last else clock.now())
        with suppress(Conflict), app.change() as change:
            change.require("HEXISTS", KEY, service, equals=int(bool(last)))
            change.hset(KEY, service, outage.dump())
            change.owe("delivery.alert", service)
            events.emit(change, "state")
    return not last


def fail(app: App, service: str, cause: str) -> NoReturn:
    """Record a failed call, and set up the next probe: at once, if it may be a blip.

    Another job goes first if one is waiting, since the fault may lie in this very request.
    """
    gap = PROBE_GAP / 10 if report(app, service, cause) else PROBE_GAP
    raise jobs.Waiting(service, clock.now() + gap, another_at=clock.now() + gap * 0.92)


def end(app: App, service: str) -> None:
    if app.db.hdel(KEY, service):
        log.info("%s is back", service)
        with app.change() as change:
            change.delete(f"{KEY}:probe:{service}")
            events.emit(change, "state")
    jobs.wake(app, service)
