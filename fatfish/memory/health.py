"""The nightly health report, and the failures that go into it."""

from datetime import datetime

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.store import Change

REPORTS, FAILURES = "ff:memories:reports", "ff:memories:failures"
REPORTS_KEPT, FAILURES_KEPT = 30, 100


class Failure(Data):
    at: datetime
    scope: str
    what: str
    """extract, extract-rejected, consolidate, consolidate-refused, embed, seal or job."""
    detail: str = ""


class Report(Data):
    """Counts are over all scopes. It holds nobody's words."""

    at: datetime
    by_kind: dict[str, int]
    active: int
    archived: int
    faded: int
    settled: int
    merged: int
    index_pending: int
    failures: list[Failure]


def fail(change: Change, scope: str, what: str) -> None:
    change.lpush(FAILURES, Failure(at=clock.now(), scope=scope, what=what).dump())
    change.ltrim(FAILURES, 0, FAILURES_KEPT - 1)


def failures(app: App, since: datetime) -> list[Failure]:
    every = map(Failure.model_validate_json, app.db.lrange(FAILURES, 0, -1))
    return [failure for failure in every if failure.at > since]


def file(change: Change, report: Report) -> None:
    change.lpush(REPORTS, report.dump())
    change.ltrim(REPORTS, 0, REPORTS_KEPT - 1)


def reports(app: App) -> list[Report]:
    """Newest first."""
    return [Report.model_validate_json(one) for one in app.db.lrange(REPORTS, 0, -1)]


def amend(change: Change, report: Report) -> None:
    change.lset(REPORTS, 0, report.dump())
