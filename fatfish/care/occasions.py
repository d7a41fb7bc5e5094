"""The occasions of a day, each with the window in which it still makes sense."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import lru_cache

from fatfish.care import concern, rhythm, routine
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event, Origin
from fatfish.care.state import CareState, OccasionKind
from fatfish.core.settings import Settings

WINDOW = timedelta(minutes=45)
BEFORE_WORK = timedelta(minutes=30)
COMFORT_AFTER = timedelta(hours=2)
COMFORT_WINDOW = timedelta(hours=6)
EVE, FORENOON = time(20), time(10)
JUST_TOLD = timedelta(hours=3)
MOST_DAWDLE_MINUTES = 18
DAY = timedelta(days=1)
# By hour: people are easier to reach at lunch and in the evening than mid-morning.
WELCOME = (0.3,) * 8 + (0.6, 0.6, 0.7, 0.8, 1, 0.9, 0.7, 0.9, 0.9, 0.9, 1, 1.1, 1.2, 1.2, 0.9, 0.5)
# Chosen so that the defaults give about one thought on a day with the gate open for 7 hours.
MINUTES_PER_THOUGHT = 180
MOST_THOUGHTS = {"quiet": 1, "normal": 2, "chatty": 4}

EVENTS = {
    OccasionKind.MORNING: Event.WAKE,
    OccasionKind.BEFORE_WORK: Event.WORK,
    OccasionKind.LUNCH: Event.LUNCH,
    OccasionKind.OFF_WORK: Event.OFF_WORK,
    OccasionKind.DINNER: Event.DINNER,
    OccasionKind.BEDTIME: Event.BED,
}


@dataclass(frozen=True)
class Occasion:
    kind: OccasionKind
    day: date
    opens: datetime
    closes: datetime
    due: datetime  # the minute she picked, so that no two days run alike
    origin: Origin | None = None  # of the routine time behind it
    about: str = ""
    moved_by: Silence | None = None  # why it opens later than the routine time

    @property
    def id(self) -> str:
        """The same for every proposal of one occasion on one day."""
        return ":".join(filter(None, (str(self.day), self.kind, self.about)))

    @property
    def gets_her_up(self) -> bool:
        return self.origin in (Origin.SET, Origin.SAID) or self.kind is OccasionKind.CHECK_IN


def switched_on(kind: OccasionKind, state: CareState, settings: Settings) -> bool:
    return kind not in state.muted and getattr(settings.care.occasions, kind.name.lower(), True)


def closed_hours(occasion: Occasion, settings: Settings) -> dict[Silence, tuple[time, time]]:
    hours = {}
    if not occasion.gets_her_up:
        hours[Silence.ASLEEP] = settings.schedule.sleep_start, settings.schedule.sleep_end
    crosses_night = occasion.kind in (OccasionKind.BEDTIME, OccasionKind.CHECK_IN)
    if settings.care.silence and not crosses_night:
        hours[Silence.NIGHT] = settings.care.silence
    return hours


def closed_at(occasion: Occasion, at: time, settings: Settings) -> Silence | None:
    hours = closed_hours(occasion, settings)
    return next((reason for reason, span in hours.items() if rhythm.between(at, *span)), None)


def impossible(occasion: Occasion, settings: Settings) -> Silence | None:
    if usable_minutes(occasion, settings):
        return None
    return closed_at(occasion, occasion.opens.time(), settings)


@lru_cache(maxsize=256)
def _minutes_outside(opens: time, *spans: tuple[time, time]) -> tuple[int, ...]:
    start = rhythm.minutes(opens)
    window = [time(*divmod((start + n) % 1440, 60)) for n in range(WINDOW.seconds // 60)]
    return tuple(n for n, at in enumerate(window) if not any(rhythm.between(at, *s) for s in spans))


def usable_minutes(occasion: Occasion, settings: Settings) -> tuple[int, ...]:
    """Which minutes of its window neither her sleep nor night silence rules out."""
    return _minutes_outside(occasion.opens.time(), *closed_hours(occasion, settings).values())


def _occasion(
    kind: OccasionKind,
    day: date,
    opens: datetime,
    state: CareState,
    settings: Settings,
    origin: Origin | None = None,
) -> Occasion:
    occasion = Occasion(kind, day, opens, opens + WINDOW, opens, origin)
    usable = usable_minutes(occasion, settings)
    if origin is Origin.SET or not usable:  # a time set by hand is kept to the minute
        return occasion
    early = usable[: min(MOST_DAWDLE_MINUTES, len(usable) // 2) + 1]
    return replace(occasion, due=opens + timedelta(minutes=state.dice(day, kind).choice(early)))


def _usual_moment(
    event: Event, day: date, state: CareState, settings: Settings
) -> tuple[datetime, Origin]:
    usual = state.usual(event, day, settings, routine.is_workday(day, settings.care))
    return routine.moment(event, usual.at, day, settings.zone), usual.origin


def of_routine(day: date, state: CareState, settings: Settings) -> Iterator[Occasion]:
    workday = routine.is_workday(day, settings.care)
    for kind, event in EVENTS.items():
        if not workday and kind in (OccasionKind.BEFORE_WORK, OccasionKind.OFF_WORK):
            continue
        opens, origin = _usual_moment(event, day, state, settings)
        if kind is OccasionKind.BEFORE_WORK:
            opens -= BEFORE_WORK
        occasion = _occasion(kind, day, opens, state, settings, origin)
        schedule, night = settings.schedule, settings.care.silence
        if (
            kind is OccasionKind.MORNING
            and night
            and impossible(occasion, settings) is Silence.NIGHT
        ):
            night_ends = datetime.combine(day, night[1], settings.zone)
            if night_ends > opens:
                later = _occasion(kind, day, night_ends, state, settings, origin)
                occasion = replace(later, moved_by=Silence.NIGHT)
        yield occasion
        if kind is OccasionKind.MORNING and schedule.wake_greeting:
            she_wakes = datetime.combine(day, schedule.sleep_end, settings.zone)
            if she_wakes > opens and schedule.sleep_start != schedule.sleep_end:
                on_waking = _occasion(kind, day, she_wakes, state, settings)
                yield replace(on_waking, moved_by=Silence.ASLEEP)


def owner_sleeps(at: datetime, state: CareState, settings: Settings) -> bool:
    """By their routine, unless they have been heard from since. A default time proves nothing."""
    today = at.astimezone(settings.zone).date()
    for evening in (today - DAY, today):
        bed, bed_origin = _usual_moment(Event.BED, evening, state, settings)
        wake, wake_origin = _usual_moment(Event.WAKE, evening + DAY, state, settings)
        if wake_origin is Origin.DEFAULT:  # nobody gets up earlier on a rest day
            usual = state.usual(Event.WAKE, today, settings, workday=True)
            wake, wake_origin = datetime.combine(wake.date(), usual.at, settings.zone), usual.origin
        dawn = datetime.combine(evening + DAY, routine.DAWN, settings.zone)
        start = dawn if bed_origin is Origin.DEFAULT else bed
        end = dawn if wake_origin is Origin.DEFAULT else wake
        if start <= at < end and not max(start, dawn) <= state.heard_at <= at:
            return True
    return False


def _when_both_are_up(start: datetime, state: CareState, settings: Settings) -> datetime:
    at = start.astimezone(settings.zone)
    for _ in range(24 * 6):
        if not (
            rhythm.asleep(at.time(), settings.schedule)
            or rhythm.night_silence(at.time(), settings.care)
            or owner_sleeps(at, state, settings)
        ):
            break
        at += timedelta(minutes=10)
    return at


def check_in(state: CareState, settings: Settings) -> Occasion | None:
    """Once the talk has rested and the owner is up, and in any case within 12 hours."""
    if not (began := concern.check_in_from(state)):
        return None
    began = began.astimezone(settings.zone)
    latest = began + concern.CHECK_IN_WITHIN - timedelta(hours=1)
    rested = max(began, state.heard_at) + COMFORT_AFTER
    opens = min(_when_both_are_up(rested, state, settings), latest)
    closes = began + 2 * DAY  # after an outage, late is better than never
    return Occasion(
        OccasionKind.CHECK_IN, began.date(), opens, closes, opens, about=f"{began:%H%M}"
    )


def _of_life(state: CareState, settings: Settings) -> Iterator[Occasion]:
    """A word on the eve of an event, and a question the day after: its hour is not known."""

    def at(day: date, hour: time) -> datetime:
        return datetime.combine(day, hour, settings.zone)

    for memory_id, event in state.remembered.events.items():
        before = at(event.first - DAY, EVE), at(event.first, FORENOON)
        after = at(event.last + DAY, FORENOON), at(event.last + 2 * DAY, EVE)
        windows = {}
        if event.said_at < at(event.first, time.min):  # told on the day, it may be over already
            windows[OccasionKind.BEFORE_EVENT] = before
        if event.said_at < at(event.last, EVE):  # or she was told of it afterwards
            windows[OccasionKind.AFTER_EVENT] = after
        for kind, (start, closes) in windows.items():
            opens = _when_both_are_up(max(start, event.said_at + JUST_TOLD), state, settings)
            if opens < closes:
                occasion = _occasion(kind, start.date(), opens, state, settings)
                yield replace(occasion, closes=closes, about=memory_id)


def _of_events(now: datetime, state: CareState, settings: Settings) -> Iterator[Occasion]:
    for memory_id, day in state.remembered.dates.items():
        midnight = datetime.combine(day, time.min, settings.zone)
        opens = _when_both_are_up(midnight + timedelta(hours=5), state, settings)
        # A birthday wish is as good at night as in the morning, so it has the whole day.
        yield Occasion(OccasionKind.DATES, day, opens, midnight + DAY, opens, about=memory_id)

    if worried := check_in(state, settings):
        yield worried
    if state.hurt_at > state.cheered_at and now - state.hurt_at < DAY:
        opens = _when_both_are_up(state.hurt_at + COMFORT_AFTER, state, settings)
        comfort = _occasion(OccasionKind.COMFORT, opens.date(), opens, state, settings)
        yield replace(comfort, closes=opens + COMFORT_WINDOW)

    starts = []
    if state.days_away(now):
        a_day_on = (state.silent_since() + DAY).astimezone(settings.zone)
        starts.append(a_day_on)
        if (today := now.astimezone(settings.zone).date()) > a_day_on.date():
            some_hour = time(state.dice(today, "hour").randrange(11, 21))
            starts.append(datetime.combine(today, some_hour, settings.zone))
    for start in starts:
        opens = _when_both_are_up(start, state, settings)
        yield _occasion(OccasionKind.LONG_SILENCE, opens.date(), opens, state, settings)


def around(now: datetime, state: CareState, settings: Settings) -> list[Occasion]:
    """Today's occasions, those still open from before, and near events', in order of time."""
    today = now.astimezone(settings.zone).date()
    midnight = datetime.combine(today, time.min, settings.zone)
    occasions = (
        *of_routine(today - DAY, state, settings),
        *of_routine(today, state, settings),
        *_of_life(state, settings),
        *_of_events(now, state, settings),
    )
    return sorted((o for o in occasions if o.closes > midnight), key=lambda o: o.due)


def passing_thought(local: datetime) -> Occasion:
    minute = local.replace(second=0, microsecond=0)
    closes = minute + WINDOW
    return Occasion(
        OccasionKind.THOUGHT, minute.date(), minute, closes, minute, about=f"{minute:%H%M}"
    )


def chance_of_a_thought(at: time, mood: float, days_talked: int, settings: Settings) -> float:
    """In any one minute that the gate is open."""
    energy = rhythm.energy(at, settings.schedule) / 100
    spirits = 0.65 + mood / 200
    familiarity = 0.85 + 0.3 * min(days_talked, 30) / 30
    urge = settings.schedule.poke_chance * energy * WELCOME[at.hour] * spirits * familiarity
    return urge * MOST_THOUGHTS[settings.schedule.proactive_frequency] / MINUTES_PER_THOUGHT
