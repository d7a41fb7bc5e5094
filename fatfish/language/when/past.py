"""Dates seen from afterwards: a day to look up, and words that stay true when read later."""

from dataclasses import replace
from datetime import date, datetime, tzinfo
from itertools import takewhile

from fatfish.language.when.days import HORIZON, Days, names_one_day, window
from fatfish.language.when.phrase import (
    DAY_SLOTS,
    NAMES_A_DAY,
    OFFSETS,
    Length,
    Phrase,
    Reason,
    Unclear,
    has,
    merged,
)
from fatfish.language.when.scan import MAX_CHARS, fold, mentions, phrases


def past_day(text: str, now: datetime, zone: tzinfo) -> date:
    """The latest day up to today that `text` names: 昨天, 上周六, 11月1号. Raises `Unclear`."""
    if len(text) > MAX_CHARS:
        raise Unclear(Reason.TOO_LONG)
    now = now.astimezone(zone)
    slots = DAY_SLOTS | {"instant", "doubt"}
    phrase = next((one for one in phrases(text) if has(one, slots)), None)
    if phrase is None or "every" in phrase or not names_one_day(phrase):
        raise Unclear(Reason.NO_DAY)
    if "doubt" in phrase:
        raise Unclear(phrase["doubt"])
    today = now.date()
    if "instant" in phrase:
        first = last = phrase["instant"].astimezone(zone).date()
    else:
        first, last = window(phrase, now) or (today - HORIZON, today)
    if first > today:
        raise Unclear(Reason.FUTURE)
    days = Days.of(phrase)
    if day := next(days.between(min(last, today), first), None):
        return day
    raise Unclear(Reason.FUTURE if any(days.between(first, last)) else Reason.IMPOSSIBLE)


def yearly_days(text: str) -> Days | None:
    """The birthday or anniversary named in `text`. A 29 February falls on the 28th if it must."""
    for phrase in phrases(text):
        days = Days.of(phrase, clamp=True)
        if days.term or (days.month and (days.monthdays or days.nth)):
            return days if days.nth else replace(days, weekdays=(), leap=False)
    return None


def make_absolute(text: str, said_at: datetime, zone: tzinfo) -> str:
    """明天拔牙 becomes 2026-03-02拔牙. A bare 周五 may lie either way, so it stays."""
    now = said_at.astimezone(zone)
    pieces, done = [], 0
    for mention in mentions(fold(text)):
        if "every" in mention.phrase or "weak" in mention.phrase:
            continue
        words = list(takewhile(lambda word: has(word.phrase, DAY_SLOTS), mention.words))
        phrase = merged(word.phrase for word in words)
        if written := _written(phrase, now):
            end = words[-1].end
            evening = "晚上" if phrase.get("period") else ""
            gap = " " if text[end : end + 1].isdecimal() else ""
            pieces += [text[done : mention.start], written, evening, gap]
            done = end
    return "".join([*pieces, text[done:]])


def _written(phrase: Phrase, now: datetime) -> str | None:
    ahead = phrase.get("ahead", Length())
    if ahead.seconds or not (has(phrase, OFFSETS) or any(ahead)) or "working" in phrase:
        return None
    try:
        days = window(phrase, now)
    except Unclear:
        return None
    assert days
    day = next(Days.of(phrase).between(*days), None)
    if day is None:
        return None
    if has(phrase, NAMES_A_DAY | {"day_offset"}) or ahead.days:
        return f"{day}那个周末" if phrase.get("weekdays") == (5, 6) else _one_day(phrase, day)
    if "week_offset" in phrase:
        return f"{day}那周"
    by_month = has(phrase, {"month", "month_offset"}) or ahead.months % 12
    return f"{day.year}年{day.month}月" if by_month else f"{day.year}年"


def _one_day(phrase: Phrase, day: date) -> str | None:
    several = len(phrase.get("weekdays", ())) > 1 or len(phrase.get("monthdays", ())) > 1
    return None if several else day.isoformat()
