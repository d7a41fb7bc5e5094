"""Her own processes. A worker proves itself by taking a job."""

import time
from collections.abc import Iterator
from contextlib import suppress

from redis import ResponseError

from fatfish.conversation import aside
from fatfish.core import http, jobs, parking, pulse
from fatfish.core.app import App
from fatfish.core.faults import Finding, finding
from fatfish.core.store import due_key, queue_of
from fatfish.outbox import rows

PROBES = tuple(f"{queue}.probe" for queue in jobs.QUEUES)
"""Jobs that do nothing."""
PATIENCE_SECONDS = 4.0


def web(app: App) -> Iterator[Finding]:
    answer = None
    with (
        suppress(http.Unreachable, http.NoAnswer),
        http.call("GET", f"{app.env.url}/ping", seconds=5) as response,
    ):
        answer = response.json()
    is_up = answer == {"ok": True}
    yield finding("web", "ok" if is_up else "fail", "ok" if is_up else "down", url=app.env.url)


def workers_and_beat(app: App) -> Iterator[Finding]:
    ticks = app.db.llen("clock")
    try:
        with app.change() as change:
            for kind in PROBES:
                change.owe(kind, "doctor")
    except ResponseError:  # full or read-only, which the store's checks report
        return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and (_unserved(app) or not pulse.is_alive(app)):
        time.sleep(0.05)
    if unserved := _unserved(app):
        yield finding("workers", "fail", "missing", queues=", ".join(unserved))
    else:
        yield finding("workers", "ok")
    # With no worker to take them, the ticks that beat sends for the probes pile up.
    if pulse.is_alive(app) or app.db.llen("clock") > ticks:
        yield finding("beat", "ok")
    else:
        yield finding("beat", "fail", "stopped")


def stuck(app: App) -> Iterator[Finding]:
    set_aside = app.db.zcard(aside.INDEX) + app.db.hlen(jobs.ASIDE) + app.db.hlen(parking.KEY)
    if (unsent := app.db.zcard(rows.TROUBLE)) or set_aside:
        yield finding("jobs", "warn", "stuck", aside=set_aside, unsent=unsent)
    else:
        yield finding("jobs", "ok")


def _unserved(app: App) -> list[str]:
    """A queue whose slots are all taken has a worker too."""
    running = app.db.zrangebyscore("ff:jobs:lease", app.db.time()[0], "+inf")
    busy = {queue_of(name) for name in running}
    waiting = (kind for kind in PROBES if app.db.zscore(due_key(kind), f"{kind} doctor"))
    return [queue for kind in waiting if (queue := queue_of(kind)) not in busy]
