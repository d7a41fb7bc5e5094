"""The nightly backup, and retention for the bookkeeping that has no expiry or cap of its own."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from more_itertools import chunked

from fatfish.conversation import aside
from fatfish.conversation.aside import AsideTurn
from fatfish.core import clock, jobs, media
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.store import due_key
from fatfish.outbox import rows
from fatfish.outbox.rows import Row
from fatfish.upkeep.backup import archive, shelf

HOUSEKEEPING = "background.housekeeping"
AWAITS_THE_OWNER = timedelta(days=30)
"""How long the console offers to retry what failed or was set aside."""
LARGEST_LOG = 1 << 20


def work(fish: Fish, job: Job) -> None:
    """The job `background.housekeeping`."""
    with job.change() as change:
        shelf.owe_nightly(fish, change)
    _rotate(fish.env.home / "redis" / "server.log")
    _remove_drafts(shelf.folder(fish))
    media.prune(fish)
    cutoff = (clock.now() - AWAITS_THE_OWNER).timestamp()
    _give_up_on_failed_rows(fish, job, cutoff)
    _discard_set_aside(fish, job, cutoff)
    rows.prune(fish)
    _drop_finished_waiters(fish)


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


def _give_up_on_failed_rows(fish: Fish, job: Job, cutoff: float) -> None:
    """A reminder stays until its task is closed, and open tasks have their own limit."""
    for some in chunked(fish.db.zrangebyscore(rows.TROUBLE, "-inf", cutoff), 500):
        with job.change() as change:
            for row in Row.load_many(fish.db, some):
                if row.state == "failed" and row.kind != "reminder":
                    change.require("HGET", row.key(), "state", equals="failed")
                    rows.close(change, row, "dropped")


def _discard_set_aside(fish: Fish, job: Job, cutoff: float) -> None:
    with job.change() as change:
        old = fish.db.zrangebyscore(aside.INDEX, "-inf", cutoff, 0, 1000)
        for turn in AsideTurn.load_many(fish.db, old):
            aside.discard(change, turn)
        for name, at in jobs.aside(fish).items():
            if at.timestamp() < cutoff:
                change.hdel(jobs.ASIDE, name)


def _drop_finished_waiters(fish: Fish) -> None:
    """A job that stopped waiting by itself is still listed for waking."""
    for key in set(fish.db.scan_iter("ff:jobs:waiting:*", count=10_000)):
        for name in fish.db.smembers(key):
            if fish.db.zscore(due_key(name), name) is None:
                fish.db.srem(key, name)
