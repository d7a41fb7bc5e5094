"""Her own processes. A worker proves itself by taking a job."""

import time
from collections.abc import Iterator
from contextlib import suppress

from redis import ResponseError

from fatfish.conversation import aside
from fatfish.core import http, jobs, pulse
from fatfish.core.fish import Fish
from fatfish.core.store import due_key, queue_of
from fatfish.outbox import rows
from fatfish.upkeep.faults import Finding, finding

PROBES = tuple(f"{queue}.probe" for queue in jobs.QUEUES)
"""Jobs that do nothing."""
PATIENCE_SECONDS = 4.0


def web(fish: Fish) -> Iterator[Finding]:
    answer = None
    with (
        suppress(http.Unreachable, http.NoAnswer),
        http.call("GET", f"{fish.env.url}/ping", seconds=5) as response,
    ):
        answer = response.json()
    is_up = answer == {"ok": True}
    yield finding("web", "ok" if is_up else "fail", "ok" if is_up else "down", url=fish.env.url)


def workers_and_beat(fish: Fish) -> Iterator[Finding]:
    ticks = fish.db.llen("clock")
    try:
        with fish.change() as change:
            for kind in PROBES:
                change.owe(kind, "doctor")
    except ResponseError:  # full or read-only, which the store's checks report
        return
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline and (_unserved(fish) or not pulse.is_alive(fish)):
        time.sleep(0.05)
    if unserved := _unserved(fish):
        yield finding("workers", "fail", "missing", queues=", ".join(unserved))
    else:
        yield finding("workers", "ok")
    # With no worker to take them, beat's ticks pile up.
    if pulse.is_alive(fish) or fish.db.llen("clock") > ticks:
        yield finding("beat", "ok")
    else:
        yield finding("beat", "fail", "stopped")


def stuck(fish: Fish) -> Iterator[Finding]:
    set_aside = fish.db.zcard(aside.INDEX) + fish.db.hlen(jobs.ASIDE)
    if (unsent := fish.db.zcard(rows.TROUBLE)) or set_aside:
        yield finding("jobs", "warn", "stuck", aside=set_aside, unsent=unsent)
    else:
        yield finding("jobs", "ok")


def _unserved(fish: Fish) -> list[str]:
    """A queue whose slots are all taken has a worker too."""
    running = fish.db.zrangebyscore("ff:jobs:lease", fish.db.time()[0], "+inf")
    busy = {queue_of(name) for name in running}
    waiting = (kind for kind in PROBES if fish.db.zscore(due_key(kind), f"{kind} doctor"))
    return [queue for kind in waiting if (queue := queue_of(kind)) not in busy]
