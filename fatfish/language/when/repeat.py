"""A rule for when something comes round again."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

from pydantic import AwareDatetime, BaseModel, ConfigDict

from fatfish.core.clock import WEEKDAYS
from fatfish.language.when.days import HORIZON, Days
from fatfish.language.when.phrase import DAY, HOUR, MINUTE, Unit


def at_time(day: date, seconds: int, zone: tzinfo) -> datetime:
    """The UTC moment when the wall clock shows `seconds` past the midnight that begins `day`."""
    return (datetime.combine(day, time.min, zone) + timedelta(seconds=seconds)).astimezone(UTC)


class Repeat(BaseModel):
    model_config = ConfigDict(frozen=True)

    step: int
    unit: Unit
    start: AwareDatetime  # steps are counted from here, and nothing falls before it
    days: Days = Days()
    times: tuple[int, ...] = ()  # seconds from midnight; unused when the unit is seconds
    last_day: date | None = None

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
            if (self._count(day) - self._count(origin)) % self.step == 0:
                for seconds in self.times:
                    if (at := at_time(day, seconds, zone)) > moment:
                        return at
        return None

    def spoken(self) -> str:
        """`每天`, `每周一、三`, `每月最后一天`, `每2小时`"""
        if self.unit == "second":
            size, name = next(
                pair
                for pair in ((HOUR, "小时"), (MINUTE, "分钟"), (1, "秒"))
                if self.step % pair[0] == 0
            )
            return f"每{self.step // size}{name}"
        days = _spoken_days(self.days)
        if self.step == 1 and days and self.unit in ("day", "week"):
            rule = f"每{days}" if self.days.weekdays else f"每个{days}"
        else:
            name = {"day": "天", "week": "周", "month": "月", "year": "年"}[self.unit]
            count = "" if self.step == 1 else f"{self.step}个" if name == "月" else self.step
            rule = f"每{count}{name}{days}"
        if len(self.times) > 1:
            rule += " " + "、".join(
                f"{t // HOUR % 24:02}:{t // MINUTE % 60:02}" for t in self.times
            )
        return f"{rule}，到{self.last_day.month}月{self.last_day.day}日" if self.last_day else rule

    def _next_interval(self, start: datetime, moment: datetime, zone: tzinfo) -> datetime | None:
        step = timedelta(seconds=self.step)
        at = start + ((moment - start) // step + 1) * step
        return None if self.last_day and at.astimezone(zone).date() > self.last_day else at

    def _count(self, day: date) -> int:
        """Which day, week, month or year this is, counted from a fixed point."""
        if self.unit in ("month", "year"):
            return day.year * 12 + day.month if self.unit == "month" else day.year
        return (day.toordinal() - 1) // (7 if self.unit == "week" else 1)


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
