"""This machine's clock and disk."""

import shutil
import tempfile
from collections.abc import Iterator
from datetime import timedelta

from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.upkeep.backup import archive, shelf
from fatfish.upkeep.faults import Finding, finding

MOST_SKEW_SECONDS = 5
LOW_BYTES = 500 << 20
BACKUP_IS_OLD = timedelta(days=2)


def time_zone(fish: Fish) -> Iterator[Finding]:
    seconds, micros = fish.db.time()
    now = clock.now()
    hers, hosts = now.astimezone(fish.settings.zone), now.astimezone()
    facts = {"zone": fish.settings.timezone, "time": f"{hers:%H:%M}", "host": f"{hosts:%H:%M}"}
    if (skew := abs(now.timestamp() - seconds - micros / 1e6)) > MOST_SKEW_SECONDS:
        yield finding("timezone", "fail", "skewed", seconds=round(skew))
    elif hosts.utcoffset() not in (hers.utcoffset(), timedelta(0)):  # servers are often on UTC
        yield finding("timezone", "warn", "differs", **facts)
    else:
        yield finding("timezone", "ok", **facts)


def backups(fish: Fish) -> Iterator[Finding]:
    newest = next(iter(shelf.every(fish)), None)
    if failure := shelf.failure(fish):
        yield finding("backups", "fail", failure)
    elif newest is None:
        yield finding("backups", "off", "none")
    else:
        at = f"{newest.at.astimezone(fish.settings.zone):%Y-%m-%d %H:%M}"
        is_old = clock.now() - newest.at > BACKUP_IS_OLD
        yield finding("backups", "warn" if is_old else "ok", "old" if is_old else "ok", at=at)


def disk(fish: Fish) -> Finding:
    free = {}
    for folder in (fish.env.home, fish.env.media_dir):
        try:
            # One that is not there yet will be made.
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            free[folder] = shutil.disk_usage(nearest).free
            if free[folder] < archive.SPARE_BYTES:
                return finding("disk", "fail", "full", path=folder)
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError:
            return finding("disk", "fail", "unwritable", path=folder)
    path, least = min(free.items(), key=lambda pair: pair[1])
    is_low = least < LOW_BYTES
    return finding(
        "disk", "warn" if is_low else "ok", "low" if is_low else "ok", path=path, free=least >> 20
    )
