"""When the owner does not want to hear from her: hours of the week, or a pause."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from functools import lru_cache

from fatfish.care import rhythm, routine, sayings
from fatfish.core.clock import WEEKDAYS
from fatfish.core.errors import BadInput
from fatfish.core.settings.care import DASH, Care, weekdays
from fatfish.core.settings.fields import time_of_day
from fatfish.core.text import plain
from fatfish.language import when

LONGEST_PAUSE = timedelta(days=30)
MORNING = time(6)  # where "after ten" ends
WORKDAYS, REST_DAYS = "工作日", "休息日"
_FORM = re.compile(
    f"(?P<days>{WORKDAYS}|{REST_DAYS}|(?:(?:周|星期|礼拜)[一二三四五六日天1-7](?:{DASH}|[,、 ])?)*)"
    f"[ ,的]*(?:(?P<after>.+?)[以之]?后|(?P<before>.+?)[以之]?前|(?P<start>.+?){DASH}(?P<end>.+))?"
)


@dataclass(frozen=True)
class Hours:
    days: str | tuple[int, ...]
    """`WORKDAYS`, `REST_DAYS`, or days of the week. None of them means every day."""
    span: tuple[time, time] | None

    def __str__(self) -> str:
        days = self.days
        named = days if isinstance(days, str) else "、".join(f"周{WEEKDAYS[n - 1]}" for n in days)
        if not isinstance(days, str) and 2 < len(days) == days[-1] - days[0] + 1:
            named = f"{named[:2]}至{named[-2:]}"
        span = "-".join(f"{at:%H:%M}" for at in self.span or ())
        return f"{named} {span}".strip()

    def covers(self, local: datetime, care: Care) -> bool:
        """A span that crosses midnight belongs to the day on which it starts."""
        day = local.date()
        if self.span:
            if not rhythm.between(local.time(), *self.span):
                return False
            day -= timedelta(days=local.time() < self.span[0])
        if isinstance(self.days, str):
            return routine.is_workday(day, care) == (self.days == WORKDAYS)
        return not self.days or day.isoweekday() in self.days


@lru_cache(maxsize=64)
def parse(written: str) -> Hours:
    """Reads what `str` writes, and the like: 周末, 22:00以后, 周一至周五 9:00-18:00."""
    text = re.sub("周末|周六日", "周六、周日", re.sub("每[天周]?(?=.)|全天", "", plain(written)))
    try:
        if not (text and (found := _FORM.fullmatch(text.strip()))):
            raise ValueError
        days = found["days"]
        named = days if days in (WORKDAYS, REST_DAYS) else tuple(weekdays(days))
        return Hours(named, _span(found))
    except ValueError:
        raise BadInput(
            "value: 时段要写成 周末、22:00-07:00、工作日 09:00-18:00 这样",
            "value",
            en="write the hours like 22:00-07:00 or 1-5 09:00-18:00",
        ) from None


def _span(found: re.Match[str]) -> tuple[time, time] | None:
    if found["after"]:
        span = time_of_day(found["after"], near=20), MORNING
    elif found["before"]:
        span = time(0), time_of_day(found["before"], near=9)
    elif found["start"]:
        start = time_of_day(found["start"])
        span = start, time_of_day(found["end"], near=start.hour + 6.5)
    else:
        return None
    if span[0] == span[1]:
        raise ValueError
    return span


def pause_end(words: str, now: datetime) -> datetime:
    words = plain(words).lower() or "60"
    if words in ("today", "今天", "今晚"):
        return routine.end_of_day(now)
    if short := re.fullmatch(r"(\d{1,6}(?:\.\d+)?) ?(m|min|h|)", words):
        end = now + timedelta(minutes=round(float(short[1]) * (60 if short[2] == "h" else 1)))
    else:
        phrases = [words[1:]] if words[0] == "到" else [f"{words}后", words]
        if not (named := next(filter(None, (_end_of(p, now) for p in phrases)), None)):
            raise BadInput(
                "没看懂要安静多久。可以写 30分钟、到下午4点、今天，比如 /quiet 30分钟",
                "value",
                en="how long? Write it like 30m or 2h",
            )
        end = named
    if not now < end <= now + LONGEST_PAUSE:
        raise BadInput(
            "安静的时间要在 1 分钟到 30 天之间。",
            "value",
            en="a pause lasts from 1 minute to 30 days",
        )
    return end


def _end_of(phrase: str, now: datetime) -> datetime | None:
    """A day that is named with no hour is included, as it is in a reminder's 到周五为止."""
    at = sayings.named(phrase, now)
    return routine.end_of_day(at) if at and when.names_no_hour(phrase) else at
