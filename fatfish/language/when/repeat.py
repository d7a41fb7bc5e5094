"""A rule for when something comes round again."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import Self

from more_itertools import split_when
from pydantic import AwareDatetime, ConfigDict

from fatfish.core.clock import WEEKDAYS
from fatfish.core.record import Data
from fatfish.language.when.days import HORIZON, Days
from fatfish.language.when.phrase import DAY, HOUR, MINUTE, Unit


def at_time(day: date, seconds: int, zone: tzinfo) -> datetime:
    """The UTC moment when the wall clock shows `seconds` past the midnight that begins `day`."""
    return (datetime.combine(day, time.min, zone) + timedelta(seconds=seconds)).astimezone(UTC)


def seconds_of(moment: datetime, zone: tzinfo) -> int:
    """What the wall clock shows, as seconds past midnight."""
    local = moment.astimezone(zone)
    return local.hour * HOUR + local.minute * MINUTE + local.second


class Repeat(Data):
    model_config = ConfigDict(frozen=True)

    step: int
    unit: Unit
    start: AwareDatetime  # steps are counted from here, and nothing falls before it
    days: Days = Days()
    times: tuple[int, ...] = ()  # seconds from midnight; unused when the unit is seconds
    last_day: date | None = None
    ends: AwareDatetime | None = None  # 每半小时，直到6点
    skips: tuple[Days, ...] = ()  # 周末不用
    days_off: tuple[date, ...] = ()  # 明天不用

    @property
    def shortest_gap(self) -> int:
        """The seconds between two turns in one day, or a day's if there is only one."""
        if self.unit == "second":
            return self.step
        return min((later - one for one, later in pairwise(self.times)), default=DAY)

    @property
    def follows_work_days(self) -> bool:
        return any(days.working is not None for days in (self.days, *self.skips))

    def at_times(self, times: tuple[int, ...], now: datetime, zone: tzinfo) -> Self:
        """On the same days, at other hours."""
        if self._is_under_way(now, zone):
            return self.but(times=times, start=now)
        first_day = self.start.astimezone(zone).date() - timedelta(self.times[0] // DAY)
        return self.but(times=times, start=at_time(first_day, times[0], zone))

    def falls_on(self, moment: datetime, zone: tzinfo) -> bool:
        return self.next_after(moment - timedelta(seconds=1), zone) == moment

    def after(self, turn: datetime, zone: tzinfo) -> Self | None:
        """Without that turn or any before it."""
        following = self.next_after(turn, zone)
        return self.but(start=following) if following else None

    def moved(self, old: tzinfo, new: tzinfo, now: datetime) -> Self:
        """With the same hours on the wall clock of another zone."""
        start = self.start.astimezone(old).replace(tzinfo=new)
        return self.but(start=now if self._is_under_way(now, old) else start)

    def next_after(self, moment: datetime, zone: tzinfo) -> datetime | None:
        """The first occurrence later than `moment`, or None when the repeat has run out."""
        start = self.start.astimezone(UTC)
        moment = max(moment.astimezone(UTC), start - timedelta(microseconds=1))
        if self.unit == "second":
            return self._next_interval(start, moment, zone)
        origin = start.astimezone(zone).date() - timedelta(self.times[0] // DAY)
        first = moment.astimezone(zone).date() - timedelta(max(self.times) // DAY)
        last = self.last_day or first + HORIZON
        for day in self.days.between(first, last) if first <= last else ():
            if (self._count(day) - self._count(origin)) % self.step == 0 and self._is_on(day):
                for seconds in self.times:
                    if (at := at_time(day, seconds, zone)) > moment:
                        return at
        return None

    def spoken(self) -> str:
        """`每天（周三除外）`, `每月最后一天`, `每2小时`, `每天 09:00到18:00 每1小时`"""
        rule = _spoken_pace(self.step) if self.unit == "second" else self._spoken_rule()
        skipped = [*map(_spoken_days, self.skips), *map(_spoken_date, self.days_off)]
        if len(self.days_off) > 3:
            skipped[len(self.skips) + 1 :] = [f"…{skipped[-1]}"]
        rule += f"（{'、'.join(skipped)}除外）" if skipped else ""
        if self.ends:
            return f"{rule}，到{self.ends:%H:%M}"
        return f"{rule}，到{_spoken_date(self.last_day)}" if self.last_day else rule

    def _spoken_rule(self) -> str:
        days = _spoken_days(self.days)
        if self.step == 1 and days and self.unit in ("day", "week"):
            rule = f"每{days}" if self.days.weekdays else f"每个{days}"
        else:
            name = {"day": "天", "week": "周", "month": "月", "year": "年"}[self.unit]
            count = "" if self.step == 1 else f"{self.step}个" if name == "月" else self.step
            rule = f"每{count}{name}{days}"
        if len(self.times) == 1:
            return rule
        if len(self.times) <= 4:
            return f"{rule} {'、'.join(map(_spoken_time, self.times))}"
        runs = split_when(self.times, lambda one, later: later - one > self.shortest_gap)
        hours = ("到".join(map(_spoken_time, sorted({run[0], run[-1]}))) for run in runs)
        return f"{rule} {'、'.join(hours)} {_spoken_pace(self.shortest_gap)}"

    def _is_on(self, day: date) -> bool:
        return day not in self.days_off and not any(day in days for days in self.skips)

    def _is_under_way(self, now: datetime, zone: tzinfo) -> bool:
        """Whether `start` neither holds back a turn nor is what the steps are counted from."""
        return self.step == 1 and self.but(start=now).next_after(now, zone) == self.next_after(
            now, zone
        )

    def _next_interval(self, start: datetime, moment: datetime, zone: tzinfo) -> datetime | None:
        step = timedelta(seconds=self.step)
        for _ in range(HORIZON.days):
            at = start + ((moment - start) // step + 1) * step
            day = at.astimezone(zone).date()
            if (self.last_day and day > self.last_day) or (self.ends and at > self.ends):
                break
            if self._is_on(day):
                return at
            moment = at_time(day, DAY, zone) - timedelta(microseconds=1)
        return None

    def _count(self, day: date) -> int:
        """Which day, week, month or year this is, counted from a fixed point."""
        if self.unit in ("month", "year"):
            return day.year * 12 + day.month if self.unit == "month" else day.year
        return (day.toordinal() - 1) // (7 if self.unit == "week" else 1)


def _spoken_pace(seconds: int) -> str:
    sizes = (HOUR, "小时"), (MINUTE, "分钟"), (1, "秒")
    return next(f"每{seconds // size}{name}" for size, name in sizes if seconds % size == 0)


def _spoken_time(seconds: int) -> str:
    return f"{seconds // HOUR % 24:02}:{seconds // MINUTE % 60:02}"


def _spoken_date(day: date) -> str:
    return f"{day.month}月{day.day}日"


def _spoken_days(days: Days) -> str:
    def monthday(n: int) -> str:
        return f"{n}日" if n > 0 else "最后一天" if n == -1 else f"倒数第{-n}天"

    parts = ["农历" if days.lunar else "", f"{days.month}月" if days.month else "", days.term]
    parts.append("、".join(map(monthday, days.monthdays)))
    if days.nth:
        parts.append(
            "最后一个" if days.nth == -1 else f"{'倒数' * (days.nth < 0)}第{abs(days.nth)}个"
        )
    if days.weekdays:
        parts.append("周" + "、".join(WEEKDAYS[n] for n in days.weekdays))
    if days.working is not None:
        parts.append("工作日" if days.working else "休息日")
    return "".join(parts)
