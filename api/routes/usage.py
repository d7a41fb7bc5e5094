"""Tokens spent, and what they cost."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from more_itertools import map_reduce
from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Schema
from fatfish.models import budget, prices, usage
from fatfish.models.usage import Entry, Usage

routes = Resource(__name__)


class Span(Schema):
    days: int = Field(30, ge=1, le=usage.KEPT.days)


class Spend(Schema):
    requests: int
    cached: int
    uncached: int
    output: int
    cache_hit_rate: float | None
    cost: float | None
    """An estimate, for the models whose price is known."""


class PurposeSpend(Spend):
    purpose: str
    model: str


class DaySpend(Spend):
    date: dt.date
    purposes: list[PurposeSpend]


class BudgetView(Schema):
    cap: int
    spent: int
    owner: int
    others: int
    state: budget.BudgetState


class UsageView(Schema):
    currency: str = prices.CURRENCY
    budget: BudgetView
    """Today's, with cached input counted as a tenth."""
    total: Spend
    items: list[DaySpend]


@routes.get("/usage")
def read_usage(query: Span) -> UsageView:
    """Tokens and cost by day and purpose, newest first, and today's share of the cap."""
    today = get_app().today
    entries = usage.entries(get_app(), [today - dt.timedelta(days=n) for n in range(query.days)])
    return UsageView(
        budget=BudgetView.model_validate(budget.current(get_app())),
        total=Spend(**_summed(entries)),
        items=[
            DaySpend(date=day, purposes=_by_purpose(some), **_summed(some))
            for day, some in map_reduce(entries, lambda entry: entry.day).items()
        ],
    )


def _by_purpose(entries: Sequence[Entry]) -> list[PurposeSpend]:
    grouped = map_reduce(entries, lambda entry: (entry.purpose, entry.model))
    return [
        PurposeSpend(purpose=purpose, model=model, **_summed(some))
        for (purpose, model), some in sorted(grouped.items())
    ]


def _summed(entries: Sequence[Entry]) -> dict[str, Any]:
    total = sum((entry.usage for entry in entries), Usage())
    costs = [cost for entry in entries if (cost := usage.cost(get_app(), entry)) is not None]
    read = total.cached + total.uncached
    return vars(total) | {
        "requests": sum(entry.requests for entry in entries),
        "cache_hit_rate": round(total.cached / read, 4) if read else None,
        "cost": round(sum(costs), 6) if costs else None,
    }
