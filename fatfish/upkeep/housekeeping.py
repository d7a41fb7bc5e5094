"""The nightly backup, and retention for the bookkeeping that has no expiry or cap of its own."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from more_itertools import chunked

from fatfish.conversation import aside
from fatfish.conversation.aside import AsideTurn
from fatfish.core import clock, jobs, media
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.store import due_key
from fatfish.outbox import rows
from fatfish.outbox.rows import Row
from fatfish.upkeep.backup import archive, stored

HOUSEKEEPING = "background.housekeeping"
AWAITS_THE_OWNER = timedelta(days=30)
"""How long the console offers to retry what failed or was set aside."""
LARGEST_LOG = 1 << 20


def work(app: App, job: Job) -> None:
    """The job `background.housekeeping`."""
    with job.change() as change:
        stored.owe_nightly(app, change)
    _rotate(app.env.home / "redis" / "server.log")
    _remove_drafts(stored.folder(app))
    media.prune(app)
    cutoff = (clock.now() - AWAITS_THE_OWNER).timestamp()
    _give_up_on_failed_rows(app, job, cutoff)
    _discard_set_aside(app, job, cutoff)
    rows.prune(app)
    _drop_finished_waiters(app)


def _rotate(log: Path) -> None:
    """Redis opens its log anew for each line, so renaming is enough."""
    with suppress(FileNotFoundError):
        if log.stat().st_size > LARGEST_LOG:
            log.replace(log.with_suffix(".log.1"))


def _remove_drafts(folder: Path) -> None:
    """Those of a process that was killed while it wrote a backup."""
    for draft in folder.glob(f"{archive.DRAFT}*"):
        with suppress(FileNotFoundError):
            if clock.now() - clock.from_stamp(draft.stat().st_mtime) > timedelta(hours=1):
                draft.unlink()


def _give_up_on_failed_rows(app: App, job: Job, cutoff: float) -> None:
    """A reminder stays until its task is closed, and open tasks have their own limit."""
    for some in chunked(app.db.zrangebyscore(rows.TROUBLE, "-inf", cutoff), 500):
        with job.change() as change:
            for row in Row.load_many(app.db, some):
                if row.state == "failed" and row.kind != "reminder":
                    change.require("HGET", row.key(), "state", equals="failed")
                    rows.close(change, row, "dropped")


def _discard_set_aside(app: App, job: Job, cutoff: float) -> None:
    with job.change() as change:
        old = app.db.zrangebyscore(aside.INDEX, "-inf", cutoff, 0, 1000)
        for turn in AsideTurn.load_many(app.db, old):
            aside.discard(change, turn)
        for name, at in jobs.aside(app).items():
            if at.timestamp() < cutoff:
                change.hdel(jobs.ASIDE, name)


def _drop_finished_waiters(app: App) -> None:
    """A job that stopped waiting by itself is still listed for waking."""
    for key in set(app.db.scan_iter("ff:jobs:waiting:*", count=10_000)):
        for name in app.db.smembers(key):
            if app.db.zscore(due_key(name), name) is None:
                app.db.srem(key, name)
