"""What a time phrase says, before any clock is consulted, and the ways it can fail to say it."""

import operator
from calendar import monthrange
from collections.abc import Callable, Iterable, Set
from datetime import date, datetime, timedelta
from functools import reduce
from typing import Literal, NamedTuple, TypedDict

from fatfish.core.errors import BadInput
from fatfish.core.text import Worded

MINUTE, HOUR, DAY = 60, 3600, 86400

Unit = Literal["second", "day", "week", "month", "year"]
Period = Literal["small_hours", "early", "morning", "noon", "afternoon", "dusk", "evening", "night"]


class Reason(Worded):
    """Why no time can be read, and the question to ask."""

    NO_TIME = (
        "no_time",
        "是什么时候呀？比如“半小时后”或者“明早8点”。",
        "When? Write it like 半小时后 or 明早8点.",
    )
    VAGUE = "vague", "具体是什么时候呀？给我一个准点的时间吧。", "When exactly?"
    NO_DAY = "no_day", "具体是哪一天呀？", "On which day?"
    NO_HOUR = "no_hour", "具体是几点呀？", "At what hour?"
    NO_SPAN = "no_span", "要从几点到几点呀？", "From when to when?"
    HALF_OF_DAY = "half_of_day", "是早上还是晚上呀？", "In the morning or the evening?"
    SEVERAL = "several", "这里有不止一个时间，是哪一个呀？", "That names several times. Which one?"
    TWO_SCHEDULES = (
        "two_schedules",
        "这里有两套时间，一条提醒只能记一套。能分成两条告诉我吗？",
        "That names two schedules, and a reminder has one. Make two reminders.",
    )
    NOT_NEXT = (
        "not_next",
        "重复的提醒只能挪最近的一次。是以后都改，还是那天不用、另定一条呀？",
        "Only the next turn of a repeat can be moved. Change them all, or add another?",
    )
    PAST = (
        "past",
        "这个时间已经过去了，你是想说什么时候呀？",
        "That time has passed. When do you mean?",
    )
    FUTURE = (
        "future",
        "那一天还没到呢，你是想说哪一天呀？",
        "That day has not come yet. Which do you mean?",
    )
    IMPOSSIBLE = (
        "impossible",
        "日历上对不上这个时间，能再说一遍吗？",
        "The calendar has no such time.",
    )
    OTHER_ZONE = (
        "other_zone",
        "换成我们这边的时间是几点呀？",
        "What time is that in our own time zone?",
    )
    TOO_OFTEN = (
        "too_often",
        "最快只能每分钟一次，要隔多久呀？",
        "Once a minute is the most. How often?",
    )
    TOO_LONG = (
        "too_long",
        "这段话太长了，能单独说一下时间吗？",
        "That is too long. Give the time by itself.",
    )


class Unclear(BadInput):
    """The words name no one usable time. `question` is what to ask instead of guessing."""

    def __init__(self, reason: Reason) -> None:
        self.reason, self.question = reason, reason.zh
        super().__init__(reason.zh, "when", en=reason.en)


class Length(NamedTuple):
    """Months and days move the date on the calendar; seconds really elapse."""

    months: int = 0
    days: int = 0
    seconds: int = 0

    def backwards(self) -> "Length":
        return Length(-self.months, -self.days, -self.seconds)

    def date_from(self, day: date) -> date:
        year, month = divmod(day.year * 12 + day.month - 1 + self.months, 12)
        last = monthrange(year, month + 1)[1]
        return date(year, month + 1, min(day.day, last)) + timedelta(self.days)


class Clock(NamedTuple):
    hour: int
    seconds: int = 0  # past the hour; negative in 差十分五点
    exact: bool = False  # 08:00 and 8pm leave no doubt about the half of the day


class Phrase(TypedDict, total=False):
    """Each word fills a slot or two, and neighbouring words add up to one phrase."""

    # Counted from now: 明天, 下周, 上个月, 明年, 三天后
    day_offset: int
    week_offset: int
    month_offset: int
    year_offset: int
    ahead: Length
    # Read off the calendar; see `Days`
    year: int
    month: int
    monthdays: tuple[int, ...]
    weekdays: tuple[int, ...]
    nth: int
    working: bool
    lunar: bool
    leap: bool
    term: str
    # Within the day
    period: Period
    clock: Clock
    same_time: bool  # 这个时候
    instant: datetime  # ISO with an offset
    zone: str
    shift: Length  # 提前十分钟
    # Repeats
    every: tuple[int, Unit]
    onward: bool  # 从明天开始
    lasting_days: int  # 连续七天
    service: tuple[int, "Phrase"]  # 到18点每小时: the seconds between, and the closing hour
    # How far to trust it
    doubt: Reason
    loose: Literal[True, "soon"]  # 下班后, 待会: usable only beside a real time
    that_day: bool  # 那天, 生日: usable only beside a real day
    weak: bool  # 一点, 30分钟: often not a time at all


OFFSETS = frozenset({"day_offset", "week_offset", "month_offset", "year_offset"})
NAMES_A_DAY = frozenset({"monthdays", "weekdays", "nth", "working", "term"})
DAY_SLOTS = OFFSETS | NAMES_A_DAY | {"ahead", "year", "month", "lunar", "leap"}
HOUR_SLOTS = frozenset({"period", "clock", "same_time"})

# A pattern, and either the phrase it means or a function from its groups to that phrase.
Rule = tuple[str, Phrase | Callable[..., Phrase]]


def has(phrase: Phrase, slots: Set[str]) -> bool:
    return not slots.isdisjoint(phrase)


def repeats(phrase: Phrase) -> bool:
    """工作日 and 周一到周五 do so without saying 每."""
    by_work = "working" in phrase and not has(phrase, {"nth", "day_offset"})
    is_listed = len(phrase.get("weekdays", ())) > 1 and phrase["weekdays"] != (5, 6)
    return by_work or is_listed or "every" in phrase or "lasting_days" in phrase


def is_delay(phrase: Phrase) -> bool:
    """半小时后 says the hour as well, which 三天后 does not."""
    return bool(phrase.get("ahead", Length()).seconds)


def merged(phrases: Iterable[Phrase]) -> Phrase:
    """Where two fill one slot, the later holds."""
    return reduce(operator.or_, phrases, Phrase())


def only(phrase: Phrase, slots: Set[str]) -> Phrase:
    return {slot: value for slot, value in phrase.items() if slot in slots}  # type: ignore[return-value]


def without(phrase: Phrase, slots: Set[str]) -> Phrase:
    return only(phrase, phrase.keys() - slots)
