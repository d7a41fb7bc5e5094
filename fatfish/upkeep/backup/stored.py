"""The backups that she makes herself, in `backups/` in the data folder. None holds a secret."""

import errno
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, cast, get_args

from fatfish.core import clock, events, journal
from fatfish.core.app import App
from fatfish.core.env import private_folder
from fatfish.core.errors import CannotStart, NotFound
from fatfish.core.ids import new_id
from fatfish.core.jobs import Job
from fatfish.core.store import Change
from fatfish.forgetting import orders
from fatfish.memory import store as memories
from fatfish.persona import library
from fatfish.upkeep.backup import archive

log = logging.getLogger(__name__)

BackupKind = Literal["nightly", "manual", "before-restore", "before-clear", "before-upgrade"]

MAKE = "background.backup"
KEY = "ff:backups"
KEPT = 7
"""Of each kind that she makes by herself. One made by hand stays until it is deleted."""
NIGHT_STARTS_AT = timedelta(hours=4)
_STAMP = "%Y%m%d-%H%M%S.%fZ"
_NAME = re.compile(rf"(\d{{8}}-\d{{6}}\.\d{{6}}Z)-({'|'.join(get_args(BackupKind))})\.zip")


@dataclass(frozen=True)
class Backup:
    path: Path
    kind: BackupKind
    at: datetime
    bytes: int


def folder(app: App) -> Path:
    return app.env.home / "backups"


def has_data(app: App) -> bool:
    """Whether there is more in the store than settings."""
    if app.db.exists(journal.SCOPES, memories.SCOPES, library.KEY):
        return True
    kinds = "ff:notebook:*", "ff:tasks:*:index"
    return any(any(app.db.scan_iter(pattern, count=1000)) for pattern in kinds)


def every(app: App) -> list[Backup]:
    """Newest first."""
    found = []
    for path in sorted(folder(app).glob("*.zip"), reverse=True):
        if named := _NAME.fullmatch(path.name):
            with suppress(FileNotFoundError, ValueError):
                at = datetime.strptime(named[1], _STAMP).replace(tzinfo=UTC)
                found.append(Backup(path, cast(BackupKind, named[2]), at, path.stat().st_size))
    return found


def find(app: App, name: str) -> Path:
    for backup in every(app):
        if backup.path.name == name:
            return backup.path
    raise NotFound("there is no backup of this name", "name", zh="这份备份已经不在了")


def make(app: App, kind: BackupKind) -> Path:
    path = private_folder(folder(app)) / f"{clock.now():{_STAMP}}-{kind}.zip"
    archive.write(app, path)
    same_kind = [one.path for one in every(app) if one.kind == kind and one.path != path]
    for old in same_kind[KEPT - 1 :] if kind != "manual" else ():
        old.unlink(missing_ok=True)
    return path


@contextmanager
def scratch(app: App) -> Iterator[Path]:
    """A place for a backup on its way in or out. Housekeeping removes one that a crash leaves."""
    path = private_folder(folder(app)) / f"{archive.DRAFT}{new_id()}"
    try:
        yield path
    finally:
        path.unlink(missing_ok=True)


def request(change: Change, *, replace: bool) -> None:
    change.hdel(KEY, "failure")
    change.owe(MAKE, "replace" if replace else "manual")


def owe_nightly(app: App, change: Change) -> None:
    """A night that was missed, or whose backup failed, is made up for at the next call."""
    if app.db.hget(KEY, "night") != _night(app) and has_data(app):
        change.owe(MAKE, "nightly")


def is_busy(app: App) -> bool:
    names = [f"{MAKE} {key}" for key in ("manual", "replace", "nightly")]
    pipe = app.db.pipeline()
    pipe.zmscore("ff:jobs:due:background", names).zmscore("ff:jobs:lease", names)
    return any(any(scores) for scores in pipe.execute())


def failure(app: App) -> str | None:
    """Why the last backup was not made."""
    return app.db.hget(KEY, "failure")


def work(app: App, job: Job) -> datetime | None:
    """The job `background.backup`. Its key is `nightly`, `manual` or `replace`."""
    if job.key == "nightly" and app.db.hget(KEY, "night") == _night(app):
        return None
    if job.key == "replace" and app.db.exists(orders.ERASING):
        return clock.now() + timedelta(seconds=1)  # or the new one would hold the text as well
    change = job.change()
    try:
        made = make(app, "nightly" if job.key == "nightly" else "manual")
    except (OSError, CannotStart) as error:
        log.error("No backup was made: %s", error)
        is_full = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT)
        change.hset(KEY, "failure", "disk_full" if is_full else "unwritable")
    else:
        change.hdel(KEY, "failure")
        if job.key == "nightly":
            change.hset(KEY, "night", _night(app))
        for old in every(app) if job.key == "replace" else ():
            if old.path != made:
                old.path.unlink(missing_ok=True)
    with change:
        events.emit(change, "state")
    return None


def _night(app: App) -> str:
    return str((clock.now().astimezone(app.settings.zone) - NIGHT_STARTS_AT).date())
