"""Sealing: closing each day that is over. It needs no model, so no failure costs a day's words."""

from datetime import date, datetime, time, timedelta

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.diary import days, digests, following, reflection
from fatfish.diary.keys import DIGEST, SEAL, UPKEEP, guard, key, said_on

UPKEEP_EVERY = timedelta(hours=1)
BY_HAND = "now"


def due_through(now: datetime, settings: Settings) -> date:
    """The last day whose sealing time has come."""
    local = now.astimezone(settings.zone)
    sealing_time = time(settings.diary.review_hour, settings.diary.review_minute)
    return local.date() - timedelta(days=1 if local.time() >= sealing_time else 2)


def seal_all(app: App, job: Job) -> None:
    """Every minute: ask which days are owed. By hand, yesterday need not wait for its time."""
    now, by_hand = clock.now(), job.key == BY_HAND
    with job.change() as change:
        change.owe(UPKEEP, "tick", now + UPKEEP_EVERY)
        if not app.settings.diary.enabled:
            return
        if by_hand:
            for scope in journal.scopes(app):
                change.owe(SEAL, f"{scope} {BY_HAND}")
                reflection.retry(app, change, scope)
            return
        for scope in _behind(app, due_through(now, app.settings)):
            change.owe(SEAL, scope)


def _behind(app: App, through: date) -> list[Scope]:
    """The scopes with lines not yet taken in, or with a day to seal."""
    scopes, pipe = journal.scopes(app), app.db.pipeline(transaction=False)
    for scope in scopes:
        pipe.llen(journal.key(scope, "log")).get(key(scope, "cursor")).smembers(key(scope, "open"))
    return [
        scope
        for scope, (length, cursor, opened) in zip(scopes, chunked(pipe.execute(), 3), strict=True)
        if length > int(cursor or 0) or any(day <= str(through) for day in opened)
    ]


def seal(app: App, job: Job) -> datetime | None:
    """Seal one scope's next owed day, and come back for the rest."""
    name, _, by_hand = job.key.partition(" ")
    scope, now = Scope(name), clock.now()
    if not app.settings.diary.enabled:
        return None
    with job.change() as change:
        caught_up = following.catch_up(app, change, scope)
    if not caught_up:
        return now
    through = app.today - timedelta(days=1) if by_hand else due_through(now, app.settings)
    with job.change() as change:
        guard(app, change, scope)
        # A late message that is taken in meanwhile must leave its day open.
        change.require("GET", key(scope, "cursor"), equals=following.cursor(app, scope) or None)
        if owed := [day for day in days.opened(app, scope) if day <= through]:
            _close(app, change, scope, max(owed))
        if len(owed) <= 1:
            change.owe(DIGEST, scope)
    return now if len(owed) > 1 else None


def _close(app: App, change: Change, scope: Scope, date: date) -> None:
    change.srem(key(scope, "open"), str(date))
    before = days.stored(app, scope, date)
    lines, written = said_on(app, scope, date), digests.of_day(app, scope, date)
    day = days.measured(date, lines, written, before)
    if day is None:
        days.remove(change, scope, date)
        return
    day.sealed = True
    has_talk = bool(written) or any(line.role == "user" for line in lines)
    is_unchanged = before and before.messages == day.messages
    if reflection.is_wanted(app.settings) and has_talk and not is_unchanged:
        reflection.ask_for(change, scope, day)
    days.put(change, scope, day)
