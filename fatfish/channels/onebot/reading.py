"""From segments to a message's own words, and what came with them.

What has to be fetched first gets an `Extra` with a `ref`; see `lookups`.
"""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from fatfish.channels.onebot.segments import Segment, fields, items, parse
from fatfish.core.line import Extra, Mention
from fatfish.core.text import clipped, label

MOST_EXTRAS = MOST_MENTIONS = 24
LONGEST_NOTE = 300
MOST_FORWARDED, DEEPEST_FORWARD, LONGEST_FORWARD = 100, 3, 4000
# NapCat names only the newer faces itself.
_FACES = (
    "0惊讶 1撇嘴 2色 3发呆 4得意 5流泪 6害羞 7闭嘴 8睡 9大哭 10尴尬 11发怒 12调皮 13呲牙 14微笑 "
    "15难过 16酷 18抓狂 19吐 20偷笑 21可爱 22白眼 23傲慢 24饥饿 25困 26惊恐 27流汗 28憨笑 29悠闲 "
    "30奋斗 31咒骂 32疑问 33嘘 34晕 35折磨 36衰 37骷髅 38敲打 39再见 41发抖 42爱情 46猪头 49拥抱 "
    "53蛋糕 60咖啡 63玫瑰 64凋谢 66爱心 67心碎 74太阳 75月亮 76赞 77踩 78握手 79胜利 85飞吻 96冷汗 "
    "97擦汗 98抠鼻 99鼓掌 100糗大了 101坏笑 102左哼哼 103右哼哼 104哈欠 105鄙视 106委屈 107快哭了 "
    "108阴险 109左亲亲 110吓 111可怜 118抱拳 124OK 129挥手 172眨眼睛 173泪奔 174无奈 175卖萌 "
    "176小纠结 177喷血 178斜眼笑 179doge 180惊喜 182笑哭 183我最美 201点赞 212托腮"
)
FACE_NAMES = dict(re.findall(r"(\d+)(\S+)", _FACES))
_UNREADABLE = {
    "video": "视频",
    "flashtransfer": "闪传的文件",
    "xml": "卡片",
    "redbag": "红包",
    "contact": "名片",
    "location": "位置",
    "music": "音乐",
}


def read(
    segments: Iterable[Segment], self_id: str, her_name: str = "", *, forwards: bool = False
) -> tuple[str, list[Extra]]:
    """With `forwards`, a forward that comes with its messages needs no look-up.

    An @ to her is left out where it only calls her: at the start, or set apart at the end.
    """
    words, extras, ats, hers = list[str](), list[Extra](), set[str](), f"@{her_name} "
    for segment in segments:
        if segment.type == "text":
            after_at = words and words[-1] in ats
            words.append(segment.get("text").removeprefix(" " if after_at else ""))
        elif segment.type == "at":
            if segment.get("qq") == "all":
                ats.add(at := "@全体成员 ")
            elif segment.get("qq") != self_id:
                ats.add(at := f"{_mention(segment)} ")
            else:
                ats.add(at := hers if any(map(str.strip, words)) else "")
            words.append(at)
        elif len(extras) < MOST_EXTRAS:
            extra = _extra(segment)
            extra.text = " ".join(extra.text[:LONGEST_NOTE].split())
            if forwards and extra.kind == "forward":
                told = transcript(segment.data.get("content"))
                extra = Extra(kind="forward", text=told) if told else extra
            extras.append(extra)
    text = "".join(words).strip()
    before = text.removesuffix(hers.strip()) if hers in ats else text
    return (text if before[-1:].isalnum() else before.strip()), extras


def mentions(segments: Iterable[Segment], self_id: str) -> tuple[Mention, ...]:
    others = (one for one in segments if one.type == "at" and one.get("qq") != self_id)
    by_number = {one.get("qq"): _mention(one) for one in others if one.get("qq").isdecimal()}
    return tuple(by_number.values())[:MOST_MENTIONS]


def summary(segments: Iterable[Segment], self_id: str = "") -> str:
    """A message in plain text, with nothing fetched."""
    words, extras = read(segments, self_id)
    return " ".join(filter(None, [words, *map(str, extras)]))


def transcript(nodes: Any) -> str:
    """Forwarded messages, one a line."""
    return clipped("\n".join(islice(_forwarded(nodes, 0), MOST_FORWARDED)), LONGEST_FORWARD)


def _mention(at: Segment) -> Mention:
    return Mention(speaker=f"qq:{at.get('qq')[:20]}", name=at.get("name").lstrip("@")[:60])


def _forwarded(nodes: Any, depth: int) -> Iterator[str]:
    for one in map(fields, items(nodes)):
        node = fields(one.data.get("data")) if one.get("type") == "node" else one
        name = fields(node.data.get("sender")).get("nickname") or node.get("nickname")
        parsed = parse(node.data.get("message") or node.data.get("content"))
        yield f"{'  ' * depth}{label(name)}：{summary(parsed)}"
        for segment in parsed:
            if segment.type == "forward" and depth + 1 < DEEPEST_FORWARD:
                yield from _forwarded(segment.data.get("content"), depth + 1)


def _extra(segment: Segment) -> Extra:
    get = segment.get
    match segment.type:
        case "image" | "mface":
            return _picture(segment)
        case "face":
            name = fields(segment.data.get("raw")).get("faceText").strip("/[]")
            return Extra(kind="sticker", text=name or FACE_NAMES.get(get("id"), ""))
        case "dice" | "rps":
            return Extra(
                kind="sticker", text=f"骰子 {get('result')}" if segment.type == "dice" else "猜拳"
            )
        case "reply":
            return Extra(kind="quote", ref=get("id")[:40])
        case "forward":
            return Extra(kind="forward", ref=get("id")[:400])
        case "record":
            return Extra(kind="voice", ref=get("file")[:400] or "speech")
        case "poke" | "shake":
            return Extra(kind="poke")
        case "file" | "onlinefile":
            name = get("name") or get("fileName") or get("file").rpartition("/")[2]
            return Extra(kind="file", text=f"{name[:200]}（只看得到文件名）")
        case "json":
            return _card(segment)
        case "share" | "location" | "music" | "markdown" if get("title") or get("content"):
            return Extra(kind="card", text=f"{get('title')} {get('content')} {get('url')}")
    return Extra.unreadable(_UNREADABLE.get(segment.type, "一种不认识的消息"))


def _picture(segment: Segment) -> Extra:
    name = segment.get("summary").strip("[]")
    if name and (segment.type == "mface" or segment.get("emoji_id")):
        return Extra(kind="sticker", text=name)  # from the shop, where each has a name
    is_sticker = segment.type == "mface" or "1" in (segment.get("sub_type"), segment.get("subType"))
    ref = json.dumps([segment.get("url"), segment.get("file")])
    return Extra(kind="sticker" if is_sticker else "image", ref=ref)


def _card(segment: Segment) -> Extra:
    written = segment.data.get("data")
    with suppress(TypeError, ValueError, RecursionError):
        written = json.loads(segment.get("data")) if isinstance(written, str) else written
    card = fields(written)
    body = fields(next(iter(fields(card.data.get("meta")).data.values()), None))
    told = [body.get("title") or card.get("prompt"), body.get("desc")[:120], body.get("address")]
    text = " ".join(filter(None, [*told, body.get("qqdocurl") or body.get("jumpUrl")]))
    return Extra(kind="card", text=text) if text else Extra.unreadable("卡片")
