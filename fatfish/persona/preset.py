"""A preset is one way of being her. Three ship as data files in `presets/`."""

import tomllib
from functools import cache
from importlib.resources import files

from pydantic import ConfigDict

from fatfish.core.settings.fields import Section, setting
from fatfish.core.settings.persona import ADULT_AGE

BUILT_IN = ("fish", "tsundere", "lifelike")
FIELD_CHARS = 500_000
SHOWN_CHARS = 12_000
"""How much of one field, and of all constant lore, a prompt carries. The rest is only kept."""


class Lore(Section):
    """A piece of her world that she is shown when someone brings it up."""

    keys: tuple[str, ...] = setting((), "触发词", "Words that call it up")
    constant: bool = setting(
        False, "常驻：放得下就一直给她看", "Constant: always shown, while there is room"
    )
    text: str = setting(..., "内容", "Text", min_length=1, max_length=FIELD_CHARS)


class Preset(Section):
    """In any text, `{{char}}` stands for her name and `{{user}}` for whom she is talking to."""

    model_config = ConfigDict(serialize_by_alias=True)

    title: str = setting(..., "名称", "Title", min_length=1, max_length=40)
    summary: str = setting(
        "", "一句话介绍：给人看的，不进提示词", "Summary: for people, not the model", max_length=500
    )
    name: str = setting(
        "",
        "角色名：你给她改过名字就用你起的",
        "Character's name: unless you have renamed her",
        max_length=40,
    )
    gender: str = setting("", "性别", "Gender", max_length=20)
    apparent_age: int | None = setting(None, "看上去的年龄", "Apparent age", ge=ADULT_AGE, le=9999)
    background: str = setting("", "来历", "Background", max_length=FIELD_CHARS)
    character: str = setting("", "脾气秉性", "Character", max_length=FIELD_CHARS)
    speaking_style: str = setting("", "说话方式", "Speaking style", max_length=FIELD_CHARS)
    examples: str = setting("", "说话的例子", "Examples of her talk", max_length=FIELD_CHARS)
    boundaries: str = setting("", "她的底线", "Her boundaries", max_length=FIELD_CHARS)
    relation: str = setting(
        "", "和你的关系：只对你生效", "Relation: with you only", max_length=FIELD_CHARS
    )
    in_groups: str = setting("", "在群里的样子", "How she is in groups", max_length=FIELD_CHARS)
    lore: tuple[Lore, ...] = setting((), "世界书", "Lore", max_length=5000)

    def standing_lore(self) -> list[Lore]:
        """The constant entries that fit, in order. The others wait for a key like any lore."""
        room, kept = SHOWN_CHARS, []
        for lore in self.lore:
            if lore.constant and len(lore.text) <= room:
                kept.append(lore)
                room -= len(lore.text)
        return kept


@cache
def built_in(preset_id: str) -> Preset:
    source = files(__package__).joinpath("presets", f"{preset_id}.toml")
    return Preset.model_validate(tomllib.loads(source.read_text(encoding="utf-8")))
