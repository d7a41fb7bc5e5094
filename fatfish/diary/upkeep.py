"""Letting old words go, and taking repeats out of the notebooks."""

from datetime import datetime, timedelta

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.scope import OWNER, Scope
from fatfish.diary import days, following
from fatfish.diary.notebook import fixed
from fatfish.diary.shelf import key, today
from fatfish.memory import extraction

CHATTER_KEPT = timedelta(days=7)


def work(fish: Fish, job: Job) -> None:
    now = clock.now()
    for scope in {OWNER, *journal.scopes(fish)}:
        for some in chunked(_old_chatter(fish, scope, now) | _expired(fish, scope), journal.PAGE):
            with job.change() as change:
                following.drop(change, scope, some)
                journal.remove(change, scope, some)
        if job.key != "tick":  # the nightly round asked
            fixed.rewrite_all(fish, scope, fixed.distinct)


def _old_chatter(fish: Fish, scope: Scope, now: datetime) -> set[str]:
    if not scope.is_group:
        return set()
    return _before(fish, journal.key(scope, "chatter"), now - CHATTER_KEPT)


def _expired(fish: Fish, scope: Scope) -> set[str]:
    """Lines older than `journal.keepDays` that nothing switched on still has to read."""
    settings = fish.settings
    if not settings.journal.keep_days:
        return set()
    first_kept = today(fish) - timedelta(days=settings.journal.keep_days)
    read_upto = journal.length(fish, scope)
    if settings.memory.enabled and settings.memory.auto_ingest:
        read_upto = min(read_upto, extraction.cursor(fish, scope))
    if settings.diary.enabled:
        read_upto = min(read_upto, following.cursor(fish, scope))
        first_kept = min([first_kept, *days.opened(fish, scope)])
    cutoff = clock.day_bounds(first_kept, settings.zone)[0]
    expired = _before(fish, journal.key(scope, "times"), cutoff)
    if expired:
        expired -= set(fish.db.lrange(journal.key(scope, "log"), read_upto, -1))
        if settings.diary.enabled and settings.diary.enable_digest:
            expired -= _before(fish, key(scope, "tail"), cutoff)
    return expired


def _before(fish: Fish, times: str, moment: datetime) -> set[str]:
    return set(fish.db.zrangebyscore(times, "-inf", f"({moment.timestamp()}"))
