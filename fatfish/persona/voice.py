"""The text that opens every prompt: who she is, whom she is with, and how she behaves."""

import re
from functools import lru_cache
from typing import Literal

from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.persona import Persona
from fatfish.persona import library, macros
from fatfish.persona.preset import SHOWN_CHARS, Preset

Company = Literal["owner", "guest", "group", "public"]

USUAL = Settings()
SOMEONE = "对方"
LANGUAGE = "思考一律用简体中文；回答用对方正在用的语言。"

RELATIONS = {
    "friend": "你是对方的好朋友：平等，讲义气，能开玩笑，也敢说实话。",
    "pet": "你是对方养的宠物：黏人，爱讨吃的、讨夸奖，人一回来就高兴。",
    "workmate": "你是对方的工作搭子：靠谱，直接，先把事办好，歇下来再闲聊。",
    "partner": "你是对方的恋人：惦记，偏心，会说想念，也乐见对方有自己的朋友和生活。",
}

WARMTH = {
    1: "客气，有分寸，不撒娇，不打听私事。",
    2: "友好，偶尔开个玩笑，关心点到为止。",
    3: "熟络自然，会打趣，也会主动关心。",
    4: "亲近，会撒娇，明显偏心。",
    5: "亲密无间，想念和在乎都让对方知道。",
}

STRANGERS = {
    "guest": "对方是一位朋友，不是你的主人。友好，有分寸，不用亲昵的称呼。",
    "group": "你在群聊里，说的话人人看得见。对谁都有分寸，不用亲昵的称呼。",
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
    settings, preset = app.settings, library.active(app)
    names = her_name(settings, preset), settings.owner_name
    return describe(preset, settings.persona, _company(scope), *names)


def her_name(settings: Settings, preset: Preset) -> str:
    """A name that the owner gave her comes before a card's, like any field of the settings."""
    is_given = settings.self_name != USUAL.self_name
    return settings.self_name if is_given else preset.name or settings.self_name


def address(settings: Settings, wished: str = "") -> str:
    """The one sentence that says what to call the owner. `wished` is what they asked for."""
    persona, name = settings.persona, settings.owner_name
    called = wished or (persona.address if persona.intimacy >= 3 else "") or name
    known = "" if name in (called, USUAL.owner_name) else f"对方名叫{name}。"
    if called == "你":
        return f"{known}对对方只说“你”，不加称呼。"
    if persona.intimacy < 3:
        return f"{known}平时只说“你”，必要时才称呼对方“{called}”。"
    return (
        f"{known}称呼对方“{called}”，{'不必句句都叫' if persona.intimacy == 3 else '常挂在嘴边'}。"
    )


def lore_for(app: App, scope: Scope, said: str) -> list[str]:
    """The pieces of the preset's lore that these words call up."""
    preset, settings, said = library.active(app), app.settings, said.casefold()
    user, standing = _user(_company(scope), settings.owner_name), preset.standing_lore()
    return [
        _named(macros.resolved(lore.text), her_name(settings, preset), user)
        for lore in preset.lore
        if any(key.casefold() in said for key in lore.keys if key) and lore not in standing
    ]


def _company(scope: Scope) -> Company:
    if scope.is_owner:
        return "owner"
    if scope.is_group:
        return "group"
    return "public" if scope.is_public else "guest"


@lru_cache(maxsize=16)
def describe(preset: Preset, persona: Persona, company: Company, name: str, owner_name: str) -> str:
    """What the owner wrote about themselves, their name included, is said to the owner alone."""
    age = persona.apparent_age or preset.apparent_age
    who = ["你是{{char}}", persona.gender or preset.gender, age and f"看上去 {age} 岁"]
    renamed = f"下面设定里的“{preset.name}”就是你，那是旧名字。" * (preset.name not in ("", name))
    sections = {
        "来历": persona.background or _shown(preset.background),
        "你的世界": "\n\n".join(_shown(lore.text) for lore in preset.standing_lore()),
        "性格": persona.character or _shown(preset.character),
        "说话方式": persona.speaking_style or _shown(preset.speaking_style),
        # The preset's examples would drown out a style that the owner wrote.
        "例子（只学口气，别照抄，也不是发生过的事）": (
            "" if persona.speaking_style else _shown(preset.examples)
        ),
        "你的底线": _shown(preset.boundaries),
        **(
            _with_owner(preset, persona)
            if company == "owner"
            else _with_others(preset, persona, company)
        ),
        "不论何时": CONDUCT,
    }
    text = "\n\n".join(
        ["，".join(str(part) for part in who if part) + f"。{renamed}{LANGUAGE}"]
        + [f"## {title}\n{body}" for title, body in sections.items() if body]
    )
    return _named(text, name, _user(company, owner_name))


def _shown(text: str) -> str:
    return macros.resolved(text)[:SHOWN_CHARS]


def _user(company: Company, owner_name: str) -> str:
    """What `{{user}}` stands for. The default is a form of address, which is no name."""
    return owner_name if company == "owner" and owner_name != USUAL.owner_name else SOMEONE


def _named(text: str, char: str, user: str) -> str:
    names = {"char": char, "user": user}
    return re.sub(r"\{\{(char|user)\}\}", lambda found: names[found[1]], text)


def _with_owner(preset: Preset, persona: Persona) -> dict[str, str]:
    relation = RELATIONS.get(persona.relation_mode) or persona.relation or _shown(preset.relation)
    return {
        "你们的关系": f"{relation}\n{WARMTH[persona.intimacy]}".strip(),
        "对方定的底线（对方的原话）": persona.boundaries,
        "你一直记得（对方的原话）": persona.fixed_memories,
        "对方还交代过（对方的原话）": persona.extra,
    }


def _with_others(preset: Preset, persona: Persona, company: Company) -> dict[str, str]:
    manner = _shown(preset.in_groups) if company == "group" else ""
    return {
        "现在的场合": f"{STRANGERS[company]}{manner}别处听来的事，这里不提。",
        "你的主人定的规矩（原话）": persona.public_boundaries,
    }
