"""The owner's routine: six times of day, set by hand, learned from what was said, or assumed."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo
from enum import StrEnum
from statistics import median

from fatfish.care.rhythm import between, minutes, minutes_from
from fatfish.core.settings.care import Care
from fatfish.language import when

MOST_SAMPLES = 30
SAMPLE_LIFE = timedelta(days=90)
DAWN = time(4)  # until then it is still the evening before


class Event(StrEnum):
    WAKE = "wake"
    WORK = "work"
    LUNCH = "lunch"
    OFF_WORK = "offWork"
    DINNER = "dinner"
    BED = "bed"


class Origin(StrEnum):
    DEFAULT = "default"
    SET = "set"
    SAID = "said"
    EXTRACTED = "extracted"


DEFAULTS = {
    Event.WAKE: time(7, 30),
    Event.WORK: time(9),
    Event.LUNCH: time(12),
    Event.OFF_WORK: time(18),
    Event.DINNER: time(19),
    Event.BED: time(23, 30),
}
BELIEVED = {
    Event.WAKE: (DAWN, time(11)),
    Event.WORK: (time(5), time(12)),
    Event.LUNCH: (time(10, 30), time(14, 30)),
    Event.OFF_WORK: (time(15), DAWN),
    Event.DINNER: (time(16, 30), time(22)),
    Event.BED: (time(21), DAWN),
}

# For an event and a kind of day, the time it was said on each day.
Samples = dict[str, dict[date, time]]


@dataclass(frozen=True)
class Usual:
    at: time
    origin: Origin
    times_said: int = 0


def is_workday(day: date, care: Care) -> bool:
    return day.isoweekday() in care.workdays if care.workdays else when.is_workday(day)


def believable(event: Event, at: time) -> bool:
    start, end = BELIEVED[event]
    return minutes_from(start, at) <= minutes_from(start, end)


def _past_midnight(event: Event, at: time) -> bool:
    if event is Event.BED:
        return between(at, time(0), time(12))
    return event in (Event.OFF_WORK, Event.DINNER) and minutes(at) <= minutes(DAWN)


def moment(event: Event, at: time, day: date, zone: tzinfo) -> datetime:
    """When `day`'s event falls: a bedtime of 00:30 is on the next date."""
    return datetime.combine(day + timedelta(days=_past_midnight(event, at)), at, zone)


def end_of_day(now: datetime) -> datetime:
    """Dawn, so that "not today" also covers a bedtime after midnight."""
    return datetime.combine(now.date() + timedelta(days=now.time() >= DAWN), DAWN, now.tzinfo)


def _series(event: Event, workday: bool) -> str:
    return f"{event}:{'work' if workday else 'rest'}"


def learn(samples: Samples, event: Event, said: datetime, care: Care) -> None:
    """Keep one sample a day, so that saying it three times does not outvote other days."""
    at = time(said.hour, said.minute)
    day = said.date() - timedelta(days=_past_midnight(event, at))
    name = _series(event, is_workday(day, care))
    days = samples.get(name, {})
    if day not in days or event in (Event.OFF_WORK, Event.BED):  # for these the last word holds
        samples[name] = dict(sorted({**days, day: at}.items())[-MOST_SAMPLES:])


def usual(
    event: Event,
    today: date,
    samples: Samples,
    extracted: Mapping[Event, time],
    care: Care,
    *,
    workday: bool,
) -> Usual:
    field = event.name.lower()
    on_rest_days = None if workday else getattr(care.rest_routine, field, None)
    if by_hand := on_rest_days or getattr(care.routine, field):
        return Usual(by_hand, Origin.SET)
    if care.learn_schedule:
        start = BELIEVED[event][0]  # counting from here makes 23:50 and 00:10 neighbours
        days = samples.get(_series(event, workday), {})
        said = [minutes_from(start, at) for day, at in days.items() if today - day <= SAMPLE_LIFE]
        if said:
            middle = (minutes(start) + int(median(said) / 5 + 0.5) * 5) % 1440
            return Usual(time(*divmod(middle, 60)), Origin.SAID, len(said))
        if workday and event in extracted:
            return Usual(extracted[event], Origin.EXTRACTED)
    return Usual(DEFAULTS[event], Origin.DEFAULT)
