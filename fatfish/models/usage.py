"""Tokens spent, by day, purpose and model."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any, Self

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.models import budget, prices

KEPT = timedelta(days=400)
IMAGE_TOKENS = 1000
TOKENS_A_YUAN = 500_000
"""What a fee weighs against the cap: the uncached input that it buys of the default model."""


@dataclass(frozen=True)
class Usage:
    cached: int = 0
    uncached: int = 0
    output: int = 0

    @classmethod
    def reported(cls, usage: Any) -> Self:
        """Read a response's `usage`, in which every detail is optional."""

        def count(source: Any, name: str) -> int:
            value = source.get(name) if isinstance(source, dict) else 0
            return value if isinstance(value, int) and 0 < value < 10**9 else 0

        details = usage.get("prompt_tokens_details") if isinstance(usage, dict) else None
        cached = count(usage, "prompt_cache_hit_tokens") or count(details, "cached_tokens")
        uncached = max(count(usage, "prompt_tokens") - cached, 0)
        return cls(cached, uncached, count(usage, "completion_tokens"))

    @classmethod
    def estimated(
        cls, body: Mapping[str, Any], written: object = "", *, caches: bool = False
    ) -> Self:
        """For a request of which the service gave no count. A cache holds all but the new words."""
        *earlier, last = body["messages"]
        known, fresh = _tokens([body.get("tools"), earlier]), _tokens(last)
        return (
            cls(known, fresh, _tokens(written))
            if caches
            else cls(0, known + fresh, _tokens(written))
        )

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.cached + other.cached, self.uncached + other.uncached, self.output + other.output
        )

    @property
    def weight(self) -> int:
        """What counts towards `limits.dailyTokens`."""
        return self.cached // 10 + self.uncached + self.output


def _tokens(value: Any) -> int:
    """DeepSeek's rule of thumb: 0.6 for a Chinese character, and 0.3 for an English one."""
    if isinstance(value, dict):
        return IMAGE_TOKENS if "image_url" in value else _tokens([*value, *value.values()])
    if isinstance(value, list):
        return sum(map(_tokens, value))
    return (
        round(0.15 * (len(value) + len(value.encode(errors="ignore"))))
        if isinstance(value, str)
        else 0
    )


@dataclass(frozen=True)
class Entry:
    """One day's requests to one model, for one purpose, at one tariff."""

    day: date
    purpose: str
    model: str
    in_peak_hours: bool
    requests: int
    usage: Usage
    fee: int = 0
    """In millionths of a yuan, for a service that is paid by the call."""


def key(day: date) -> str:
    return f"ff:usage:{day}"


def record(app: App, scope: Scope, purpose: str, model: str, usage: Usage) -> None:
    day, change = key(app.today), app.change()
    tariff = "peak" if prices.in_peak_hours(clock.now()) else "off-peak"
    for name, count in {"requests": 1, **vars(usage)}.items():
        if count:
            change.hincrby(day, f"{name} {purpose} {tariff} {model}", count)
    change.expire(day, KEPT)
    budget.spend(app, change, scope, usage.weight)


def record_call(app: App, scope: Scope, purpose: str, provider: str, fee: float) -> None:
    """`fee` is DeepSeek's. Another provider's call weighs the same, and its cost is not known."""
    day, change, what = key(app.today), app.change(), f"{purpose} peak {provider}"
    change.hincrby(day, f"requests {what}", 1)
    if provider == "deepseek":
        change.hincrby(day, f"fee {what}", round(fee * 1e6))
    change.expire(day, KEPT)
    budget.spend(app, change, scope, round(fee * TOKENS_A_YUAN))


def entries(app: App, days: Sequence[date]) -> list[Entry]:
    pipe = app.db.pipeline(transaction=False)
    for day in days:
        pipe.hgetall(key(day))
    counted: dict[tuple[date, str, str, bool], dict[str, int]] = defaultdict(dict)
    for day, fields in zip(days, pipe.execute(), strict=True):
        for field, count in sorted(fields.items()):
            name, purpose, tariff, model = field.split(" ", 3)
            counted[day, purpose, model, tariff == "peak"][name] = int(count)
    found = []
    for what, counts in counted.items():
        requests, fee = counts.pop("requests"), counts.pop("fee", 0)
        found.append(Entry(*what, requests, Usage(**counts), fee))
    return found


def cost(app: App, entry: Entry) -> float | None:
    """In `prices.CURRENCY`, if the model's price is known."""
    if entry.fee:
        return entry.fee / 1e6
    price = prices.of(app.settings.limits.prices, entry.model, entry.day, entry.in_peak_hours)
    if price is None:
        return None
    return sum(count * getattr(price, name) for name, count in vars(entry.usage).items()) / 1e6


def cost_at(app: App, model: str, usage: Usage, at: datetime) -> float | None:
    day = at.astimezone(prices.BEIJING).date()
    return cost(app, Entry(day, "", model, prices.in_peak_hours(at), 1, usage))
