"""The version of what is stored, checked by every process before it touches anything."""

import secrets

from fatfish.core import config
from fatfish.core.errors import CannotStart
from fatfish.core.fish import Fish

VERSION = 1
"""Raise it, and add a step to `upkeep/backup/upgrade.py`, when old data would be misread."""
KEY = "ff:format"


def stored(fish: Fish) -> int:
    """A store that is new is in this release's format."""
    found = fish.db.get(KEY) or str(VERSION)
    if not found.isdecimal():
        raise CannotStart(f"{KEY} in Redis is not a format version. Nothing was changed.")
    return int(found)


def open_store(fish: Fish) -> None:
    """Refuse data that this release would misread, and give a new store its ingress token."""
    if (found := stored(fish)) != VERSION:
        raise CannotStart(
            f"Her data is in format {found}, and this release reads format {VERSION}. Nothing was "
            "changed. Run the release that wrote it, or restore the backup made before the upgrade."
        )
    try:
        fish.refresh()
    except ValueError:
        raise CannotStart(
            "Her settings in Redis cannot be read, and were left as they are. Run the release "
            "that wrote them, or `fatfish restore --force` a backup."
        ) from None
    if not fish.db.exists(KEY):  # she must also start on a Redis that is full
        fish.db.set(KEY, VERSION, nx=True)
    if not fish.settings.qq.route_token:
        token = {"routeToken": secrets.token_urlsafe(24)}
        config.rewrite(fish, lambda tree: tree | {"qq": token | tree.get("qq", {})})
