"""Our own exports (memories, journal and diary pages), and character cards."""

import json
import re
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any, TypeVar

from more_itertools import split_before
from pydantic import BaseModel, Field

from fatfish.core.errors import BadInput
from fatfish.core.line import LONGEST_MESSAGE, Line
from fatfish.core.scope import WEB, Scope
from fatfish.core.settings import Settings
from fatfish.memory.export import Exported
from fatfish.persona.cards import read_card
from fatfish.persona.preset import Preset
from fatfish.upkeep.importing.files import LARGEST
from fatfish.upkeep.importing.items import DayNotes, Item, Remembered, Said, Summary
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers.foreign import Role, Talk
from fatfish.upkeep.importing.readers.markdown import CLOCK, SPAN, Text, day_named, on, outline
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row, tidy

UNVERIFIED, SOMEBODY_ELSE = "未确认的来源", r"对方|.*\(\w*\)"
_SPOKEN = rf"{CLOCK} ([^：]{{1,60}})：(.*)"

Shape = TypeVar("Shape", bound=BaseModel)


class _ExportedLine(Line):
    scope: Scope
    id: str = Field(pattern=r"^\S{1,200}$")
    text: str = Field("", max_length=LONGEST_MESSAGE)


def memories(reading: Reading) -> Iterator[Remembered]:
    def remembered(row: Row) -> Iterator[Remembered]:
        yield Remembered(_checked(Exported, row).memory(), is_exact=True)

    return reading.each(reading.records(), remembered)


def journal(reading: Reading) -> Iterator[Said]:
    def said(row: Row) -> Iterator[Said]:
        at = row.said_at(reading.settings.zone, "at")
        found = _checked(_ExportedLine, row | {"at": at.isoformat(), "role": row.word("role")})
        yield Said(Line(**{name: getattr(found, name) for name in Line.model_fields}), found.scope)

    return reading.each(reading.records(), said)


def page(reading: Reading) -> Iterator[Item]:
    """A page does not name its scope, so one that shows anybody but the owner is refused."""
    texts, zone = list(outline(reading)), reading.settings.zone
    day = day_named(*(text.raw for text in texts if text.level == 1), reading.file.base)
    sections = {
        title: [text for text in section if not (text.level or text.is_fence) and text.raw]
        for title, section in groupby(texts, lambda text: text.under.get(2, ""))
    }
    yield from _lines(reading, day, sections.get("原话", []))
    for text in sections.get("摘要", []):
        with reading.row(text.number):
            if not (found := re.match(rf"{SPAN}(.+)", _item(text))):
                raise Unreadable(Fault.BAD_TIME)
            yield Summary(on(day, found[1], zone), on(day, found[2], zone), tidy(found[3]))
    keywords, feelings = (" ".join(map(_item, sections.get(one, []))) for one in ("关键词", "心情"))
    yield DayNotes(day, keywords, feelings)


def card(reading: Reading) -> Iterator[Preset]:
    try:
        found = read_card(reading.whole(LARGEST))
    except BadInput as error:
        reading.report.leave_out(reading.file.name, None, Fault.BAD_CARD, error.en, error.zh)
        return
    for name in found.unused:
        reading.skip(Fault.NOT_UNDERSTOOD, name)
    yield found.preset


def _checked(shape: type[Shape], fields: dict[str, Any]) -> Shape:
    return shape.model_validate_json(json.dumps(fields))  # which also refuses half an emoji


def _lines(reading: Reading, day: date, body: list[Text]) -> Iterator[Said]:
    names = {found[2] for text in body if (found := re.match(_SPOKEN, text.raw))}
    roles, maker = _roles(names, reading.settings), Talk()
    for head, *more in split_before(body, lambda text: not text.raw[0].isspace()):
        with reading.row(head.number):
            if not (found := re.match(_SPOKEN, head.raw)):
                raise Unreadable(Fault.NOT_UNDERSTOOD)
            words = tidy("\n".join([found[3], *(text.raw.removeprefix("  ") for text in more)]))
            at, verified = on(day, found[1], reading.settings.zone), found[2] != UNVERIFIED
            yield maker.said(WEB, roles[found[2]], at, text=words, verified=verified)


def _roles(names: set[str], settings: Settings) -> dict[str, Role]:
    """The two may have had other names then. If one is known, the other is whoever is left."""
    known: dict[str, Role] = {}
    for each in (Settings(), settings):
        known |= {each.owner_name: "user", each.self_name: "assistant"}
    unknown = names - known.keys() - {UNVERIFIED}
    if any(re.fullmatch(SOMEBODY_ELSE, name) for name in unknown):
        raise Unreadable(Fault.NOT_THE_OWNERS)
    if unknown:
        left: set[Role] = {"user", "assistant"}
        left -= {known[name] for name in names & known.keys()}
        if len(unknown) > 1 or len(left) != 1:
            raise Unreadable(Fault.UNKNOWN_SPEAKER)
        known[unknown.pop()] = left.pop()
    return known | {UNVERIFIED: "user"}


def _item(text: Text) -> str:
    """A list item without its bullet, and without the escapes that kept it plain text."""
    return re.sub(r"\\(.)", r"\1", text.raw.strip().lstrip("-*+").strip())
