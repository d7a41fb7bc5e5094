"""Holding a channel's connection. It is a job, so its lease keeps it in one process.

The job is owed when a worker starts and when the channel's settings change. For a channel that is
off it ends at once, and nothing ticks.
"""

import threading
from datetime import datetime, timedelta

from fatfish.channels.linked import linked_channels
from fatfish.core import clock, jobs, outage
from fatfish.core.app import App
from fatfish.core.channel import Unreachable
from fatfish.core.jobs import Job
from fatfish.core.outage import Outage
from fatfish.core.settings.link import Link
from fatfish.core.store import due_key
from fatfish.outbox import post

SOONEST, LATEST, AFTER_REFUSAL = timedelta(seconds=2), timedelta(minutes=1), timedelta(hours=1)
CONTACT = "ff:contact:"
MISSED = "我和{place}从 {start} 断到了 {end}，这期间的消息可能没收到。有我没回的，请再发一遍。"

stopping = threading.Event()
"""The worker is shutting down, and waits for its jobs."""


def listen(app: App, job: Job) -> datetime | None:
    channel = linked_channels(app)[job.key]
    link = channel.link(app.settings)
    if not link.is_on:
        outage.end(app, channel.name)
        app.db.delete(CONTACT + channel.name)
        return None
    try:
        pause = None if stopping.is_set() else channel.listen(app, job)
        again: datetime | None = clock.now() + (pause or SOONEST)
    except Unreachable as cause:
        outage.report(app, channel.name, str(cause))
        again = _next_try(outage.current(app, channel.name))
    if stopping.is_set():
        return clock.now() + SOONEST
    return again if channel.link(app.settings) == link else clock.now()


def _next_try(away: Outage | None) -> datetime | None:
    if away and away.needs_owner:
        return None if away.cause == "banned" else clock.now() + AFTER_REFUSAL
    away_for = clock.now() - away.since if away else SOONEST
    return clock.now() + min(max(away_for, SOONEST), LATEST)


def note_contact(app: App, job: Job, gap_told: timedelta | None = None) -> None:
    """The platform has answered. If it may not replay a gap of `gap_told`, the owner hears so."""
    now, channel = clock.now(), app.channels[job.key]
    with job.change() as change:
        change.set(CONTACT + job.key, now.timestamp())
        last = app.db.get(CONTACT + job.key) if gap_told else None
        if gap_told and last and now - (since := clock.from_stamp(float(last))) > gap_told:
            start, end = (f"{at.astimezone(app.settings.zone):%m-%d %H:%M}" for at in (since, now))
            chat = channel.owner_chat(app)
            is_open = chat and channel.reaches(app, chat, now)
            words = MISSED.format(start=start, end=end, place=channel.title)
            post.tell_owner(app, change, words, chat if is_open else None)


def start_over(app: App, job: Job) -> datetime:
    """Each killed worker counts as a crash of this job, which must never be set aside for that."""
    return clock.now() + SOONEST


def goes_on(app: App, job: Job, link: Link) -> bool:
    """Whether a connection made with `link` is still wanted here. Ask every second or two."""
    jobs.ensure_held()
    app.db.zrem(due_key(job.kind), job.name)  # or beat would sweep for it in every second
    app.refresh()
    return not stopping.is_set() and app.settings.links[job.key] == link
