"""The one clock. Times are stored as UTC and shown in the `timezone` setting."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo

WEEKDAYS = "一二三四五六日"


def now() -> datetime:
    return datetime.now(UTC)


def from_stamp(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def day_bounds(day: date, zone: tzinfo) -> tuple[datetime, datetime]:
    """The first moment of `day` and of the day after it."""
    start = datetime.combine(day, time.min, zone)
    return start, start + timedelta(days=1)


def spoken(moment: datetime, zone: tzinfo) -> str:
    """`2027年1月2日 周六 19:05`"""
    at = moment.astimezone(zone)
    return f"{at.year}年{at.month}月{at.day}日 周{WEEKDAYS[at.weekday()]} {at:%H:%M}"


def spoken_span(span: timedelta) -> str:
    """A length of time as people round it: `3分钟`, `5小时`, `2天`."""
    minutes = int(span.total_seconds() // 60)
    if minutes < 1:
        return "不到1分钟"
    if minutes < 120:
        return f"{minutes}分钟"
    return f"{minutes // 60}小时" if minutes < 48 * 60 else f"{minutes // (24 * 60)}天"
