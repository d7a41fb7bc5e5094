"""Where mood is kept. The numbers are hers; each reason belongs to the scope that caused it."""

from datetime import datetime, timedelta

from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.mood import feelings
from fatfish.mood.feelings import Levels, Mood, Shown

MOOD, HISTORY = "ff:mood", "ff:mood:history"
MOST_POINTS, MOST_REASONS = 5000, 200
REASON_HOLDS_FOR = timedelta(hours=12)


class Point(Data):
    at: datetime
    levels: Levels


class Reason(Data):
    at: datetime
    change: float
    confidence: float
    text: str
    lines: list[str]


def key(scope: Scope, part: str) -> str:
    return f"ff:mood:{scope}:{part}"


def parsed(stored: str | None) -> Mood:
    return Mood.model_validate_json(stored or "{}")


def levels(app: App, now: datetime) -> Levels:
    settings = app.settings.mood
    return parsed(app.db.get(MOOD) if settings.enabled else None).levels(now, settings)


def save(change: Change, scope: Scope, mood: Mood, point: Point, reason: Reason) -> None:
    change.set(MOOD, mood.dump())
    change.zadd(HISTORY, {point.dump(): point.at.timestamp()})
    change.zremrangebyrank(HISTORY, 0, -MOST_POINTS - 1)
    change.lpush(key(scope, "reasons"), reason.dump())
    change.ltrim(key(scope, "reasons"), 0, MOST_REASONS - 1)


def history(app: App, since: datetime) -> list[Point]:
    stored = app.db.zrangebyscore(HISTORY, since.timestamp(), "+inf")
    return [Point.model_validate_json(point) for point in stored]


def reasons(app: App, scope: Scope, most: int = MOST_REASONS) -> list[Reason]:
    """Newest first."""
    stored = app.db.lrange(key(scope, "reasons"), 0, most - 1)
    return [Reason.model_validate_json(reason) for reason in stored]


def latest_reason(app: App, scope: Scope, now: datetime) -> str:
    return next((r.text for r in reasons(app, scope, 1) if now - r.at < REASON_HOLDS_FOR), "")


def to_show(app: App, scope: Scope, now: datetime) -> Shown | None:
    """Her mood, if it belongs in this scope's next prompt. Others see the overall value only."""
    settings = app.settings.mood
    if not settings.enabled:
        return None
    stored, seen = app.db.mget(MOOD, key(scope, "shown"))
    if not stored:
        return None
    mood, shown = parsed(stored), Shown.model_validate_json(seen or "{}")
    current = mood.levels(now, settings)
    if not scope.is_owner:
        current = {"value": current["value"]}
    today = now.astimezone(app.settings.zone).date()
    if feelings.why_unshown(current, mood.confidence, shown, today, settings):
        return None
    return shown.after({name: round(level, 1) for name, level in current.items()}, today)


def note_shown(change: Change, scope: Scope, shown: Shown) -> None:
    change.set(key(scope, "shown"), shown.dump(), ex=timedelta(days=3))


def forget(app: App, erasure: Erasure) -> None:
    name = key(erasure.scope, "reasons")
    with app.change() as change:
        for stored in app.db.lrange(name, 0, -1):
            reason = Reason.model_validate_json(stored)
            if erasure.touches(reason.text, reason.lines):
                change.lrem(name, 0, stored)
