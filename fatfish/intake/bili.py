"""Polling Bilibili for new mentions and replies, and telling the owner when that has to stop."""

from datetime import datetime, timedelta
from functools import partial
from itertools import takewhile

from fatfish.channels.bili import comments, site, stop
from fatfish.channels.bili.comments import Notice
from fatfish.channels.channel import Refused, Unknown
from fatfish.conversation import inbox
from fatfish.core import clock, journal
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.intake import receive
from fatfish.outbox import post

POLL = "background.bili-poll"
WATCH, MENTIONS, TOLD = "ff:bili:watch", "ff:bili:mentions", "ff:bili:told"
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


def watch(fish: Fish) -> Watch:
    stored, login = fish.db.get(WATCH), stop.fingerprint(fish.settings.bili.cookie)
    known = Watch.model_validate_json(stored) if stored else None
    return known if known and known.login == login else Watch(login=login)


def poll(fish: Fish, job: Job) -> None:
    """The job `background.bili-poll`."""
    settings, now = fish.settings.bili, clock.now()
    is_on = fish.settings.enabled and settings.enabled and settings.read_enabled
    if not (is_on and settings.cookie) or stop.current(fish):
        fish.db.delete(WATCH)
        return
    state = watch(fish)
    gap = timedelta(minutes=settings.poll_minutes) - TICK_SLACK
    if job.key != "now" and state.polled and timedelta(0) <= now - state.polled < gap:
        return
    state.polled, state.error = now, ""
    _save(job, state)  # first, so that not even a crash makes her ask again at once
    try:
        state.account = state.account or site.account(fish)
        for feed in comments.FEEDS:
            state.cursors[feed] = _read(fish, feed, state.cursors.get(feed), state.account)
    except site.Stopped:
        fish.db.delete(WATCH)
        return
    except (Refused, Unknown) as fault:
        state.error = str(fault)
    _save(job, state)


def tell_of_stop(fish: Fish, job: Job) -> None:
    """The job `delivery.bili-stopped`."""
    if (stopped := stop.current(fish)) and fish.db.get(TOLD) != stopped.dump():
        with job.change() as change:
            change.set(TOLD, stopped.dump())
            post.tell_owner(fish, change, f"B 站那边我先停下了：{stopped.message}。")


def mentions(fish: Fish) -> list[tuple[Scope, Line]]:
    """The latest comments that she took, newest first."""
    found = []
    for entry in fish.db.lrange(MENTIONS, 0, -1):
        name, _, line_id = entry.partition(" ")
        scope = Scope(name)
        letter = inbox.get(fish, scope, line_id)
        lines = [letter.line] if letter else journal.get(fish, scope, [line_id])
        found += [(scope, line) for line in lines]
    return found


def _read(fish: Fish, feed: str, cursor: int | None, account: site.Account) -> int:
    """Store what is new in a feed, and return its next cursor."""
    now = int(clock.now().timestamp())
    if cursor is None:
        newest = next(comments.notices(fish, feed), None)
        return max(newest.time + 1 if newest else 0, now - CLOCK_SLACK_SECONDS)
    start = max(cursor, now - int(STALE_AFTER.total_seconds()))
    new = list(takewhile(lambda notice: notice.time >= start, comments.notices(fish, feed)))
    for notice in reversed(new):
        if notice.is_comment and notice.user.mid != account.mid:
            receive.once(fish, f"bili:{notice.item.source_id}", partial(_store, fish, notice))
    return max((notice.time for notice in new), default=start)


def _store(fish: Fish, notice: Notice, change: Change) -> None:
    line = notice.to_line()
    receive.accept(fish, change, notice.scope, line)
    change.lpush(MENTIONS, f"{notice.scope} {line.id}")
    change.ltrim(MENTIONS, 0, MOST_MENTIONS - 1)


def _save(job: Job, state: Watch) -> None:
    with job.change() as change:
        change.set(WATCH, state.dump())
