"""Secrets stay out of a backup unless asked for, and stay as they are through a restore."""

from typing import Any

from fatfish.core import config
from fatfish.core.config import Tree
from fatfish.core.settings.link import SCANNED

NAMES = {str(field.alias) for _, field in config.fields() if config.is_secret(field)}
# A key must not be sent to another service, and a service knows only its own models.
GO_WITH = {
    "apiKey": ("baseUrl", "provider", "model", "backgroundModel", "visionModel", "extraBody"),
    "accessToken": ("apiBase",),
}


def without(value: Any) -> Any:
    """Goes by name, so that it also serves for the settings of another release."""
    if isinstance(value, dict):
        return {name: without(inner) for name, inner in value.items() if name not in NAMES}
    return [without(item) for item in value] if isinstance(value, list) else value


def carried_over(current: Tree, restored: Tree) -> Tree:
    """The restored settings, with each secret that is set now in the place of theirs."""
    tree = dict(restored)
    for name, section in current.items():
        if isinstance(section, dict) and (held := _held(name, section, tree.get(name, {}))):
            tree[name] = _with(held, section, tree.get(name, {}))
    return tree


def _held(name: str, current: Tree, restored: Tree) -> set[str]:
    held = {secret for secret in NAMES if current.get(secret)}
    if any(fallback.get("apiKey") for fallback in current.get("fallbacks", ())):
        held.add("fallbacks")
    if "secret" in held:
        held.update(SCANNED, ["apiBase"])
    # A new installation makes up an ingress token that no bridge knows yet.
    if name == "qq" and restored.get("routeToken") and not current.get("enabled"):
        held.discard("routeToken")
    return held


def _with(held: set[str], current: Tree, restored: Tree) -> Tree:
    kept = set(held)
    for secret in held & GO_WITH.keys():
        address = config.ADDRESS_OF_KEY[secret]
        if current.get(address) != restored.get(address):
            kept.update(GO_WITH[secret])
    others = {name: value for name, value in restored.items() if name not in kept}
    return others | {name: value for name, value in current.items() if name in kept}
