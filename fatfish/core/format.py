"""The version of what is stored, checked by every process before it touches anything."""

import secrets

from fatfish.core import config
from fatfish.core.errors import CannotStart
from fatfish.core.fish import Fish

VERSION = 1
KEY = "ff:format"


def open_store(fish: Fish) -> None:
    """Refuse data that this release would misread, and give a new store its ingress token."""
    fish.db.set(KEY, VERSION, nx=True)
    if (found := fish.db.get(KEY)) != str(VERSION):
        raise CannotStart(
            f"Her data is in format {found}, and this release reads format {VERSION}. "
            "Upgrade Fat Fish; nothing was changed."
        )
    fish.refresh()
    if not fish.settings.qq.route_token:
        token = {"routeToken": secrets.token_urlsafe(24)}
        config.rewrite(fish, lambda tree: tree | {"qq": token | tree.get("qq", {})})
