"""Polling Bilibili for new mentions and replies."""

from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

from fatfish.channels.bili import comments, site, stop
from fatfish.channels.bili.comments import Notice
from fatfish.conversation import receive
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.channel import NotSent
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change

POLL = "background.bili-poll"
WATCH, MENTIONS = "ff:bili:watch", "ff:bili:mentions"
STALE_AFTER = timedelta(hours=6)
MOST_MENTIONS = 200
# Beat's ticks wobble: without this, five minutes would often be six.
TICK_SLACK = timedelta(seconds=10)
CLOCK_SLACK_SECONDS = 120


class Watch(Data):
    """How far she has read with one login. It is dropped whenever she stops reading."""

    login: str
    account: site.Account | None = None
    cursors: dict[str, int] = {}
    """By feed: the second from which notices may be new."""
    polled: datetime | None = None
    error: str = ""


def watch(app: App) -> Watch:
    known, login = Watch.parse(app.db.get(WATCH)), stop.fingerprint(app.settings.bili.cookie)
    return known if known and known.login == login else Watch(login=login)


def poll(app: App, job: Job) -> None:
    """The job `background.bili-poll`."""
    settings, now = app.settings.bili, clock.now()
    is_on = app.settings.enabled and settings.enabled and settings.read_enabled
    if not (is_on and settings.cookie) or stop.current(app):
        app.db.delete(WATCH)
        return
    state = watch(app)
    gap = timedelta(minutes=settings.poll_minutes) - TICK_SLACK
    if job.key != "now" and state.polled and timedelta(0) <= now - state.polled < gap:
        return
    state.polled, state.error = now, ""
    _save(job, state)  # first, so that not even a crash makes her ask again at once
    try:
        state.account = state.account or site.account(app)
        for feed in comments.FEEDS:
            state.cursors[feed] = _read(app, feed, state.cursors.get(feed), state.account)
    except site.Stopped:
        app.db.delete(WATCH)
        return
    except NotSent as fault:
        state.error = fault.reason
    _save(job, state)


def mentions(app: App) -> list[tuple[Scope, Line]]:
    """The latest comments that she took, newest first."""
    found = []
    for entry in app.db.lrange(MENTIONS, 0, -1):
        name, _, line_id = entry.partition(" ")
        if line := inbox.find_line(app, Scope(name), line_id):
            found.append((Scope(name), line))
    return found


def _read(app: App, feed: str, cursor: int | None, account: site.Account) -> int:
    """Store what is new in a feed, and return its next cursor."""
    now = int(clock.now().timestamp())
    if cursor is None:
        newest = next(comments.notices(app, feed), None)
        return max(newest.time + 1 if newest else 0, now - CLOCK_SLACK_SECONDS)
    start = max(cursor, now - int(STALE_AFTER.total_seconds()))
    new = list(takewhile(lambda notice: notice.time >= start, comments.notices(app, feed)))
    for notice in reversed(new):
        if notice.is_comment and notice.user.mid != account.mid:
            receive.once(app, f"bili:{notice.item.source_id}", partial(_store, app, notice))
    return max((notice.time for notice in new), default=start)


def _store(app: App, notice: Notice, change: Change) -> None:
    line = notice.to_line()
    receive.accept(app, change, notice.scope, line)
    change.lpush(MENTIONS, f"{notice.scope} {line.id}")
    change.ltrim(MENTIONS, 0, MOST_MENTIONS - 1)


def _save(job: Job, state: Watch) -> None:
    with job.change() as change:
        change.set(WATCH, state.dump())
