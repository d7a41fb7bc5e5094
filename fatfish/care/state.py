"""All that care knows, as one small record of times, ids and our own words: nobody's text."""

from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum
from random import Random
from typing import Literal

from pydantic import Field

from fatfish.care import routine
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event, Origin, Samples, Usual
from fatfish.core.record import Data
from fatfish.core.settings import Settings

NEVER = datetime(1970, 1, 2, tzinfo=UTC)
MOST_GAP_MINUTES = 240
STEPS_TO_MOST_GAP = 5


class OccasionKind(StrEnum):
    """Why she speaks first. When two are due, the earlier one here goes."""

    DATES = "dates"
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
    about: str = ""  # the id of the memory or follow-up behind it
    turn: str = ""
    line: str = ""  # the id of her words, once she has them


class Undo(Data):
    """The allowance before the last reaction was read, in case the deep read disagrees."""

    message_id: str
    held_back: int
    pending_at: datetime


class Remembered(Data):
    """What the heartbeat last gathered from memory, so that a turn need not ask."""

    low_at: datetime = NEVER
    hurt_at: datetime = NEVER
    pressing: str = ""
    likes_care: bool = False
    routine: dict[Event, time] = {}
    dates: dict[str, date] = {}  # by memory id, those that fall today


class CareState(Data):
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
    cheered_at: datetime = NEVER
    remembered: Remembered = Field(default_factory=Remembered)

    openers: list[Opener] = []  # of the last week
    last_silence: str = ""  # so that the log gets a reason once, not once a minute
    hints: dict[str, datetime] = {}  # when each signal was last hinted at
    hinted: list[datetime] = []  # all hints of the last hour

    held_back: int = 0  # steps down from the allowance in the settings
    stopped: bool = False
    muted: set[OccasionKind] = set()
    pending_at: datetime = NEVER  # of a doubtful signal for less, which waits for a second one
    reacted_at: datetime = NEVER
    undo: Undo | None = None
    deep_read_at: datetime = NEVER

    def dice(self, *what: object) -> Random:
        """Dice that fall the same way for every worker and every beat that asks about `what`."""
        return Random(repr((self.seed, *map(str, what))))

    def usual(self, event: Event, day: date, settings: Settings, workday: bool) -> Usual:
        extracted = self.remembered.routine
        return routine.usual(event, day, self.samples, extracted, settings.care, workday=workday)

    def waiting(self) -> list[Opener]:
        return [opener for opener in self.openers if opener.state == "waiting"]

    def spoken(self) -> list[Opener]:
        return [opener for opener in self.openers if opener.state != "dropped"]

    def spoken_today(self, now: datetime, settings: Settings) -> list[Opener]:
        """What counts against the allowance, which "say something now" does not."""
        today = now.astimezone(settings.zone).date()
        return [
            opener
            for opener in self.spoken()
            if opener.at.astimezone(settings.zone).date() == today
            and opener.kind is not OccasionKind.ON_REQUEST
        ]

    def silent_since(self) -> datetime:
        return max(self.heard_at, self.began_at)

    def days_away(self, now: datetime) -> int:
        return max(0, (now - self.silent_since()).days)

    def feels_low(self, now: datetime) -> bool:
        return now - max(self.low_at, self.remembered.low_at) < timedelta(hours=24)

    def allowance(self, settings: Settings) -> int:
        most = settings.schedule.max_pokes_per_day
        return 0 if self.stopped else min(most, max(1, most - self.held_back))

    def gap(self, settings: Settings) -> timedelta:
        least = settings.schedule.poke_min_gap_minutes
        share = min(1, self.held_back / STEPS_TO_MOST_GAP)
        return timedelta(minutes=round(least + max(0, MOST_GAP_MINUTES - least) * share))
