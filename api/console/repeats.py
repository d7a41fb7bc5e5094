"""How a reminder repeats, in English. `Repeat.spoken` is the Chinese, which she says herself."""

from calendar import day_abbr, month_abbr
from datetime import date

from fatfish.language.when import Days, Repeat

_SIZES = (3600, "hour"), (60, "minute"), (1, "second")


def in_english(repeat: Repeat) -> str:
    """`every week on Mon, Wed`, `every day at 09:00, 21:00, except Sat`"""
    units = _SIZES if repeat.unit == "second" else [(1, repeat.unit)]
    count, unit = next((repeat.step // size, u) for size, u in units if repeat.step % size == 0)
    words = f"every {unit}" if count == 1 else f"every {count} {unit}s"
    if days := _days(repeat.days):
        words = days if words == "every day" and days.startswith("each") else f"{words} on {days}"
    if len(times := [f"{at // 3600 % 24:02}:{at // 60 % 60:02}" for at in repeat.times]) > 4:
        words += f", {len(times)} times from {times[0]} to {times[-1]}"
    elif len(times) > 1:
        words += f" at {', '.join(times)}"
    if skipped := [*map(_days, repeat.skips), *map(_date, repeat.days_off)]:
        words += f", except {', '.join(skipped)}"
    if repeat.ends:
        return f"{words}, until {repeat.ends:%H:%M}"
    return f"{words}, until {_date(repeat.last_day)}" if repeat.last_day else words


def _date(day: date) -> str:
    return f"{day.day} {month_abbr[day.month]}"


def _days(days: Days) -> str:
    weekdays = ", ".join(day_abbr[number] for number in days.weekdays)
    kind = {True: "work day", False: "day off", None: ""}[days.working]
    month = days.month and (f"month {days.month}" if days.lunar else month_abbr[days.month])
    parts = [
        f"the {_nth(days.nth)}" if days.nth else "each" if kind else "",
        weekdays,
        kind,
        f"the {', '.join(map(_nth, days.monthdays))} day" if days.monthdays else "",
        f"of {month}" if month else "",
        "(lunar)" if days.lunar else "",
        days.term,
    ]
    return " ".join(filter(None, parts))


def _nth(number: int) -> str:
    if number < 0:
        return "last" if number == -1 else f"{_nth(-number)} last"
    ending = "th" if 11 <= number <= 13 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
