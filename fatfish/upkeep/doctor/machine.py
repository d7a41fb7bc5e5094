"""This machine's clock and disk."""

import shutil
import tempfile
from collections.abc import Iterator
from datetime import timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.faults import Finding, finding
from fatfish.upkeep.backup import snapshot, stored

MOST_SKEW_SECONDS = 5
LOW_BYTES = 500 << 20
BACKUP_IS_OLD = timedelta(days=2)


def time_zone(app: App) -> Iterator[Finding]:
    seconds, micros = app.db.time()
    now = clock.now()
    hers, hosts = now.astimezone(app.settings.zone), now.astimezone()
    facts = {"zone": app.settings.timezone, "time": f"{hers:%H:%M}", "host": f"{hosts:%H:%M}"}
    if (skew := abs(now.timestamp() - seconds - micros / 1e6)) > MOST_SKEW_SECONDS:
        yield finding("timezone", "fail", "skewed", seconds=round(skew))
    elif hosts.utcoffset() not in (hers.utcoffset(), timedelta(0)):  # servers are often on UTC
        yield finding("timezone", "warn", "differs", **facts)
    else:
        yield finding("timezone", "ok", **facts)


def backups(app: App) -> Iterator[Finding]:
    newest = next(iter(stored.every(app)), None)
    if failure := stored.failure(app):
        yield finding("backups", "fail", failure)
    elif newest is None:
        yield finding("backups", "off", "none")
    else:
        at = f"{newest.at.astimezone(app.settings.zone):%Y-%m-%d %H:%M}"
        is_old = clock.now() - newest.at > BACKUP_IS_OLD
        yield finding("backups", "warn" if is_old else "ok", "old" if is_old else "ok", at=at)


def disk(app: App) -> Finding:
    free = {}
    for folder in (app.env.home, app.env.media_dir):
        try:
            # One that is not there yet will be made.
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            free[folder] = shutil.disk_usage(nearest).free
            if free[folder] < snapshot.SPARE_BYTES:
                return finding("disk", "fail", "full", path=folder)
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError:
            return finding("disk", "fail", "unwritable", path=folder)
    path, least = min(free.items(), key=lambda pair: pair[1])
    is_low = least < LOW_BYTES
    return finding(
        "disk", "warn" if is_low else "ok", "low" if is_low else "ok", path=path, free=least >> 20
    )
