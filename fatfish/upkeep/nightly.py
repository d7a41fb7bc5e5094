"""The nightly round. It needs no model: what does is handed to its own job, and reported on."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta

from fatfish.core import clock, jobs
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.diary import reflection, shelf
from fatfish.memory import consolidation, fading, health, star_map, store, tuning
from fatfish.memory.health import Failure, Report
from fatfish.search import sync

REPORT = "background.nightly-report"
KEY = "ff:nightly"
STARTS_AT = timedelta(hours=3, minutes=30)
REPORT_AGAIN_AFTER = timedelta(minutes=2)


def run(fish: Fish, job: Job) -> None:
    """The job `background.nightly`. A night that was missed is made up for at the next tick."""
    now = clock.now()
    night = (now.astimezone(fish.settings.zone) - STARTS_AT).date().isoformat()
    if job.key != "now" and fish.db.hget(KEY, "night") == night:
        return
    settled = faded = 0
    for scope in store.scopes(fish):
        settled += fading.settle_emotions(fish, scope)
        faded += fading.archive_faded(fish, scope)
        with job.change() as change:
            star_map.owe(change, scope)
            if fish.db.exists(store.key(scope, "changed")):
                consolidation.request(change, scope, at_once=job.key == "now")
    sync.request(fish)
    with job.change() as change:
        tuning.propose(fish, change)
        earlier = health.reports(fish)
        since = earlier[0].at if earlier else clock.from_stamp(0)
        health.file(change, _report(fish, since, faded, settled))
        change.hset(KEY, mapping={"night": night, "since": since.timestamp()})
        change.owe(shelf.UPKEEP, "now")
        change.owe(REPORT, "latest", now + REPORT_AGAIN_AFTER)


def update_report(fish: Fish, job: Job) -> None:
    """The job `background.nightly-report`: take in what the round's other jobs have done since."""
    if reports := health.reports(fish):
        since = clock.from_stamp(float(fish.db.hget(KEY, "since") or 0))
        with job.change() as change:
            health.amend(change, _report(fish, since, reports[0].faded, reports[0].settled))


def _report(fish: Fish, since: datetime, faded: int, settled: int) -> Report:
    by_kind, archived, merged = Counter[str](), 0, 0
    for scope in store.scopes(fish):
        counts = store.counts(fish, scope)
        by_kind.update(counts.by_kind)
        archived += counts.archived
        merged += sum(
            one.merged + one.folded for one in consolidation.runs(fish, scope) if one.at > since
        )
    return Report(
        at=clock.now(),
        by_kind=by_kind,
        active=by_kind.total(),
        archived=archived,
        faded=faded,
        settled=settled,
        merged=merged,
        index_pending=sync.pending(fish),
        failures=[*health.failures(fish, since), *_standing_failures(fish)],
    )


def _standing_failures(fish: Fish) -> Iterator[Failure]:
    if (index := sync.status(fish)).state == "failing":
        yield Failure(at=clock.now(), scope="", what="embed", detail=index.cause or "")
    for one in reflection.missing(fish):
        detail = f"{one.day}: {one.cause}"
        yield Failure(at=clock.now(), scope=one.scope, what="seal", detail=detail)
    for name, at in jobs.aside(fish).items():
        yield Failure(at=at, scope="", what="job", detail=name)
