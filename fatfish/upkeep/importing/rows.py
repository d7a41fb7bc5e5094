"""One JSON object of another program, whose keys and values may have been edited by hand."""

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Any, TypeVar

from fatfish.core import clock
from fatfish.core.line import LONGEST_MESSAGE
from fatfish.core.text import plain
from fatfish.upkeep.importing.labels import Fault, Unreadable

CLOCKS_DIFFER_BY = timedelta(days=1)
_YEAR_FIRST = r"^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T\s]*(\d\d?)(?=:))?"

Nested = TypeVar("Nested", list[Any], "Row")


@lru_cache(maxsize=256)
def folded(key: str) -> str:
    """The same for `sessionId`, `session_id` and `Session ID`."""
    return re.sub(r"[\s_-]", "", plain(key)).lower()


class Row(dict[str, Any]):
    def __init__(self, fields: Mapping[str, Any], line: int | None = None) -> None:
        super().__init__(fields)
        self.line = line
        self._folded = {folded(key): value for key, value in fields.items()}

    def first(self, *names: str) -> Any:
        """The first of these fields that holds anything."""
        values = (self._folded.get(folded(name)) for name in names)
        return next((value for value in values if value not in (None, "")), None)

    def word(self, *names: str) -> str:
        value = self.first(*names)
        return plain(tidy(str(value))).lower() if isinstance(value, str | int) else ""

    def text(self, *names: str) -> str:
        value = self.first(*names)
        if isinstance(value, dict | list | bool):
            raise Unreadable(Fault.BAD_VALUE, names[0])
        return "" if value is None else tidy(str(value))

    def nested(self, name: str, shape: type[Nested]) -> Nested:
        """A list or an object, which a database keeps as JSON text."""
        value = self.first(name)
        try:
            value = json.loads(value, object_hook=Row) if isinstance(value, str) else value
        except ValueError:
            raise Unreadable(Fault.NOT_JSON, name) from None
        if not isinstance(value := value or shape({}), shape):
            raise Unreadable(Fault.BAD_VALUE, name)
        return value

    def flag(self, name: str, default: bool = False) -> bool:
        word = self.word(name)
        if word not in ("", "true", "yes", "1", "是", "false", "no", "0", "否"):
            raise Unreadable(Fault.BAD_VALUE, name)
        return word in ("true", "yes", "1", "是") if word else default

    def number(self, name: str) -> float | None:
        if (value := self.first(name)) is None:
            return None
        try:
            if math.isfinite(number := float(plain(str(value)))):
                return number
        except ValueError:
            pass
        raise Unreadable(Fault.BAD_VALUE, name)

    def moment(self, zone: tzinfo, *names: str) -> datetime | None:
        name = next((name for name in names if self.first(name)), None)
        return moment(self.first(name), zone, name) if name else None

    def said_at(self, zone: tzinfo, *names: str) -> datetime:
        if (at := self.moment(zone, *names)) is None:
            raise Unreadable(Fault.BAD_TIME, names[0])
        return past(at)


def tidy(text: str) -> str:
    """JavaScript cuts strings in the middle of an emoji, and Redis cannot store the half."""
    if len(text) > LONGEST_MESSAGE:
        raise Unreadable(Fault.TOO_LONG)
    return text.encode(errors="ignore").decode().replace("\r\n", "\n").strip()


def moment(value: Any, zone: tzinfo, field: str = "") -> datetime:
    """Epoch seconds or milliseconds, or a date with the year first. Without an offset: `zone`."""
    text = plain(str(value)[:64]).upper()
    try:
        if re.fullmatch(r"(\d{10}|\d{13})(\.\d+)?", text):
            at = clock.from_stamp(float(text) / (1000 if float(text) > 1e11 else 1))
        else:
            at = datetime.fromisoformat(re.sub(_YEAR_FIRST, _padded, text))
    except ValueError:
        raise Unreadable(Fault.BAD_TIME, field) from None
    if not 1900 <= at.year <= 2200:
        raise Unreadable(Fault.BAD_TIME, field)
    return at if at.tzinfo else at.replace(tzinfo=zone)


def past(at: datetime) -> datetime:
    if at > clock.now() + CLOCKS_DIFFER_BY:
        raise Unreadable(Fault.FUTURE)
    return at


def _padded(found: re.Match[str]) -> str:
    year, month, day, hour = found.groups()
    return f"{year}-{month:0>2}-{day:0>2}" + (f"T{hour:0>2}" if hour else "")
