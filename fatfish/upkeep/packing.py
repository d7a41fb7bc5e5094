"""Making old talk small. Each step stands by itself, so a kill at any moment loses nothing."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from more_itertools import chunked

from fatfish.core import clock, journal, touched
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import Scope
from fatfish.diary import digests
from fatfish.diary.keys import corpus
from fatfish.search import blocks, sync

SLICE_SECONDS = 5
AFTER_A_BACKUP = timedelta(seconds=10)


def work(app: App, job: Job) -> datetime | None:
    """The job `background.pack`. It goes through one scope at a time, so that turns keep up."""
    began = time.monotonic()
    for _ in _steps(app, job):
        if app.db.exists(touched.KEY):  # a backup would have to read it all again
            return clock.now() + AFTER_A_BACKUP
        if time.monotonic() - began > SLICE_SECONDS:
            return clock.now()
    return None


def _steps(app: App, job: Job) -> Iterator[None]:
    """Yields after each write. What frees memory comes before what takes some."""
    scopes = journal.scopes(app)
    yield from sync.shrink(app, job)
    for scope in scopes:
        yield from _shrink(app, job, scope)
    for scope in scopes:
        for some in chunked(blocks.unsigned(app, corpus(scope)), 10):
            with job.change() as change:
                for block in some:
                    blocks.sign(app, change, corpus(scope), block)
            yield


def _shrink(app: App, job: Job, scope: Scope) -> Iterator[None]:
    for some in chunked(blocks.planned(app, corpus(scope)), 20):
        with job.change() as change:
            for ids in some:
                blocks.make(change, corpus(scope), ids)
        yield
    for pack in (journal.pack, digests.pack):
        while pack(app, change := job.change(), scope):
            change.commit()
            yield
