"""Time in which nobody waits for a search, since the person may not have finished speaking."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime

from fatfish.core import clock

_until: ContextVar[datetime | None] = ContextVar("spare time", default=None)


@contextmanager
def until(end: datetime) -> Iterator[None]:
    before = _until.set(end)
    try:
        yield
    finally:
        _until.reset(before)


def seconds() -> float:
    return (end - clock.now()).total_seconds() if (end := _until.get()) else 0
