"""Making old talk small. Each step stands by itself, so a kill at any moment loses nothing."""

import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from more_itertools import chunked, consume
from redis import ResponseError

from fatfish.core import clock, journal, touched
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.jobs import Job, fenced
from fatfish.diary import digests
from fatfish.diary.keys import corpus
from fatfish.search import blocks, sync

UNPACKED = "ff:unpacked"
"""Exists from when data of format 1 is taken over until it has been packed."""
SLICE_SECONDS = 5
AFTER_A_BACKUP = timedelta(seconds=10)


def work(app: App, job: Job) -> datetime | None:
    """The job `background.pack`. It goes through one scope at a time, so that turns keep up."""
    began = time.monotonic()
    for _ in steps(app):
        if app.db.exists(touched.KEY):  # a backup would have to read it all again
            return clock.now() + AFTER_A_BACKUP
        if time.monotonic() - began > SLICE_SECONDS:
            return clock.now()
    return None


def shrink_now(app: App) -> None:
    """Free the memory that format 1 takes, before her other processes need theirs."""
    with suppress(Conflict, ResponseError):  # what is left, the job does
        consume(_shrinking(app))


def steps(app: App) -> Iterator[None]:
    """Yields after each write. What frees memory comes before what takes some."""
    yield from _shrinking(app)
    for scope in journal.scopes(app):
        for some in chunked(blocks.unsigned(app, corpus(scope)), 10):
            with fenced(app) as change:
                for block in some:
                    blocks.sign(app, change, corpus(scope), block)
            yield


def _shrinking(app: App) -> Iterator[None]:
    sync.drop_pending(app)
    is_old = app.db.exists(UNPACKED)
    if is_old:
        yield from sync.shrink(app)
    for scope in journal.scopes(app):
        for some in chunked(blocks.planned(app, corpus(scope)), 20):
            with fenced(app) as change:
                for ids in some:
                    blocks.make(change, corpus(scope), ids)
            yield
        for pack in (journal.pack, digests.pack):
            while pack(app, change := fenced(app), scope):
                change.commit()
                yield
    if is_old:
        app.db.delete(UNPACKED)
