"""Taking over data of an older format.

This release reads format 1 as it is, and packs it in steps that each stand by themselves. The
number is raised first, so that the release that wrote the data refuses it from then on.
"""

import fcntl
import logging

from fatfish.core import format
from fatfish.core.app import App
from fatfish.core.env import private_folder
from fatfish.core.errors import CannotStart
from fatfish.search.corpus import PACK
from fatfish.upkeep import packing
from fatfish.upkeep.backup import stored

log = logging.getLogger(__name__)


def open_store(app: App) -> None:
    """What a process does first."""
    if _is_older(app) or app.db.exists(packing.UNPACKED):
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


def _is_older(app: App) -> bool:
    return 1 <= format.stored(app) < format.VERSION


def _upgrade(app: App) -> None:
    if _is_older(app):
        log.warning("Backing up and upgrading her data. With years of talk this takes a minute.")
        stored.make(app, "before-upgrade")
        with app.change() as change:
            change.set(format.KEY, format.VERSION)
            change.set(packing.UNPACKED, 1)
            change.owe(PACK, "all")
    if format.stored(app) == format.VERSION and app.db.exists(packing.UNPACKED):
        packing.shrink_now(app)
