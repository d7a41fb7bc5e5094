"""All that care knows, as small records of times and ids. Only a `Request` holds anyone's words."""

from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from random import Random
from typing import Literal

from pydantic import Field

from fatfish.care import routine
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event, Origin, Samples, Usual
from fatfish.core import clock
from fatfish.core.record import Data
from fatfish.core.settings import Settings

NEVER = datetime(1970, 1, 2, tzinfo=UTC)
MOST_GAP_MINUTES = 240
STEPS_TO_MOST_GAP = 5


class OccasionKind(StrEnum):
    """Why she speaks first. When two are due, the earlier one here goes."""

    CHECK_IN = "checkIn"
    DATES = "dates"
    BEFORE_EVENT = "beforeEvent"
    AFTER_EVENT = "afterEvent"
    BEDTIME = "bedtime"
    COMFORT = "comfort"
    LONG_SILENCE = "longSilence"
    MORNING = "morning"
    BEFORE_WORK = "beforeWork"
    LUNCH = "lunch"
    OFF_WORK = "offWork"
    DINNER = "dinner"
    THOUGHT = "thought"
    ON_REQUEST = "onRequest"


class Opener(Data):
    """A time she spoke first. It takes its slot when the gate opens, before she has the words."""

    id: str
    kind: OccasionKind
    at: datetime
    state: Literal["waiting", "sent", "rehearsed", "dropped"] = "waiting"
    dropped_for: Silence | None = None
    origin: Origin | None = None
    expires: datetime = NEVER
    about: str = ""  # the id of the memory behind it
    turn: str = ""
    line: str = ""  # the id of her words, once she has them


class Request(Data):
    """A wish that is kept in words: a name to use, a way to talk, a topic to leave alone."""

    id: str
    kind: Literal["call", "style", "topic"]
    value: str
    line: str


class Person(Data):
    """What care keeps for anyone. In a group each member has their own."""

    name: str = ""  # the nickname, for the console
    requests: list[Request] = []
    settled: dict[str, datetime] = {}  # when a wish about each matter was last made or undone
    noes: dict[str, datetime] = {}  # by turn, the last times that they told her to keep away
    concerns: dict[str, datetime] = {}  # by line, oldest first

    def texts(self, kind: str) -> list[str]:
        return [request.value for request in self.requests if request.kind == kind]


class LifeEvent(Data):
    first: date
    last: date
    said_at: datetime


class Remembered(Data):
    """What the heartbeat last gathered from memory, so that a turn need not ask."""

    routine: dict[Event, time] = {}
    dates: dict[str, date] = {}  # by memory id, those that fall today
    events: dict[str, LifeEvent] = {}  # by memory id, those that are near


class CareState(Person):
    """The owner in private, who is the only person to whom she speaks first."""

    seed: int = 0
    began_at: datetime = NEVER
    heard_at: datetime = NEVER  # the owner's last message
    chatted_at: datetime = NEVER  # that, or her answer to it
    turns_today: int = 0
    days_talked: int = 0

    quiet_until: datetime = NEVER
    busy: tuple[datetime, datetime] = (NEVER, NEVER)
    told: dict[str, datetime] = {}  # when each of 吃过了, 晚安 and the like was last said
    samples: Samples = {}
    low_at: datetime = NEVER
    hurt_at: datetime = NEVER
    hurt_line: str = ""
    cheered_at: datetime = NEVER
    remembered: Remembered = Field(default_factory=Remembered)

    openers: list[Opener] = []  # of the last week
    last_silence: str = ""  # so that the log gets a reason once, not once a minute
    hints: dict[str, datetime] = {}  # when each signal was last hinted at
    hinted: list[datetime] = []  # all hints of the last hour

    held_back: int = 0  # steps down from the allowance in the settings
    stopped: bool = False
    muted: set[OccasionKind] = set()
    hours: list[str] = []  # as `hours.parse` reads them
    pending_at: datetime = NEVER  # of a doubtful signal for less, which waits for a second one
    reacted_at: datetime = NEVER

    def dice(self, *what: object) -> Random:
        """Dice that fall the same way for every worker and every beat that asks about `what`."""
        return Random(repr((self.seed, *map(str, what))))

    def usual(self, event: Event, day: date, settings: Settings, workday: bool) -> Usual:
        extracted = self.remembered.routine
        return routine.usual(event, day, self.samples, extracted, settings.care, workday=workday)

    def quiet_end(self) -> datetime | None:
        return self.quiet_until if self.quiet_until > clock.now() else None

    def waiting(self) -> list[Opener]:
        return [opener for opener in self.openers if opener.state == "waiting"]

    def spoken(self) -> list[Opener]:
        return [opener for opener in self.openers if opener.state != "dropped"]

    def unasked(self) -> list[Opener]:
        """What counts against her limits, which "say something now" does not."""
        return [opener for opener in self.spoken() if opener.kind is not OccasionKind.ON_REQUEST]

    def spoken_today(self, now: datetime, settings: Settings) -> list[Opener]:
        today = now.astimezone(settings.zone).date()
        return [one for one in self.unasked() if one.at.astimezone(settings.zone).date() == today]

    def silent_since(self) -> datetime:
        return max(self.heard_at, self.began_at)

    def days_away(self, now: datetime) -> int:
        return max(0, (now - self.silent_since()).days)

    def most_a_day(self, settings: Settings) -> int:
        most = settings.schedule.max_pokes_per_day
        return min(most, max(1, most - self.held_back))

    def allowance(self, settings: Settings) -> int:
        return 0 if self.stopped else self.most_a_day(settings)

    def gap(self, settings: Settings) -> timedelta:
        least = settings.schedule.poke_min_gap_minutes
        share = min(1, self.held_back / STEPS_TO_MOST_GAP)
        return timedelta(minutes=round(least + max(0, MOST_GAP_MINUTES - least) * share))
