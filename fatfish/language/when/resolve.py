"""Turns one phrase into the next moment it names, or raises `Unclear`."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import cast
from zoneinfo import ZoneInfo

from fatfish.language.when.days import DAY_TURNS_AT, HORIZON, LATEST, Days, names_one_day, window
from fatfish.language.when.hours import PERIODS, readings, time_after, times_of_day
from fatfish.language.when.phrase import (
    DAY,
    DAY_SLOTS,
    HOUR,
    HOUR_SLOTS,
    MINUTE,
    NAMES_A_DAY,
    OFFSETS,
    Clock,
    Length,
    Phrase,
    Reason,
    Unclear,
    Unit,
    has,
    only,
    repeats,
    without,
)
from fatfish.language.when.repeat import Repeat, at_time

_DATE_SLOTS = frozenset({"month", "monthdays", "nth", "term", "lunar", "leap"})


def resolve(
    phrase: Phrase, sentence: str, now: datetime, also: Sequence[Phrase] = ()
) -> tuple[datetime, Repeat | None]:
    """`now` is local. `also` holds the further times of 每天8点和20点."""
    if "doubt" in phrase:
        raise Unclear(phrase["doubt"])
    if "loose" in phrase and not has(phrase, {"clock", "ahead"}):
        raise Unclear(Reason.VAGUE)
    if "that_day" in phrase and not has(phrase, DAY_SLOTS):
        raise Unclear(Reason.NO_DAY)
    if "zone" in phrase:
        now = now.astimezone(ZoneInfo(phrase["zone"]))
    if "service" in phrase and not repeats(phrase):
        is_open = "onward" in phrase or len(phrase.get("weekdays", ())) > 1
        is_one_day = has(phrase, NAMES_A_DAY | {"day_offset"}) and not is_open
        phrase = phrase | (Phrase(lasting_days=1) if is_one_day else Phrase(every=(1, "day")))
    if repeats(phrase):
        repeat = _repeat(phrase, also, sentence, now)
        return repeat.start, repeat
    if also or len(phrase.get("monthdays", ())) > 1:
        raise Unclear(Reason.TWO_SCHEDULES)
    at = moved(_once(phrase, sentence, now), phrase.get("shift", Length()), _zone(now))
    if at <= now:
        raise Unclear(Reason.PAST)
    return at, None


def day_of(phrase: Phrase, now: datetime) -> date:
    """The next day that the phrase names, today included."""
    day = only(phrase, DAY_SLOTS) | {"clock": Clock(23, HOUR - 1, exact=True)}
    return resolve(day, "", now)[0].astimezone(now.tzinfo).date()


def _zone(now: datetime) -> tzinfo:
    return cast(tzinfo, now.tzinfo)


def moved(at: datetime, by: Length, zone: tzinfo) -> datetime:
    try:
        local = at.astimezone(zone)
        moved = datetime.combine(by.date_from(local.date()), local.timetz())
        moved = moved.astimezone(UTC) + timedelta(seconds=by.seconds)
    except (OverflowError, ValueError):
        raise Unclear(Reason.IMPOSSIBLE) from None
    if moved.date() > LATEST:
        raise Unclear(Reason.IMPOSSIBLE)
    return moved


def _once(phrase: Phrase, sentence: str, now: datetime) -> datetime:
    if "instant" in phrase:
        return phrase["instant"]
    ahead = phrase.get("ahead")
    if ahead is not None and (ahead.seconds or not any(ahead)):
        if "clock" in phrase or phrase.get("day_offset") or has(phrase, NAMES_A_DAY):
            raise Unclear(Reason.SEVERAL)
        return moved(now, ahead, _zone(now))
    if not has(phrase, DAY_SLOTS | {"period", "clock"}):
        raise Unclear(Reason.VAGUE)
    if "same_time" in phrase and "clock" not in phrase:
        times = [now.hour * HOUR + now.minute * MINUTE]
        if "week_offset" in phrase and "weekdays" not in phrase:
            phrase = phrase | {"weekdays": (now.weekday(),)}
    else:
        times = times_of_day(phrase, sentence, day_named=has(phrase, DAY_SLOTS))
    if not names_one_day(phrase):
        raise Unclear(Reason.NO_DAY)
    return _next(phrase, times, now)


def _next(phrase: Phrase, times: list[int], now: datetime) -> datetime:
    today = now.date()
    # The search starts yesterday, whose night may not be over.
    first, last = window(phrase, now) or (today - timedelta(1), today + HORIZON)
    if phrase.get("day_offset") == 0 and now.hour < DAY_TURNS_AT and "clock" in phrase:
        first -= timedelta(1)
    if "onward" in phrase:
        first, last = last, last + HORIZON
    reason = Reason.IMPOSSIBLE
    for day in Days.of(phrase).between(first, last):
        reason = Reason.PAST
        for seconds in times:
            if (at := at_time(day, seconds, _zone(now))) > now:
                return at
        if day == today and _means_today(phrase, now):
            raise Unclear(Reason.PAST if "clock" in phrase else Reason.NO_HOUR)
    raise Unclear(reason)


def _means_today(phrase: Phrase, now: datetime) -> bool:
    """Whether, with today's time gone, moving on to the next such day would be a guess."""
    if has(phrase, DAY_SLOTS):
        turning = phrase.get("day_offset") == 1
        return not turning and has(phrase, {"day_offset", "monthdays", "term", "nth"})
    if "clock" in phrase:
        return False
    default = PERIODS[phrase["period"]].default or 0
    return now.hour < default + (2 if phrase["period"] == "noon" else 4)


def _repeat(phrase: Phrase, also: Sequence[Phrase], sentence: str, now: datetime) -> Repeat:
    step, unit = phrase.get("every", (1, "day"))
    if step < (MINUTE if unit == "second" else 1):
        raise Unclear(Reason.TOO_OFTEN)
    if unit == "month" and "month" in phrase:
        unit = "year"
    first, last, phrase = _bounds(phrase, unit, now)
    if unit == "second":
        if has(phrase, NAMES_A_DAY):
            raise Unclear(Reason.NO_SPAN)
        if has(phrase, HOUR_SLOTS) or (first and first > now.date()):
            start = _once(phrase, sentence, now)
        else:
            start = moved(now, Length(seconds=step), UTC)
        return Repeat(step=step, unit=unit, start=start, last_day=last)

    if unit != "day" and not has(phrase, NAMES_A_DAY):
        if step == 1 and first is None:
            raise Unclear(Reason.NO_DAY)
        first = first or _step_length(step, unit).date_from(now.date())
        phrase, last = phrase | _like(first, unit), None
    elif unit == "year" and not has(phrase, {"month", "term"}):
        raise Unclear(Reason.NO_DAY)
    elif step > 1 and first is None and not has(phrase, HOUR_SLOTS | NAMES_A_DAY):
        first = now.date() + timedelta(step)

    days, times = Days.of(phrase, clamp=True), _times(phrase, also, sentence)
    after = now if first is None else max(now, at_time(first, times[0] - 1, _zone(now)))
    # The first occurrence ignores the step: 每两周周一 begins on the next Monday.
    each = Repeat(step=1, unit=unit, start=after, days=days, times=times, last_day=last)
    if (begins := each.next_after(after, _zone(now))) is None:
        raise Unclear(Reason.PAST if last else Reason.IMPOSSIBLE)
    if "lasting_days" in phrase:
        last = begins.astimezone(_zone(now)).date() + timedelta(phrase["lasting_days"] - 1)
    return each.but(step=step, start=begins, last_day=last)


def _bounds(phrase: Phrase, unit: Unit, now: datetime) -> tuple[date | None, date | None, Phrase]:
    """A repeat's first and last day, and the phrase without the words that only said those."""
    short = unit in ("second", "day")
    is_onward = "onward" in phrase
    if (short or (unit == "week" and is_onward)) and has(
        phrase, _DATE_SLOTS | ({"weekdays"} if short and is_onward else set())
    ):
        begins = without(only(phrase, DAY_SLOTS), {"working" if short else "weekdays"})
        if not names_one_day(begins):
            raise Unclear(Reason.NO_DAY)
        day = _next(begins, [DAY - 1], now).astimezone(_zone(now)).date()
        return day, None, phrase if unit == "second" else without(phrase, frozenset(begins))
    if (days := window(phrase, now)) is None:
        return None, None, phrase
    open_ended = is_onward or (unit != "second" and not has(phrase, OFFSETS - {"day_offset"}))
    return days[0], None if open_ended else days[1], phrase


def _step_length(step: int, unit: Unit) -> Length:
    return Length(days=7 * step) if unit == "week" else Length(step * (12 if unit == "year" else 1))


def _like(day: date, unit: Unit) -> Phrase:
    """The same day of each week, month or year."""
    if unit == "week":
        return {"weekdays": (day.weekday(),)}
    monthly: Phrase = {"monthdays": (day.day,)}
    return monthly | {"month": day.month} if unit == "year" else monthly


def _times(phrase: Phrase, also: Sequence[Phrase], sentence: str) -> tuple[int, ...]:
    shift = phrase.get("shift", Length())
    if shift.months:
        raise Unclear(Reason.VAGUE)
    times = [times_of_day(only(phrase, HOUR_SLOTS), sentence, day_named=True)[0]]
    if "service" in phrase:
        pace, closing = phrase["service"]
        if pace < MINUTE:
            raise Unclear(Reason.TOO_OFTEN)
        times = list(range(times[0], time_after(times[0], closing) + 1, pace))
    for other in also:
        # In a list the day moves on: 每天9点和6点 ends in the evening.
        later = readings(other)
        times.append(next((one for one in later if one > times[-1]), later[0]))
    return tuple(sorted({seconds + shift.days * DAY + shift.seconds for seconds in times}))
