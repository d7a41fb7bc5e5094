"""Checking an installation, and saying how to fix what is wrong. It changes none of her data."""

from concurrent.futures import ThreadPoolExecutor

from redis import RedisError

from fatfish.core.app import App
from fatfish.core.faults import Finding
from fatfish.upkeep.doctor import machine, parts, services, store
from fatfish.wiring import CHANNELS

CHECKS = (
    parts.web,
    parts.workers_and_beat,
    parts.stuck,
    services.model,
    services.spending,
    services.embedder,
    *(channel.check for channel in CHANNELS),
    services.alerts,
    machine.time_zone,
    machine.backups,
)


def examine(app: App) -> list[Finding]:
    """The store comes first: without its settings, nothing else but the disk can be checked."""
    found: list[Finding] = []
    try:
        found += store.server(app)
        found.append(readable := store.data(app))
        if readable.level == "ok":
            with ThreadPoolExecutor(len(CHECKS)) as pool:
                for some in pool.map(lambda check: list(check(app)), CHECKS):
                    found += some
    except RedisError as error:
        found = [one for one in found if one.check != "redis"]
        found.insert(0, store.failed(app, error))
    return [*found, machine.disk(app)]
