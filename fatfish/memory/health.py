"""The nightly health report, and the failures that go into it."""

from datetime import datetime

from fatfish.core import clock
from fatfish.core.record import Data, Log
from fatfish.core.store import Change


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


REPORTS = Log("ff:memories:reports", Report, 30)
FAILURES = Log("ff:memories:failures", Failure, 100)


def fail(change: Change, scope: str, what: str) -> None:
    FAILURES.add(change, Failure(at=clock.now(), scope=scope, what=what))
