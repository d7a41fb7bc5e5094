"""The nightly round. It needs no model: what does is handed to its own job, and reported on."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from fatfish.core import clock, jobs
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.diary import keys, reflection
from fatfish.memory import consolidation, fading, health, star_map, store, tuning
from fatfish.memory.health import Failure, Report
from fatfish.search import sync

REPORT = "background.nightly-report"
KEY = "ff:nightly"
STARTS_AT = timedelta(hours=3, minutes=30)
REPORT_AGAIN_AFTER = timedelta(minutes=2)


def run(app: App, job: Job) -> None:
    """The job `background.nightly`. A night that was missed is made up for at the next tick."""
    now = clock.now()
    night = (now.astimezone(app.settings.zone) - STARTS_AT).date().isoformat()
    if job.key != "now" and app.db.hget(KEY, "night") == night:
        return
    settled = faded = 0
    for scope in store.scopes(app):
        settled += fading.settle_emotions(app, scope)
        faded += fading.archive_faded(app, scope)
        with job.change() as change:
            star_map.owe(change, scope)
            if consolidation.has_work(app, scope, however_little=job.key == "now"):
                consolidation.request(change, scope, at_once=job.key == "now")
    sync.request(app)
    with job.change() as change:
        tuning.propose(app, change)
        earlier = health.REPORTS.read(app.db)
        since = earlier[0].at if earlier else clock.from_stamp(0)
        health.REPORTS.add(change, _report(app, since, faded, settled))
        change.hset(KEY, mapping={"night": night, "since": since.timestamp()})
        change.owe(keys.UPKEEP, "now")
        change.owe(REPORT, "latest", now + REPORT_AGAIN_AFTER)


def update_report(app: App, job: Job) -> None:
    """The job `background.nightly-report`: take in what the round's other jobs have done since."""
    if reports := health.REPORTS.read(app.db):
        since = clock.from_stamp(float(app.db.hget(KEY, "since") or 0))
        report = _report(app, since, reports[0].faded, reports[0].settled)
        with job.change() as change:
            change.lset(health.REPORTS.key, 0, report.dump())


def _report(app: App, since: datetime, faded: int, settled: int) -> Report:
    by_kind, archived, merged = Counter[str](), 0, 0
    for scope in store.scopes(app):
        counts = store.counts(app, scope)
        by_kind.update(counts.by_kind)
        archived += counts.archived
        runs = consolidation.runs(scope).read(app.db)
        merged += sum(one.merged + one.folded for one in runs if one.at > since)
    failures = (one for one in health.FAILURES.read(app.db) if one.at > since)
    return Report(
        at=clock.now(),
        by_kind=by_kind,
        active=by_kind.total(),
        archived=archived,
        faded=faded,
        settled=settled,
        merged=merged,
        index_pending=sync.status(app).pending,
        failures=[*failures, *_standing_failures(app)],
    )


def _standing_failures(app: App) -> Iterator[Failure]:
    if (index := sync.status(app)).state == "failing":
        yield Failure(at=clock.now(), scope="", what="embed", detail=index.cause or "")
    for one in reflection.missing(app):
        detail = f"{one.date}: {one.cause}"
        yield Failure(at=clock.now(), scope=one.scope, what="seal", detail=detail)
    for name, at in jobs.aside(app).items():
        yield Failure(at=at, scope="", what="job", detail=name)
