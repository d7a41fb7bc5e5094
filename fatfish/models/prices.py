"""What tokens cost. It is an estimate: the provider's bill is the truth."""

from datetime import date, datetime, timedelta, timezone
from typing import NamedTuple

from fatfish.core.settings.limits import Prices
from fatfish.language import when

CURRENCY = "CNY"
BEIJING = timezone(timedelta(hours=8))


class Price(NamedTuple):
    """For a million tokens."""

    cached: float
    uncached: float
    output: float


# DeepSeek's list prices at peak, as of January 2027. All other hours cost half.
LISTED = {"deepseek-flash": Price(0.04, 2, 8), "deepseek-v4-pro": Price(0.3, 9, 27)}


def in_peak_hours(at: datetime) -> bool:
    """Public holidays are left to `of`, so that a turn loads no calendar."""
    local = at.astimezone(BEIJING)
    return local.weekday() < 5 and (9 <= local.hour < 12 or 14 <= local.hour < 18)


def of(own: Prices, model: str, day: date, peak_hours: bool) -> Price | None:
    if own.cached or own.uncached or own.output:
        return Price(own.cached, own.uncached, own.output)
    listed = LISTED.get(model)
    if listed is None or (peak_hours and when.is_workday(day)):
        return listed
    return Price(*(each / 2 for each in listed))
