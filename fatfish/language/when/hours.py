"""Which time of day is meant, as seconds from the day's midnight. Night runs past 24 hours."""

import re
from typing import NamedTuple

from fatfish.language.when.phrase import DAY, HOUR, Period, Phrase, Reason, Unclear

BARE_DAY_HOUR = 9


class _Hours(NamedTuple):
    default: int | None
    span: range  # the hours that can be said with this word


PERIODS: dict[Period, _Hours] = {
    "small_hours": _Hours(None, range(8)),
    "early": _Hours(8, range(12)),
    "morning": _Hours(9, range(1, 13)),
    "noon": _Hours(12, range(10, 16)),
    "afternoon": _Hours(15, range(12, 22)),
    "dusk": _Hours(18, range(16, 22)),
    "evening": _Hours(20, range(17, 29)),
    "night": _Hours(24, range(20, 31)),
}

_MORNING_DEED = re.compile(r"起床|叫醒|早[饭餐读]|晨[跑练]|日出|闹钟|[叫喊]我(?:起|\W*$)|wake")
_MIDNIGHT_DEED = re.compile("睡|夜|跨年")
_EVENING_DEED = re.compile(
    r"(?<!午)睡觉|去睡|早点睡|晚[饭餐安]|晚自习|下班|放学|夜[宵跑]|跨年|春晚|[安夕年诞圣]夜|dinner"
    r"|\bbed"
)


def times_of_day(phrase: Phrase, sentence: str, *, day_named: bool) -> list[int]:
    """The readings to try on a day, best first. `sentence` may hint at the half of the day."""
    period, clock = phrase.get("period"), phrase.get("clock")
    if clock is None:
        default = PERIODS[period].default if period else BARE_DAY_HOUR
        if default is None or (period == "night" and "深夜" in sentence):
            raise Unclear(Reason.NO_HOUR)
        return [default * HOUR]
    if period:
        hours = [_hour_within(period, clock.hour)]
    elif clock.exact:
        hours = [clock.hour]
    elif day_named:
        hours = _likely_hours(clock.hour, sentence, today=phrase.get("day_offset") == 0)
    else:
        hours = [clock.hour, clock.hour + 12]
    return [hour * HOUR + clock.seconds for hour in hours]


def readings(phrase: Phrase) -> list[int]:
    """With nothing to tell the half of the day, 八点 has two."""
    return times_of_day(phrase, "", day_named=False)


def time_after(start: int, phrase: Phrase) -> int:
    """Where a stretch of hours ends, which may be past midnight."""
    return next((one for one in readings(phrase) if one > start), readings(phrase)[0] + DAY)


def _hour_within(period: Period, hour: int) -> int:
    for reading in (12, 24, 0) if hour % 12 == 0 else (hour, hour + 12, hour + 24):
        if reading in PERIODS[period].span:
            return reading
    raise Unclear(Reason.IMPOSSIBLE)


def _likely_hours(hour: int, sentence: str, *, today: bool) -> list[int]:
    """明天3点 is in the afternoon and 明天8点 in the morning, unless the deed says otherwise."""
    if hour >= 3 and _MORNING_DEED.search(sentence) and not today:
        return [hour]
    if hour < 6 or (
        _EVENING_DEED.search(sentence) and (hour < 12 or _MIDNIGHT_DEED.search(sentence))
    ):
        return [hour + 12]
    if today:
        return [hour, hour + 12]
    if hour == 6:
        raise Unclear(Reason.HALF_OF_DAY)
    return [hour]
