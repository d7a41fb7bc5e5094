"""Settings for who she is. An empty field leaves the preset's own text in place."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from fatfish.core.errors import BadValue
from fatfish.core.settings.fields import Section, setting
from fatfish.core.text import plain

ADULT_AGE = 18
PRESET_ID = r"^[\w-]{1,40}$"


def _adult_or_unset(age: int) -> int:
    if 0 < age < ADULT_AGE:
        raise BadValue(
            f"she is an adult: {ADULT_AGE} or more, or 0 for the preset's age",
            zh=f"她是成年人：至少 {ADULT_AGE} 岁；填 0 就用性格里的年龄",
        )
    return age


class Persona(Section):
    preset: Annotated[str, AfterValidator(lambda name: plain(name).lower())] = setting(
        "fish",
        "性格：fish、tsundere、lifelike，或者你自己加的",
        "Preset: fish, tsundere, lifelike, or one of your own",
        common=True,
        pattern=PRESET_ID,
    )
    relation_mode: Literal["", "friend", "pet", "workmate", "partner"] = setting(
        "",
        "你们的关系：留空就用下面自己写的；只对你生效",
        "What she is to you: empty uses the text below; applies to you only",
        common=True,
    )
    relation: str = setting(
        "",
        "自己写的关系：只有和你说话时才用",
        "The relation in your own words: used with you only",
        max_length=500,
    )
    intimacy: int = setting(
        3,
        "亲密度：1 客气，5 黏人；只改称呼和温度，不改底线",
        "Intimacy: 1 is polite, 5 is close; changes address and warmth, never a boundary",
        common=True,
        ge=1,
        le=5,
    )
    address: str = setting(
        "",
        "给你的昵称：亲密度 3 起才会这样叫你",
        "Her pet name for you: used from intimacy 3 up",
        max_length=40,
    )
    gender: str = setting("", "性别", "Gender", max_length=20)
    apparent_age: Annotated[int, AfterValidator(_adult_or_unset)] = setting(
        0,
        "看上去的年龄：至少 18，填 0 就跟随性格预设",
        "Apparent age: 18 or more; 0 follows the preset",
        ge=0,
        le=9999,
    )
    character: str = setting(
        "", "脾气秉性：她对谁都是这样", "Character: the same with everyone", max_length=2000
    )
    speaking_style: str = setting(
        "", "说话方式：她对谁都是这样", "Speaking style: the same with everyone", max_length=2000
    )
    background: str = setting(
        "",
        "她的来历：别人也可能听她说起，别写你的私事",
        "Her background: others may hear of it, so keep your own affairs out",
        max_length=2000,
    )
    boundaries: str = setting(
        "",
        "你的底线：不想聊的事、不想听的话；只有和你说话时才用",
        "Your boundaries: what you do not want raised; used with you only",
        max_length=1000,
    )
    public_boundaries: str = setting(
        "",
        "对外的规矩：她在群里、和别人说话时要守的",
        "Rules for company: what she keeps to in groups and with other people",
        max_length=1000,
    )
    fixed_memories: str = setting(
        "",
        "固定记忆：她一直记得的事，一行一件；只有和你说话时才用",
        "Fixed memories: one a line, always in mind; used with you only",
        max_length=2000,
    )
    extra: str = setting(
        "",
        "还想交代的：只有和你说话时才用",
        "Anything else: used with you only",
        max_length=500,
    )
