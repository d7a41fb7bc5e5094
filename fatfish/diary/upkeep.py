"""Letting old words go, and taking repeats out of the notebooks."""

from datetime import datetime, timedelta

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import OWNER, Scope
from fatfish.diary import days, following
from fatfish.diary.keys import key
from fatfish.diary.notebook import fixed
from fatfish.memory import extraction
from fatfish.search.corpus import PACK

CHATTER_KEPT = timedelta(days=7)


def work(app: App, job: Job) -> None:
    now = clock.now()
    for scope in {OWNER, *journal.scopes(app)}:
        for some in chunked(_old_chatter(app, scope, now) | _expired(app, scope), journal.PAGE):
            with job.change() as change:
                following.drop(change, scope, some)
                journal.remove(change, scope, some)
        if job.key != "tick":  # the nightly round asked
            fixed.rewrite_all(app, scope, fixed.distinct)
    with job.change() as change:
        change.owe(PACK, "all")


def _old_chatter(app: App, scope: Scope, now: datetime) -> set[str]:
    if not scope.is_group:
        return set()
    return set(journal.old_chatter(app, scope, now - CHATTER_KEPT))


def _expired(app: App, scope: Scope) -> set[str]:
    """Lines older than `journal.keepDays` that nothing switched on still has to read."""
    settings = app.settings
    if not settings.journal.keep_days:
        return set()
    first_kept = app.today - timedelta(days=settings.journal.keep_days)
    read_upto = journal.length(app, scope)
    if settings.memory.enabled and settings.memory.auto_ingest:
        read_upto = min(read_upto, extraction.cursor(app, scope))
    if settings.diary.enabled:
        read_upto = min(read_upto, following.cursor(app, scope))
        first_kept = min([first_kept, *days.opened(app, scope)])
    cutoff = clock.day_bounds(first_kept, settings.zone)[0]
    expired = {line.id for line in journal.between(app, scope, end=cutoff)}
    if expired:
        expired -= set(journal.ids_from(app, scope, read_upto))
        if settings.diary.enabled and settings.diary.enable_digest:
            expired -= set(app.db.zrangebyscore(key(scope, "tail"), "-inf", cutoff.timestamp()))
    return expired
