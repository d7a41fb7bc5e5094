"""How she feels, and how she has felt."""

from datetime import timedelta

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema, Scoped
from fatfish.core import clock
from fatfish.mood import feelings, store
from fatfish.mood.feelings import Levels

routes = Resource(__name__)


class MoodQuery(Scoped):
    days: int = Field(7, ge=1, le=366)


class MoodPoint(Schema):
    at: Moment
    value: float
    feelings: dict[str, float]


class MoodReason(Schema):
    at: Moment
    change: float
    confidence: float
    text: str


class MoodView(MoodPoint):
    enabled: bool
    label: str
    baseline: float
    reason: str
    history: list[MoodPoint]
    reasons: list[MoodReason]


def _split(levels: Levels) -> dict[str, object]:
    six = {name: round(levels[name], 1) for name in feelings.FEELINGS}
    return {"value": round(levels["value"], 1), "feelings": six}


@routes.get("/mood")
def mood(query: MoodQuery) -> MoodView:
    """Her mood now and over the last days, with the reasons that belong to one scope."""
    now, settings = clock.now(), get_app().settings.mood
    levels, since = store.levels(get_app(), now), now - timedelta(days=query.days)
    reasons = store.reasons(query.scope).read(get_app().db)
    return MoodView.model_validate(
        {
            "at": now,
            **_split(levels),
            "enabled": settings.enabled,
            "label": feelings.label(levels["value"]),
            "baseline": settings.baseline,
            "reason": store.latest_reason(get_app(), query.scope, now),
            "history": [{"at": p.at, **_split(p.levels)} for p in store.history(get_app(), since)],
            "reasons": [one for one in reasons if one.at >= since],
        }
    )
