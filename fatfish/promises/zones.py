"""When the `timezone` setting changes, a repeat keeps its hour on the wall clock."""

from datetime import datetime
from zoneinfo import ZoneInfo

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.promises import store
from fatfish.promises.store import Promise


def follow(app: App, job: Job) -> None:
    """The job `delivery.rezone`. Its key is the zone that was left, for promises that name none."""
    for scope in journal.scopes(app):
        for promise in store.listed(app, scope, "open"):
            old = promise.zone or job.key
            if promise.rule and old != app.settings.timezone:
                _move(promise, ZoneInfo(old), app.settings.zone, clock.now())
                with job.change() as change:
                    store.save(app, change, promise, zone=app.settings.timezone)


def _move(promise: Promise, old: ZoneInfo, new: ZoneInfo, now: datetime) -> None:
    repeat, due = promise.repeat, promise.due
    if not (repeat and repeat.times and due):
        return
    moved = repeat.moved(old, new, now)
    promise.rule = moved.dump()
    # A snooze or an overdue turn keeps its moment, and today's pills are not called for twice.
    if due > now and repeat.falls_on(due, old):
        rung = clock.from_stamp(promise.fired_at).astimezone(old).replace(tzinfo=new)
        promise.due_at = (moved.next_after(max(now, rung), new) or due).timestamp()
