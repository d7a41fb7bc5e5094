"""The stretch of days that a phrase's 明天, 下周, 上个月 or 2027年 confines it to."""

from datetime import date, datetime, timedelta

from fatfish.language.when.days import EARLIEST, LATEST
from fatfish.language.when.phrase import NAMES_A_DAY, Length, Phrase, Reason, Unclear, has

# Before this hour people have not slept yet, and their 明天 is the coming daytime.
DAY_TURNS_AT = 4


def window(phrase: Phrase, now: datetime) -> tuple[date, date] | None:
    """The first and last day, or None when any day will do. `now` is local."""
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
    wide = frozenset({"week_offset", "month_offset", "year_offset", "year", "month", "lunar"})
    return has(phrase, NAMES_A_DAY | {"day_offset", "ahead"}) or not has(phrase, wide)
