"""dsh-diary: `tmp/YYYYMMDD.jsonl`, its digests, `keywords.json`, and the pages made from them."""

import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from typing import Any

from more_itertools import split_before

from fatfish.channels.dsh.presence import chat_of
from fatfish.core.line import Extra
from fatfish.core.scope import Chat
from fatfish.upkeep.importing.items import DayNotes, Item, Said, Summary
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers.foreign import Role, Talk
from fatfish.upkeep.importing.readers.markdown import CLOCK, SPAN, Text, day_named, on, outline
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row, tidy

TIMER_MARKS = "［身份］|【生物钟】|【这阵子】|【看的那晚】"
ROLES: dict[str, Role] = {
    "user": "user",
    "你": "user",
    "assistant": "assistant",
    "大肥鱼": "assistant",
}


def talk(reading: Reading) -> Iterator[Said]:
    maker, zone = Talk(), reading.settings.zone

    def said(row: Row) -> Iterator[Said]:
        if re.search(TIMER_MARKS, (text := row.text("text"))[:200]):
            return
        if not (role := ROLES.get(row.word("role"))):
            raise Unreadable(Fault.BAD_VALUE, "role")
        fields: dict[str, Any] = {"text": text, "session": row.text("sessionId")[:100]}
        if row.word("type") == "image":
            fields["extras"] = (Extra(kind="image"),)
        elif not text:
            raise Unreadable(Fault.NO_TEXT)
        yield maker.said(chat_of(fields["session"]), role, row.said_at(zone, "ts"), **fields)

    return reading.each(reading.records(), said)


def digests(reading: Reading) -> Iterator[Summary]:
    return _digests(reading, day_named(reading.file.base), outline(reading), 2)


def keywords(reading: Reading) -> Iterator[DayNotes]:
    for name, words in reading.as_object().items():
        with reading.row(None):
            if isinstance(words, list):
                words = "/".join(map(str, words))
            if not isinstance(words, str):
                raise Unreadable(Fault.BAD_VALUE, name)
            try:
                day = day_named(name)
            except Unreadable:
                raise Unreadable(Fault.BAD_TIME, name) from None
            yield DayNotes(day, keywords=tidy(words))


def page(reading: Reading) -> Iterator[Item]:
    """A page is a copy, to the minute. The files that it was made from come first."""
    texts = list(outline(reading))
    day = day_named(reading.file.base, *(text.raw for text in texts if text.level == 1))
    has_original = any(name.lower().endswith(f"{day:%Y%m%d}.jsonl") for name in reading.files)
    for title, section in groupby(texts, lambda text: text.under.get(2, "")):
        body = [text for text in section if text.level != 2 and text.raw.strip()]
        if title.startswith("原始对话") and not has_original:
            yield from _lines(reading, day, body)
        elif title.startswith("今日实时摘要"):
            yield from _digests(reading, day, body, 3)
        elif title.startswith("情绪变化"):
            rows = (text.raw.strip() for text in body if not _is_a_label(text))
            yield DayNotes(day, feelings="；".join(rows))


def _lines(reading: Reading, day: date, body: list[Text]) -> Iterator[Said]:
    maker = Talk()
    for text in body:
        with reading.row(text.number):
            if found := re.match(rf"\s*+{CLOCK}\s*+(你|大肥鱼)\s*+[:：](.+)", text.raw):
                at = on(day, found[1], reading.settings.zone)
                yield maker.said(Chat("dsh"), ROLES[found[2]], at, text=tidy(found[3]))
            elif not (text.is_fence or _is_a_label(text)):
                raise Unreadable(Fault.NOT_UNDERSTOOD)


def _is_a_label(text: Text) -> bool:
    return bool(re.fullmatch(r"\d+年\d+月\d+日|（当天无聊天文本记录）", text.raw.strip()))


def _digests(reading: Reading, day: date, texts: Iterable[Text], level: int) -> Iterator[Summary]:
    zone = reading.settings.zone
    for head, *body in split_before(texts, lambda text: text.level >= level):
        words = " ".join(text.raw for text in (head, *body) if not text.level)
        with reading.row(head.number):
            if head.level and (span := re.search(SPAN, head.raw)):
                yield Summary(on(day, span[1], zone), on(day, span[2], zone), tidy(words))
            elif words.strip():
                raise Unreadable(Fault.BAD_TIME)
