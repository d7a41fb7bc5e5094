"""Sets of days on the solar, lunar and working calendars. The calendars load on first use."""

from calendar import monthrange
from collections.abc import Iterator
from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, Self

from fatfish.language.when.phrase import NAMES_A_DAY, Length, Phrase, Reason, Unclear, has, only

# The years that the lunar and solar-term tables cover.
EARLIEST, LATEST = date(1901, 1, 1), date(2099, 12, 31)
# The longest wait for a 29 February.
HORIZON = timedelta(days=8 * 366)
# Before this hour people have not slept yet, and their 明天 is the coming daytime.
DAY_TURNS_AT = 4


def is_workday(day: date) -> bool:
    """By China's official calendar with its make-up days; see `has_calendar`."""
    return (day.weekday() < 5) != (day in _swapped_days(day.year))


def has_calendar(year: int) -> bool:
    """Whether the year's make-up days are known. If not, only the holidays set by law are."""
    return any(day.weekday() >= 5 for day in _swapped_days(year))


@lru_cache(maxsize=16)
def _swapped_days(year: int) -> frozenset[date]:
    """The weekdays that are off, and the weekend days that are worked."""
    import holidays

    calendar = holidays.country_holidays("CN", years=year)
    worked = {day for day in calendar.weekend_workdays if day.year == year}
    if not worked:  # days in lieu would be a guess, and a wrong one silences an alarm for work
        calendar = holidays.country_holidays("CN", years=year, observed=False)
    return frozenset(worked | {day for day in calendar if day.weekday() < 5})


class _Place(NamedTuple):
    """Where a day lies in its month."""

    month: int
    day: int
    month_length: int
    leap: bool = False


@dataclass(frozen=True)
class Days:
    """The days that meet every condition given. With none, every day."""

    month: int | None = None
    monthdays: tuple[int, ...] = ()  # -1 is the last
    weekdays: tuple[int, ...] = ()  # Monday is 0
    working: bool | None = None
    nth: int | None = None  # among the month's matching weekdays or work days; -1 is the last
    lunar: bool = False
    leap: bool = False
    term: str = ""  # a solar term, such as 清明
    clamp: bool = False  # a short month's last day stands in for the days it lacks

    @classmethod
    def of(cls, phrase: Phrase, *, clamp: bool = False) -> Self:
        slots: dict[str, Any] = dict(only(phrase, frozenset(f.name for f in fields(cls))))
        # 腊月三十 is said of a month of 29 days too.
        return cls(**slots, clamp=clamp or phrase.get("lunar", False))

    def __contains__(self, day: date) -> bool:
        return (
            self._fits_week(day)
            and self._fits_month(day)
            and (not self.term or _solar_terms(day.year)[self.term] == day)
            and (self.nth is None or self._is_nth(day, self.nth))
        )

    def between(self, start: date, end: date) -> Iterator[date]:
        """From `start` to `end` inclusive, backwards if `end` is the earlier."""
        step = 1 if start <= end else -1
        for ordinal in range(start.toordinal(), end.toordinal() + step, step):
            day = date.fromordinal(ordinal)
            if EARLIEST <= day <= LATEST and day in self:
                yield day

    def _fits_week(self, day: date) -> bool:
        if self.weekdays and day.weekday() not in self.weekdays:
            return False
        return self.working is None or is_workday(day) == self.working

    def _fits_month(self, day: date) -> bool:
        if self.month is None and not self.monthdays:
            return True
        if self.lunar:
            place = _lunar_year(day.year)[day]
        else:
            place = _Place(day.month, day.day, monthrange(day.year, day.month)[1])
        if self.month is not None and (place.month, place.leap) != (self.month, self.leap):
            return False
        last = place.month_length
        return not self.monthdays or any(
            place.day == (last + 1 + n if n < 0 else min(n, last) if self.clamp else n)
            for n in self.monthdays
        )

    def _is_nth(self, day: date, nth: int) -> bool:
        month = (day.replace(day=n + 1) for n in range(monthrange(day.year, day.month)[1]))
        alike = [other for other in month if self._fits_week(other)]
        return nth in (alike.index(day) + 1, alike.index(day) - len(alike))


def window(phrase: Phrase, now: datetime) -> tuple[date, date] | None:
    """The first and last day that 明天, 下周 or 2027年 allows, or None for any. `now` is local."""
    ahead = phrase.get("ahead", Length())
    months = ahead.months + phrase.get("month_offset", 0) + 12 * phrase.get("year_offset", 0)
    days = ahead.days + phrase.get("day_offset", 0) + 7 * phrase.get("week_offset", 0)
    if "year" in phrase and "day_offset" not in phrase:
        months = 12 * (phrase["year"] - now.year)
    if not EARLIEST.year < now.year + months / 12 + days / 365 < LATEST.year:
        raise Unclear(Reason.IMPOSSIBLE)
    day = Length(months, days).date_from(now.date())

    if "day_offset" in phrase or ("ahead" in phrase and not has(phrase, NAMES_A_DAY)):
        still_up = now.hour < DAY_TURNS_AT and phrase.get("day_offset") == days == 1
        return day - timedelta(still_up), day
    if "week_offset" in phrase or ahead.days or (ahead.months and "weekdays" in phrase):
        monday = day - timedelta(day.weekday())
        return monday, monday + timedelta(6)
    if "month_offset" in phrase or ahead.months % 12:
        first = day.replace(day=1)
        return first, Length(months=1, days=-1).date_from(first)
    if "year_offset" in phrase or "year" in phrase or ahead.months:
        # The lunar year's last months reach into the next solar year.
        late = phrase.get("lunar") and phrase.get("month", 0) >= 11
        return date(day.year, 1, 1), date(day.year + 1, 2, 20) if late else date(day.year, 12, 31)
    return None


def names_one_day(phrase: Phrase) -> bool:
    """False for 下周 or 三月, which leave the day open."""
    wide = {"week_offset", "month_offset", "year_offset", "year", "month", "lunar"}
    return has(phrase, NAMES_A_DAY | {"day_offset", "ahead"}) or not has(phrase, wide)


@lru_cache(maxsize=3)
def _lunar_year(year: int) -> dict[date, _Place]:
    """The lunar place of each day of a solar year, converted a month at a time."""
    from lunardate import LunarDate

    places = {}
    new_year = date(year, 1, 1)
    first = new_year - timedelta(LunarDate.from_solar_date(year, 1, 1).day - 1)
    while first.year <= year:
        lunar = LunarDate.from_solar_date(first.year, first.month, first.day)
        probe = first + timedelta(29)
        size = 30 if LunarDate.from_solar_date(probe.year, probe.month, probe.day).day == 30 else 29
        for n in range(size):
            places[first + timedelta(n)] = _Place(lunar.month, n + 1, size, lunar.is_leap_month)
        first += timedelta(size)
    return places


@lru_cache(maxsize=3)
def _solar_terms(year: int) -> dict[str, date]:
    import chinese_calendar

    terms = chinese_calendar.get_solar_terms(date(year, 1, 1), date(year, 12, 31))
    return {name: day for day, name in terms}
