"""Read a SillyTavern character card (V1, V2 or V3; PNG, JSON or CHARX) as a preset."""

import base64
import io
import json
import struct
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from fatfish.core.errors import BadInput, TooLarge, in_chinese
from fatfish.core.text import printable
from fatfish.persona import macros
from fatfish.persona.preset import SHOWN_CHARS, Preset

CARD_BYTES = 5_000_000
PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
SPECS = ("chara_card_v2", "chara_card_v3")

# Other JSON has a name and a description too, beside fields of its own and none of these.
_V1_FIELDS = frozenset({"personality", "scenario", "first_mes", "mes_example"})
# So that an error names what the owner can find in the card.
_MADE_FROM = {
    "background": "description",
    "character": "personality",
    "speakingStyle": "system_prompt, with post_history_instructions",
    "examples": "first_mes, with mes_example",
    "relation": "scenario",
    "lore": "character_book",
}


class _Lenient(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item for key, item in value.items() if item is not None}
        return value


class _Entry(_Lenient):
    keys: list[str] | str = []
    name: str = ""
    comment: str = ""
    content: str = ""
    enabled: bool = True
    constant: bool = False
    insertion_order: float = 0


class _Book(_Lenient):
    entries: list[_Entry] = []


class _Card(_Lenient):
    name: str
    nickname: str = ""
    description: str = ""
    personality: str = ""
    scenario: str = ""
    first_mes: str = ""
    mes_example: str = ""
    system_prompt: str = ""
    post_history_instructions: str = ""
    alternate_greetings: list[str] = []
    creator: str = ""
    creator_notes: str = ""
    character_book: _Book | None = None
    assets: list[Any] = []


@dataclass(frozen=True)
class Card:
    preset: Preset
    unused: list[str]
    """The card's fields that hold something she has no use for."""
    too_long: list[str]


def read_card(data: bytes) -> Card:
    """Raises BadInput, naming the cause, for anything that is not a card."""
    try:
        card = _Card.model_validate(_fields(_unwrap(data)))
        preset = _as_preset(card)
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        source = _MADE_FROM.get(field.partition(".")[0], field)
        raise BadInput(
            f"this card cannot be used: {source}: {first['msg']}",
            field,
            zh=f"这张角色卡的 {source} 用不了：{in_chinese(first)}",
        ) from None
    texts = preset.background, preset.character, preset.speaking_style, preset.examples
    if not (any(texts) or preset.lore):
        raise BadInput(
            "this card is empty: it has no description, personality or example",
            zh="这张角色卡是空的：没有描述、性格，也没有对话示例",
        )
    unused = [name for name in ("alternate_greetings", "assets") if getattr(card, name)]
    return Card(preset, unused, _beyond_a_prompt(preset))


def _unwrap(data: bytes) -> bytes:
    if data.startswith(PNG_SIGNATURE):
        return _from_png(data)
    if zipfile.is_zipfile(io.BytesIO(data)):
        return _from_charx(data)
    if data.startswith((b"\xff\xd8", b"RIFF", b"GIF8")):
        raise BadInput(
            "this picture is not a PNG, so it holds no card; use the original file",
            zh="这张图不是 PNG，里面没有角色卡，请用原文件",
        )
    return data


def _from_png(data: bytes) -> bytes:
    texts: dict[bytes, bytes] = {}
    at = len(PNG_SIGNATURE)
    while at + 8 <= len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        if kind == b"IEND" or not kind.isalpha():
            break
        if at + 12 + size > len(data):
            raise BadInput(
                "this PNG is cut short; download it again", zh="文件不完整或者损坏了，请重新下载"
            )
        if kind == b"tEXt":
            keyword, _, text = data[at + 8 : at + 8 + size].partition(b"\0")
            texts[keyword.lower()] = text
        at += 12 + size
    encoded = texts.get(b"ccv3") or texts.get(b"chara")
    if not encoded:
        raise BadInput(
            "this PNG holds no character card; chat apps strip it from pictures, "
            "so use the original file",
            zh="这张 PNG 里没有角色卡。聊天软件转发图片时会把它去掉，请用原文件",
        )
    try:
        return base64.b64decode(encoded + b"==")
    except ValueError:
        raise BadInput(
            "the card inside this PNG is damaged: it is not base64",
            zh="这张 PNG 里的角色卡损坏了，请重新下载",
        ) from None


def _from_charx(data: bytes) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("card.json") as card:
            return card.read(CARD_BYTES + 1)
    except KeyError:
        raise BadInput(
            "this archive is not a CHARX card: it has no card.json",
            zh="这个压缩包不是 CHARX 角色卡：里面没有 card.json",
        ) from None
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        raise BadInput(
            "this archive is damaged or has a password", zh="这个压缩包损坏了，或者有密码"
        ) from None


def _fields(source: bytes) -> Any:
    if len(source) > CARD_BYTES:
        raise TooLarge(
            f"a card's text is at most {CARD_BYTES // 1_000_000} MB",
            zh=f"角色卡的文字最多 {CARD_BYTES // 1_000_000} MB",
        )
    try:
        card = json.loads(source)
    except UnicodeDecodeError:
        raise BadInput(
            "this file is not a card: it is not PNG, CHARX or UTF-8 JSON",
            zh="这不是角色卡，支持 SillyTavern 的 PNG、JSON 和 CHARX",
        ) from None
    except (ValueError, RecursionError) as error:
        raise BadInput(
            f"this file is not a card: its JSON cannot be read ({error})",
            zh="这不是角色卡，支持 SillyTavern 的 PNG、JSON 和 CHARX",
        ) from None
    if not isinstance(card, dict):
        raise BadInput(
            "this JSON is not a card: a card is one object with a name", zh="这份 JSON 不是角色卡"
        )
    if "spec" in card and card["spec"] not in SPECS:
        raise BadInput(
            f"this JSON is not a card: its spec is not {' or '.join(SPECS)}",
            "spec",
            zh="不认识这张角色卡的版本（spec）",
        )
    fields = card.get("data") if "spec" in card else card
    if not isinstance(fields, dict) or not str(fields.get("name") or "").strip():
        raise BadInput(
            "this JSON is not a card: it has no character name",
            "name",
            zh="这份 JSON 不是角色卡：里面没有角色的名字",
        )
    is_foreign = _V1_FIELDS.isdisjoint(fields) and fields.keys() - _Card.model_fields.keys()
    if "spec" not in card and is_foreign:
        known = ", ".join(sorted(_V1_FIELDS))
        raise BadInput(
            f"this JSON is not a card: it has no spec, and none of {known}",
            "spec",
            zh="这份 JSON 不是角色卡：里面没有角色卡的字段",
        )
    return fields


def _as_preset(card: _Card) -> Preset:
    book = card.character_book.entries if card.character_book else []
    entries = sorted((each for each in book if each.enabled), key=lambda e: e.insertion_order)
    variables: dict[str, str] = {}

    def prose(*parts: str) -> str:
        return "\n\n".join(filter(None, (macros.resolved(part, variables) for part in parts)))

    # A variable may be set in one field and read in an earlier one.
    prose(*(text for _, text in card if isinstance(text, str)), *(e.content for e in entries))
    lore = [
        {"keys": keys, "text": text, "constant": entry.constant}
        for entry in entries
        if ((keys := _keys(entry)) or entry.constant) and (text := prose(entry.content))
    ]
    credit = card.creator and f"作者：{card.creator}"
    return Preset.model_validate(
        {
            "title": _name(card.name),
            "name": _name(card.nickname) or _name(card.name),
            "summary": f"{credit}\n{card.creator_notes}"[:500],
            "background": prose(card.description),
            "character": prose(card.personality),
            "speakingStyle": prose(card.system_prompt, card.post_history_instructions),
            "examples": prose(card.first_mes and "{{char}}: " + card.first_mes, card.mes_example),
            "relation": prose(card.scenario),
            "lore": lore,
        }
    )


def _keys(entry: _Entry) -> list[str]:
    """A constant entry seldom has keys. If it finds no room, its title calls it up."""
    given = entry.keys.replace("，", ",").split(",") if isinstance(entry.keys, str) else entry.keys
    title = [entry.name or entry.comment] if entry.constant else []
    return list(filter(None, map(str.strip, given))) or list(filter(None, map(str.strip, title)))


def _name(given: str) -> str:
    return " ".join(printable(given).split())[:40]


def _beyond_a_prompt(preset: Preset) -> list[str]:
    """What is kept in the preset, but is too long for every prompt to carry."""
    texts = preset.model_dump(exclude={"lore"})
    long = [
        f"{_MADE_FROM[field]} (> {SHOWN_CHARS:,})"
        for field, text in texts.items()
        if isinstance(text, str) and len(text) > SHOWN_CHARS
    ]
    waiting = sum(lore.constant for lore in preset.lore) - len(preset.standing_lore())
    return [*long, f"character_book.constant ({waiting})"] if waiting else long
