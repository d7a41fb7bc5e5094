"""Every preset she can be: the three that ship with her, and the owner's own."""

import re
import zlib
from functools import lru_cache

from fatfish.core.app import App
from fatfish.core.errors import BadInput, NotFound, TooLarge
from fatfish.core.settings.persona import PRESET_ID
from fatfish.core.text import plain
from fatfish.persona.preset import BUILT_IN, Preset, built_in

KEY = "ff:presets"
MOST_PRESETS, LARGEST_PRESET = 100, 2_000_000


def find(app: App, preset_id: str) -> Preset | None:
    if preset_id in BUILT_IN:
        return built_in(preset_id)
    stored = app.db.hget(KEY, preset_id)
    return _parsed(stored) if stored else None


def active(app: App) -> Preset:
    """She keeps talking even if the chosen preset has gone missing."""
    return find(app, app.settings.persona.preset) or built_in(BUILT_IN[0])


def ids(app: App) -> list[str]:
    return [*BUILT_IN, *sorted(app.db.hkeys(KEY))]


def fetch(app: App, preset_id: str) -> Preset:
    if (preset := find(app, preset_id)) is None:
        raise NotFound(
            f"there is no such preset; there are {', '.join(ids(app))}",
            "preset",
            zh="这个性格已经不在了",
        )
    return preset


def require(app: App, preset_id: str) -> None:
    """For the setting `persona.preset`, which cannot know the owner's own presets."""
    if find(app, preset_id) is None:
        raise BadInput(
            f"persona.preset: expected one of {', '.join(ids(app))}",
            "persona.preset",
            zh="没有这个性格，请重新选一个",
        )


def id_for(app: App, preset: Preset) -> str:
    """An id from the title. The same preset gets the same one, and never takes another's."""
    name = re.sub(r"[\W_]+", "-", plain(preset.title).lower()).strip("-")[:30] or "card"
    if find(app, name) in (None, preset) and name not in BUILT_IN:
        return name
    return f"{name}-{zlib.crc32(_dumped(preset).encode()):08x}"


def save(app: App, preset_id: str, preset: Preset) -> None:
    if preset_id in BUILT_IN:
        raise BadInput(
            "a built-in preset cannot be changed; save it under another id",
            "id",
            zh="自带的性格不能改，可以照着它写一个",
        )
    if not re.fullmatch(PRESET_ID, preset_id) or preset_id != plain(preset_id).lower():
        raise BadInput(
            "id: expected up to 40 Chinese characters, a-z, digits, - or _",
            "id",
            zh="编号最多 40 个汉字、小写字母、数字、- 或 _",
        )
    if len(stored := _dumped(preset)) > LARGEST_PRESET:
        raise TooLarge(
            f"a preset holds at most {LARGEST_PRESET:,} characters",
            "lore",
            zh=f"一个性格最多 {LARGEST_PRESET:,} 个字",
        )
    if app.db.hlen(KEY) >= MOST_PRESETS and not app.db.hexists(KEY, preset_id):
        raise TooLarge(
            f"there is room for {MOST_PRESETS} presets; delete one first",
            "id",
            zh=f"最多存 {MOST_PRESETS} 个性格，先删掉一个",
        )
    app.db.hset(KEY, preset_id, stored)


def delete(app: App, preset_id: str) -> None:
    """Its notebooks stay, and come back with a preset of the same id."""
    fetch(app, preset_id)
    if preset_id in BUILT_IN:
        raise BadInput("a built-in preset cannot be deleted", "id", zh="自带的性格不能删")
    if preset_id == app.settings.persona.preset:
        raise BadInput(
            "this preset is in use; choose another one first",
            "id",
            zh="她正在用这个性格，先换一个再删",
        )
    app.db.hdel(KEY, preset_id)


def _dumped(preset: Preset) -> str:
    return preset.model_dump_json(exclude_defaults=True)


@lru_cache(maxsize=2)
def _parsed(stored: str) -> Preset:
    return Preset.model_validate_json(stored)
