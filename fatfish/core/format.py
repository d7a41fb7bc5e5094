"""The version of what is stored, checked by every process before it touches anything."""

from fatfish.core.app import App
from fatfish.core.errors import CannotStart

VERSION = 2
"""Raise it when an earlier release would misread the data. See `upkeep/backup/upgrade.py`."""
KEY = "ff:format"


def stored(app: App) -> int:
    """A store that is new is in this release's format."""
    found = app.db.get(KEY) or str(VERSION)
    if not found.isdecimal():
        raise CannotStart(f"{KEY} in Redis is not a format version. Nothing was changed.")
    return int(found)


def open_store(app: App) -> None:
    """Refuse data that this release would misread, and let each channel prepare a new store."""
    if (found := stored(app)) != VERSION:
        raise CannotStart(
            f"Her data is in format {found}, and this release reads format {VERSION}. Nothing was "
            "changed. Run the release that wrote it, or restore the backup made before the upgrade."
        )
    try:
        app.refresh()
    except ValueError:
        raise CannotStart(
            "Her settings in Redis cannot be read, and were left as they are. Run the release "
            "that wrote them, or `fatfish restore --force` a backup."
        ) from None
    if not app.db.exists(KEY):  # she must also start on a Redis that is full
        app.db.set(KEY, VERSION, nx=True)
    for channel in app.channels.values():
        channel.prepare(app)
