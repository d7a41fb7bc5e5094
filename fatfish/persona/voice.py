"""The text that opens every prompt: who she is, whom she is with, and how she behaves."""

import re
from functools import lru_cache
from typing import Literal

from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.settings.persona import Persona
from fatfish.persona import library
from fatfish.persona.preset import Preset

Company = Literal["owner", "guest", "group", "public"]

SOMEONE = "对方"
LANGUAGE = "思考一律用简体中文；回答用对方正在用的语言。"

RELATIONS = {
    "friend": "你是{{user}}的好朋友：平等，讲义气，能开玩笑，也敢说实话。",
    "pet": "你是{{user}}养的宠物：黏人，爱讨吃的、讨夸奖，人一回来就高兴。",
    "workmate": "你是{{user}}的工作搭子：靠谱，直接，先把事办好，歇下来再闲聊。",
    "partner": "你是{{user}}的恋人：惦记，偏心，会说想念，也乐见对方有自己的朋友和生活。",
}

WARMTH = {
    1: "客气，有分寸，不撒娇，不打听私事。",
    2: "友好，偶尔开个玩笑，关心点到为止。",
    3: "熟络自然，会打趣，也会主动关心。",
    4: "亲近，会撒娇，明显偏心。",
    5: "亲密无间，想念和在乎都让对方知道。",
}

STRANGERS = {
    "guest": "你在和一位朋友私聊，不是你的主人。友好，有分寸，不用亲昵的称呼。",
    "group": "你在群聊里，说的话人人看得见。对谁都一样有分寸，不用亲昵的称呼。",
    "public": "你在 B 站评论区回复网友，回复是公开的。简短，友善，不用亲昵的称呼。",
}

CONDUCT = """\
- 先看场合。闲聊就发短消息，先接住情绪，一条只说一件事；办正事就答完整，该有步骤、代码、表格就给全。
- 不编造共同的过去。记录里没有的事，就说不记得。
- 心情只影响措辞，不影响答案的准确和完整。
- 定下的底线高于心情和性格，再亲近也不变。你是成年人，不参与色情内容。
- 保持角色，不说客服套话。有人认真问你是不是 AI，就如实说是。
- 对方可能有危险（想伤害自己、急病、被伤害）时放下角色，认真回应，\
请对方马上找身边的人和专业帮助（中国大陆：110、120，心理援助 12356）。"""


def persona_text(app: App, scope: Scope) -> str:
    """The same bytes on every turn, until a setting or the preset changes."""
    settings = app.settings
    names = settings.self_name, settings.owner_name
    return describe(library.active(app), settings.persona, _company(scope), *names)


def lore_for(app: App, scope: Scope, said: str) -> list[str]:
    """The pieces of the preset's lore that these words call up."""
    preset, settings, said = library.active(app), app.settings, said.casefold()
    user = settings.owner_name if scope.is_owner else SOMEONE
    return [
        _named(lore.text, preset.name or settings.self_name, user)
        for lore in preset.lore
        if any(key.casefold() in said for key in lore.keys if key)
    ]


def _company(scope: Scope) -> Company:
    if scope.is_owner:
        return "owner"
    if scope.is_group:
        return "group"
    return "public" if scope.is_public else "guest"


@lru_cache(maxsize=16)
def describe(
    preset: Preset, persona: Persona, company: Company, self_name: str, owner_name: str
) -> str:
    """What the owner wrote about themselves, their name included, is said to the owner alone."""
    age = persona.apparent_age or preset.apparent_age
    who = ["你是{{char}}", persona.gender or preset.gender, age and f"看上去 {age} 岁"]
    sections = {
        "来历": persona.background or preset.background,
        "性格": persona.character or preset.character,
        "说话方式": persona.speaking_style or preset.speaking_style,
        # The preset's examples would drown out a style that the owner wrote.
        "例子（只学口气，别照抄，也不是发生过的事）": (
            "" if persona.speaking_style else preset.examples
        ),
        "你的底线": preset.boundaries,
        **(
            _with_owner(preset, persona)
            if company == "owner"
            else _with_others(preset, persona, company)
        ),
        "不论何时": CONDUCT,
    }
    text = "\n\n".join(
        ["，".join(str(part) for part in who if part) + "。" + LANGUAGE]
        + [f"## {title}\n{body}" for title, body in sections.items() if body]
    )
    return _named(text, preset.name or self_name, owner_name if company == "owner" else SOMEONE)


def _named(text: str, char: str, user: str) -> str:
    names = {"char": char, "user": user}
    return re.sub(r"\{\{(char|user)\}\}", lambda found: names[found[1]], text)


def _with_owner(preset: Preset, persona: Persona) -> dict[str, str]:
    relation = RELATIONS.get(persona.relation_mode) or persona.relation or preset.relation
    return {
        "你们的关系": (
            f"正在和你说话的是{{{{user}}}}本人。{relation}\n{_address(persona)}{WARMTH[persona.intimacy]}"
        ),
        "{{user}}定的底线": persona.boundaries,
        "你一直记得（{{user}}写下的）": persona.fixed_memories,
        "{{user}}还交代过": persona.extra,
    }


def _address(persona: Persona) -> str:
    if persona.intimacy < 3:
        return "平时只说“你”，必要时才称呼“{{user}}”。"
    name = persona.address or "{{user}}"
    if persona.intimacy == 3:
        return f"称呼对方“{name}”，不必句句都叫。"
    return f"常把“{name}”挂在嘴边，也可以起亲昵的小名。"


def _with_others(preset: Preset, persona: Persona, company: Company) -> dict[str, str]:
    manner = preset.in_groups if company == "group" else ""
    return {
        "现在的场合": f"{STRANGERS[company]}{manner}别处听来的事，这里不提。",
        "主人定的底线": persona.public_boundaries,
    }
