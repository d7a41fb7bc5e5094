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
from fatfish.core.settings.link import Link
from fatfish.core.store import due_key

SOONEST, LATEST = timedelta(seconds=2), timedelta(minutes=1)

stopping = threading.Event()
"""The worker is shutting down, and waits for its jobs."""


def listen(app: App, job: Job) -> datetime | None:
    channel = linked_channels(app)[job.key]
    link = channel.link(app.settings)
    if not link.is_on:
        outage.end(app, channel.name)
        return None
    try:
        again = None if stopping.is_set() else channel.listen(app, job)
    except Unreachable as cause:
        known = outage.current(app, channel.name)
        outage.report(app, channel.name, str(cause))
        away_for = clock.now() - known.since if known else SOONEST
        again = clock.now() + min(max(away_for, SOONEST), LATEST)
    if stopping.is_set():
        return clock.now() + SOONEST
    return again if channel.link(app.settings) == link else clock.now()


def start_over(app: App, job: Job) -> datetime:
    """Each killed worker counts as a crash of this job, which must never be set aside for that."""
    return clock.now() + SOONEST


def goes_on(app: App, job: Job, link: Link) -> bool:
    """Whether a connection made with `link` is still wanted here. Ask every second or two."""
    jobs.ensure_held()
    app.db.zrem(due_key(job.kind), job.name)  # or beat would sweep for it in every second
    app.refresh()
    return not stopping.is_set() and app.settings.links[job.key] == link
