"""Finding the lines that version 0.1 gave up on, so that they can be extracted after all."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import timedelta

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import health, store

_SAID_WITHIN = timedelta(days=1)
_SAMPLE = 20


def take(app: App, change: Change, scope: Scope, cursor: int) -> Iterator[str]:
    """Stretches of the journal, each as its start and its end."""
    unread = store.key(scope, "extraction:parked")
    yield from app.db.lrange(unread, 0, -1)
    change.delete(unread)
    # Of a refused line it kept only the time of the refusal, and only of the last hundred.
    failures = health.FAILURES.read(app.db)
    refusals = [one.at for one in failures if (one.scope, one.what) == (scope, "extract-rejected")]
    if not refusals:
        return
    since = min(refusals) - _SAID_WITHIN

    def is_since(position: int) -> bool:
        lines = journal.read(app, scope, position, _SAMPLE)[0].values()
        return not lines or any(line.at >= since for line in lines)

    is_whole = len(failures) < health.FAILURES.most
    yield f"{bisect_left(range(cursor), True, key=is_since) if is_whole else 0} {cursor}"
