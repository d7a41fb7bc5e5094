"""Markdown as a list of lines, each with the headings that it stands under."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, tzinfo

from fatfish.core.text import plain
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.reading import LARGEST_DOCUMENT, Reading
from fatfish.upkeep.importing.rows import moment, past

CLOCK = r"(\d\d?\s?[:：]\s?\d\d)"
SPAN = rf"{CLOCK}\s?[-–—~～－]\s?{CLOCK}"


@dataclass(frozen=True)
class Text:
    number: int
    raw: str
    level: int
    """Of a heading; 0 for any other line."""
    under: dict[int, str]
    """The current heading of each level, this one included."""
    is_code: bool
    is_fence: bool


def outline(reading: Reading) -> Iterator[Text]:
    if reading.file.size > LARGEST_DOCUMENT:
        raise Unreadable(Fault.TOO_LONG)
    under: dict[int, str] = {}
    fence = ""
    for number, raw in reading.lines():
        level, mark = 0, re.fullmatch(r"(`{3,}+)[^`]*", raw.strip())
        is_fence = bool(mark and (not fence or (mark[0] == mark[1] and mark[1].startswith(fence))))
        if mark and is_fence:
            fence = "" if fence else mark[1]
        elif not fence and (heading := re.match(r"\s*+([#＃]{1,6}+)(.+)", raw)):
            level = len(heading[1])
            under = {at: title for at, title in under.items() if at < level}
            under[level] = plain(heading[2])
        yield Text(number, raw, level, under, bool(fence) or is_fence, is_fence)


def day_named(*names: str) -> date:
    """From a file's name or a page's title."""
    for name in names:
        if found := re.search(r"\d{4}[-/.年]\d\d?[-/.月]\d\d?|\d{8}", plain(name)):
            return past(moment(found[0], UTC)).date()
    raise Unreadable(Fault.NO_DAY)


def on(day: date, clock_time: str, zone: tzinfo) -> datetime:
    hour, minute = map(int, plain(clock_time).split(":"))
    try:
        return datetime.combine(day, time(hour, minute), zone)
    except ValueError:
        raise Unreadable(Fault.BAD_TIME) from None
