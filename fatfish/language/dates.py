"""Dates and counted numbers in one spelling, so that 三月五号, 3月5日 and March 5th match."""

import re
from datetime import date

from fatfish.language.when.numbers import number

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBER = {name[:3]: at for at, name in enumerate(_MONTHS.split(), 1)}
_MONTH = "|".join([*_MONTHS.split(), *_MONTH_NUMBER, "sept"])

# 一点 and 一日 are seldom counts, and 两个 is not worth a number.
_NUMERAL = re.compile(
    r"(?<![百千万第周期])([二三四五六七八九]?十[一二三四五六七八九]?|[二两三四五六七八九]|一(?![点日]))"
    r"(?=[月号日岁楼点斤])|(?<=月)一(?=日)"
)
_NUMERIC = re.compile(r"(?<![\d.-])((?:19|20)\d\d)[-/.](\d\d?)[-/.](\d\d?)(?!\d)")
_ENGLISH = re.compile(
    rf"\b(?:(\d\d?)(?:st|nd|rd|th)? (?:of )?)?({_MONTH})\b"
    r"(?:\.? (\d\d?)(?:st|nd|rd|th)?\b)?(?:,? ?((?:19|20)\d\d)\b)?",
    re.IGNORECASE | re.ASCII,
)
_MAY_HOLD_ONE = re.compile("[0-9A-Za-z月号日岁楼点斤]")  # far quicker than the three above

DATE = r"(?:19|20)\d\d年|(?:1[0-2]|0?[1-9])月(?:[0-3]?\d(?!\d)[日号]?|份)?"


def _english(found: re.Match[str]) -> str:
    day, name, year = found[1] or found[3], found[2], found[4]
    in_a_phrase = found.string.endswith(("in ", "of "), 0, found.start())
    if not (day or year or in_a_phrase):  # "may", "march" and "April" have other uses
        return found[0]
    month = _MONTH_NUMBER[name[:3].lower()]
    return f" {f'{year}年' if year else ''}{month}月{f'{day}日' if day else ''} "


def respell(text: str) -> str:
    if not _MAY_HOLD_ONE.search(text):
        return text
    text = _NUMERIC.sub(r"\1年\2月\3日", _NUMERAL.sub(lambda found: str(number(found[0])), text))
    return _ENGLISH.sub(_english, text)


def spelling(written: str) -> str:
    """`03月05号`, or anything else that `DATE` matches, as `3月5日`."""
    first, *day = map(int, re.findall(r"\d+", written))
    if written.endswith("年"):
        return f"{first}年"
    return f"{first}月{day[0]}日" if day else f"{first}月"


def spellings(day: date) -> tuple[str, str, str]:
    return f"{day.month}月{day.day}日", f"{day.month}月", f"{day.year}年"


def month_of(spelled: str) -> str:
    return spelled[: spelled.find("月") + 1]
