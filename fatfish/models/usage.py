"""Tokens spent, by day, purpose and model."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Self

from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.core.scope import Scope

KEPT = timedelta(days=400)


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

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.cached + other.cached, self.uncached + other.uncached, self.output + other.output
        )

    @property
    def weight(self) -> int:
        """What counts towards `limits.dailyTokens`."""
        return self.cached // 10 + self.uncached + self.output


def key(day: date) -> str:
    return f"ff:usage:{day}"


def today(fish: Fish) -> date:
    return clock.now().astimezone(fish.settings.zone).date()


def record(fish: Fish, scope: Scope, purpose: str, model: str, usage: Usage) -> None:
    day = key(today(fish))
    with fish.change() as change:
        for name, count in {"requests": 1, **vars(usage)}.items():
            if count:
                change.hincrby(day, f"{name} {purpose} {model}", count)
        change.hincrby(day, "owner" if scope.is_owner else "others", usage.weight)
        change.expire(day, KEPT)
