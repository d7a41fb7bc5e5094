"""Bringing data of an older format up to date, in the store or in a backup."""

import fcntl
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain

from fatfish.core import format
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.env import private_folder
from fatfish.core.errors import CannotStart, Conflict
from fatfish.upkeep.backup import keys, snapshot, stored
from fatfish.upkeep.backup.snapshot import Entry

Step = Callable[[Iterable[Entry]], Iterable[Entry]]

STEPS: dict[int, Step] = {}
"""By the format that it reads: a pure function from those entries to the next format's."""


def upgraded(entries: Iterable[Entry], version: int) -> Iterator[Entry]:
    for older in range(version, format.VERSION):
        entries = STEPS[older](entries)
    yield from (entry for entry in entries if entry.key != format.KEY)
    yield Entry.string(format.KEY, format.VERSION)


def open_store(app: App) -> None:
    """What a process does first. The store is upgraded whole or not at all, after a backup."""
    if format.stored(app) in STEPS:
        try:
            with (private_folder(stored.folder(app)) / ".upgrading").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)  # compose starts every part at once
                _upgrade(app)
        except OSError as error:
            raise CannotStart(
                f"Her data needs upgrading, and the backup before it failed: {error}. "
                "Nothing was changed."
            ) from None
    format.open_store(app)


def _upgrade(app: App) -> None:
    if (version := format.stored(app)) not in STEPS:
        return
    stored.make(app, "before-upgrade")
    taken = snapshot.take(app)
    entries = chain([Entry.string(SETTINGS_KEY, json.dumps(taken.settings))], taken.entries())
    with suppress(Conflict):  # a part on another host was faster
        snapshot.replace(app, upgraded(entries, version), keys.LOCAL, version)
