"""Reading and changing the settings. Only what was set is stored, so new defaults reach people."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from fatfish.core import parking
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.errors import BadInput, Conflict, explain
from fatfish.core.settings import Settings
from fatfish.core.settings.fields import Section
from fatfish.core.settings.link import LISTEN, SCANNED
from fatfish.core.text import plain

KEEP = "__KEEP__"
Tree = dict[str, Any]
KEPT_ON_RESET = ("identity.ownerQQ", "qq.allowedUsers", "qq.allowedGroups")
ADDRESS_OF_KEY = {
    "apiKey": "baseUrl",
    "accessToken": "apiBase",
    "cookie": "apiBase",
    "secret": "apiBase",
}
"""A secret belongs to the address that it was entered for, which stands beside it."""


def fields(section: type[Section] = Settings, path: str = "") -> Iterator[tuple[str, FieldInfo]]:
    """Every single setting, by its dotted name."""
    for field in section.model_fields.values():
        if inner := _section(field):
            yield from fields(inner, f"{path}{field.alias}.")
        else:
            yield f"{path}{field.alias}", field


def is_secret(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra["secret"])


def shown(section: Section) -> Tree:
    """The settings with every secret that is set replaced by `KEEP`."""
    tree = section.model_dump(mode="json", by_alias=True)
    for name, field in type(section).model_fields.items():
        value, key = getattr(section, name), str(field.alias)
        if is_secret(field) and value:
            tree[key] = KEEP
        elif isinstance(value, Section):
            tree[key] = shown(value)
        elif isinstance(value, list) and value and isinstance(value[0], Section):
            tree[key] = [shown(item) for item in value]
    return tree


def secrets_in(section: Section) -> Iterator[str]:
    for name, field in type(section).model_fields.items():
        value = getattr(section, name)
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, Section):
                yield from secrets_in(item)
            elif item and is_secret(field):
                yield item


def stored(app: App) -> Tree:
    """What has been set, secrets included."""
    tree: Tree = json.loads(app.db.get(SETTINGS_KEY) or "{}")
    return tree


def preview(app: App, patch: Tree) -> Settings:
    """The settings as they would be after `update`."""
    return _checked(_patched(stored(app), patch))


def update(app: App, patch: Tree) -> None:
    """Merge `patch` in, whole or not at all."""
    rewrite(app, lambda tree: _patched(tree, patch))


def reset(app: App, patch: Tree) -> None:
    """Go back to the defaults but for secrets, identity and allow lists, then merge `patch`."""
    rewrite(app, lambda tree: _patched(_kept(Settings, tree), patch))


def rewrite(app: App, edit: Callable[[Tree], Tree]) -> None:
    while True:
        before = app.db.get(SETTINGS_KEY)
        settings = _checked(edit(json.loads(before or "{}")))
        after = settings.model_dump_json(by_alias=True, exclude_unset=True)
        try:
            with app.change() as change:
                change.require("GET", SETTINGS_KEY, equals=before)
                change.set(SETTINGS_KEY, after)
                if settings.embeddings != app.settings.embeddings:
                    change.owe("background.embed-all", "now")
                if settings.timezone != app.settings.timezone:
                    change.owe("delivery.rezone", app.settings.timezone)
                if settings.llm != app.settings.llm:
                    change.owe(parking.REDO, "all")
                for name, link in settings.links.items():
                    if link != app.settings.links[name]:
                        change.owe(LISTEN, name)
        except Conflict:
            continue
        return app.refresh()


def merged(old: Tree, patch: Tree) -> Settings:
    """Both together, with no thought for where the secrets would then be sent."""
    return _checked(_merged(Settings, old, patch))


def _patched(old: Tree, patch: Tree) -> Tree:
    tree = _merged(Settings, old, patch)
    known = set(_destinations(_checked(old)))
    for name, secret, address in _destinations(_checked(tree)):
        if address and (name, secret, address) not in known and not _is_typed(patch, name, secret):
            raise BadInput(
                f'{name}: a new address needs its own key, or "" for none',
                name,
                zh="换了地址就要重新填密钥：旧密钥不会发给新地址。新地址不用密钥的话，点「清除」",
            )
    return tree


def _destinations(section: Section, path: str = "", around: str = "") -> Iterator[tuple[str, ...]]:
    """Each secret that is set, with its name and where it is sent."""
    fields = {
        str(one.alias): getattr(section, name) for name, one in type(section).model_fields.items()
    }
    for key, address_key in ADDRESS_OF_KEY.items():
        if address_key in fields:
            around = (fields[address_key] or fields.get("provider") or around).removesuffix("/v1")
            if fields.get(key):
                yield f"{path}{key}", fields[key], around
    for key, value in fields.items():
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, Section):
                yield from _destinations(inner, f"{path}{key}.", around)


def _is_typed(patch: Any, name: str, secret: str) -> bool:
    """Whether the patch gives this secret itself, rather than keeping the stored one."""
    if isinstance(patch, list):
        return any(_is_typed(item, name, secret) for item in patch)
    key, _, rest = name.partition(".")
    given = patch.get(key, KEEP) if isinstance(patch, dict) else KEEP
    if rest:
        return _is_typed(given, rest, secret)
    # In a list it may be another row's. A cookie is stored shorter than it was pasted.
    return given != KEEP and (key == "cookie" or secret in plain(str(given)))


def _section(field: FieldInfo) -> type[Section] | None:
    kind = field.annotation
    return kind if isinstance(kind, type) and issubclass(kind, Section) else None


def _checked(tree: Tree) -> Settings:
    try:
        return Settings.model_validate(tree)
    except ValidationError as error:
        raise explain(error) from None


def _merged(section: type[Section], old: Tree, patch: Tree) -> Tree:
    tree = dict(old)
    known = {field.alias: field for field in section.model_fields.values()}
    for key, value in patch.items():
        field = known.get(key)
        if field and is_secret(field) and value in (KEEP, [KEEP]):
            continue
        if field and is_secret(field) and KEEP in str(value):
            raise BadInput(
                f"{key}: give {KEEP} alone, or the whole new value without it",
                key,
                zh="要么留空不改，要么重新填完整",
            )
        if field and (inner := _section(field)) and isinstance(value, dict):
            value = _merged(inner, old.get(key, {}), value)
        elif key == "fallbacks" and isinstance(value, list):
            value = [_with_its_key(item, old.get(key, [])) for item in value]
        tree[key] = value
    return tree


def _with_its_key(fallback: Any, old: list[Tree]) -> Any:
    """A kept key follows its service, not its place in the list."""
    if not isinstance(fallback, dict) or fallback.get("apiKey") != KEEP:
        return fallback
    same = [known for known in old if known.get("baseUrl", "") == fallback.get("baseUrl", "")]
    if not same:
        raise BadInput(
            "llm.fallbacks: a new address needs its own key",
            "llm.fallbacks",
            zh="备用模型换了地址就要重新填密钥：旧密钥不会发给新地址",
        )
    best = max(same, key=lambda known: known["model"] == fallback.get("model"))
    return fallback | {"apiKey": best.get("apiKey", "")}


def _kept(section: type[Section], old: Tree, path: str = "") -> Tree:
    tree: Tree = {}
    for field in section.model_fields.values():
        if (key := str(field.alias)) not in old:
            continue
        if inner := _section(field):
            tree[key] = _kept(inner, old[key], f"{path}{key}.")
        elif key == "fallbacks":
            tree[key] = [fallback for fallback in old[key] if fallback.get("apiKey")]
        elif f"{path}{key}" in KEPT_ON_RESET or (is_secret(field) and old[key]):
            names = key, ADDRESS_OF_KEY.get(key), *(SCANNED if key == "secret" else ())
            tree |= {name: old[name] for name in names if name in old}
    return tree
