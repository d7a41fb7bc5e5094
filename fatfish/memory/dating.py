"""The days that a memory is about. The model has worked them out; this reads what it wrote."""

import re
from contextlib import suppress
from datetime import date, timedelta

from fatfish.core.text import plain

_DAY = re.compile(r"(?<!\d)([12]\d{3})[-/年](\d\d?)[-/月](\d\d?)(?!\d)[日号]? ?(那周|那个周末)?")
_DAYS_MORE = {"那周": 6, "那个周末": 1}


def days(text: str) -> list[date]:
    """Every day that is written out. 2026-03-16那周 gives the first and the last of its week."""
    found = []
    for year, month, day, stretch in _DAY.findall(plain(text)):
        with suppress(ValueError):
            found.append(date(int(year), int(month), int(day)))
            if stretch:
                found.append(found[-1] + timedelta(_DAYS_MORE[stretch]))
    return found


def undated(text: str) -> str:
    return _DAY.sub(" ", plain(text))
