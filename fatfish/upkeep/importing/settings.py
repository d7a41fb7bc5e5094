"""Taking over another program's settings: each one that is valid here, and the rest is listed."""

import json
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

from fatfish.core import config, jobs
from fatfish.core.app import App
from fatfish.core.config import Tree
from fatfish.core.errors import BadInput
from fatfish.core.scope import OWNER
from fatfish.core.settings import Settings
from fatfish.persona import library
from fatfish.upkeep.importing.labels import Fault, Thing
from fatfish.upkeep.importing.report import SAMPLE_CHARS, Tally

Skip = Callable[[Fault, str], None]


def take(app: App, tally: Tally, values: dict[str, Any], skip: Skip) -> Settings:
    """Returns the settings as they are afterwards, or in a preview as they would be."""
    usable = _valid(app, values, skip)
    for name in list(_half_pairs(app, values, usable)):
        del usable[name]
        skip(Fault.HALF_A_PAIR, name)
    after = config.merged(config.stored(app), _tree(usable))
    old, new, shown = _dumped(app.settings), _dumped(after), config.shown(after)
    changed = {name: usable[name] for name in usable if _at(old, name) != _at(new, name)}
    for name in usable:
        tally.count(Thing.SETTINGS, OWNER, name in changed)
    for name in changed:
        text = json.dumps(_at(shown, name), ensure_ascii=False).strip('"')
        tally.glimpse.settings[name] = text.replace(config.KEEP, "***")[:SAMPLE_CHARS]
    if changed and tally.for_real:
        keys = {
            name: usable[name] for name in usable if name.endswith(tuple(config.ADDRESS_OF_KEY))
        }
        config.update(app, _tree(changed | keys))
        for waited_on in ("switch", "budget", *app.away):
            jobs.wake(app, waited_on)
    return after


def _valid(app: App, values: dict[str, Any], skip: Skip) -> dict[str, Any]:
    """Some settings are checked against each other, so one that fails is tried again at the end."""
    fields, offered, usable = dict(config.fields()), dict[str, Any](), dict[str, Any]()
    for name, value in values.items():
        if name not in fields:
            skip(Fault.NO_SUCH_SETTING, name)
        elif not (config.is_secret(fields[name]) and value in ("", [], config.KEEP)):
            offered[name] = value
    if _is_valid(app, offered):
        return offered
    for name in [*offered, *offered]:
        if name not in usable and _is_valid(app, usable | {name: offered[name]}):
            usable[name] = offered[name]
    for name in [name for name in offered if name not in usable]:
        skip(Fault.BAD_VALUE, name)
    return usable


def _is_valid(app: App, values: dict[str, Any]) -> bool:
    try:
        after = config.merged(config.stored(app), _tree(values))
        after.model_dump_json()  # half an emoji passes validation, but cannot be stored
        if "persona.preset" in values:
            library.require(app, after.persona.preset)
    except (BadInput, ValueError):
        return False
    return True


def _half_pairs(app: App, values: dict[str, Any], usable: dict[str, Any]) -> Iterator[str]:
    """A key must not be sent to another service than the one that it was given for."""
    now, default = _dumped(app.settings), _dumped(Settings())
    after = _dumped(config.merged(config.stored(app), _tree(usable)))
    for key, _ in config.fields():
        section, _dot, name = key.rpartition(".")
        if name not in config.ADDRESS_OF_KEY:
            continue
        address = f"{section}.{config.ADDRESS_OF_KEY[name]}"
        if key in usable and address not in usable:
            if address in values or _at(now, address) != _at(default, address):
                yield key
        elif key not in usable and _at(now, key) and _at(after, address) != _at(now, address):
            yield address


def _dumped(settings: Settings) -> Tree:
    return settings.model_dump(mode="json", by_alias=True)


def _at(tree: Tree, name: str) -> Any:
    return reduce(lambda inner, key: inner[key], name.split("."), tree)


def _tree(values: dict[str, Any]) -> Tree:
    tree: Tree = {}
    for name, value in values.items():
        *path, last = name.split(".")
        reduce(lambda inner, key: inner.setdefault(key, {}), path, tree)[last] = value
    return tree
