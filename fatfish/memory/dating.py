"""The days that a memory is about. The model has worked them out; this reads what it wrote."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from fatfish.core.text import plain
from fatfish.language.when.scan import Mention, fold, mentions

_DAY = re.compile(r"(?<!\d)([12]\d{3})[-/年](\d\d?)[-/月](\d\d?)(?!\d)[日号]? ?(那周|那个周末)?")
_DAYS_MORE = {"那周": 6, "那个周末": 1}
_NAMES_A_DAY = {"day_offset", "weekdays", "monthdays"}
LONGEST_READ = 300


def days(text: str) -> list[date]:
    """Every day that is written out. 2026-03-16那周 gives the first and the last of its week."""
    found = []
    for year, month, day, stretch in _DAY.findall(plain(text)):
        with suppress(ValueError):
            found.append(date(int(year), int(month), int(day)))
            if stretch:
                found.append(found[-1] + timedelta(_DAYS_MORE[stretch]))
    return found


@lru_cache(maxsize=1024)  # asked of every memory in view each time a prompt is made afresh
def is_relative(text: str) -> bool:
    """Whether it may need the day on which it was said: 周五, 月底, 去年, but not 每周五."""
    return any(one.phrase.keys().isdisjoint({"every", "year", "weak"}) for one in _times(text))


def opens_with_a_day(text: str) -> bool:
    """As 明天拔牙 does, and 今天的教训 does not."""
    return any(
        one.start == 0 and one.phrase.keys() & _NAMES_A_DAY and text[one.end :][:1] not in "的"
        for one in _times(text)
    )


def timeless(text: str) -> str:
    """Without its times, so that 周五面试 and 2026-03-13面试 can be compared."""
    text = _DAY.sub(" ", plain(text))
    for one in reversed(_times(text)):
        text = f"{text[: one.start]} {text[one.end :]}"
    return text


def _times(text: str) -> list[Mention]:
    return mentions(fold(text[:LONGEST_READ]))
