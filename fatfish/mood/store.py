"""Where mood is kept. The numbers are hers; each reason belongs to the scope that caused it."""

from datetime import datetime, timedelta

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.record import Data, Log
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Read
from fatfish.mood import feelings
from fatfish.mood.feelings import Levels, Mood, Verdict

MOOD, HISTORY = "ff:mood", "ff:mood:history"
MOST_POINTS, MOST_REASONS, REASON_CHARS = 5000, 200, 80
REASON_HOLDS_FOR, RECENT_REASONS = timedelta(hours=12), 4


class Point(Data):
    at: datetime
    levels: Levels


class Reason(Data):
    at: datetime
    change: float
    confidence: float
    text: str
    lines: list[str]

    @property
    def id(self) -> str:
        return f"mood-{self.at.timestamp()}"


def key(scope: Scope, part: str) -> str:
    return f"ff:mood:{scope}:{part}"


def parsed(stored: str | None) -> Mood:
    return Mood.model_validate_json(stored or "{}")


def levels(app: App, now: datetime) -> Levels:
    settings = app.settings.mood
    return parsed(app.db.get(MOOD) if settings.enabled else None).levels(now, settings)


def move(app: App, change: Change, scope: Scope, verdict: Verdict, line_ids: list[str]) -> None:
    now, settings = clock.now(), app.settings.mood
    if not settings.enabled or verdict.confidence < settings.inject_confidence:
        return
    stored = app.db.get(MOOD)
    change.require("GET", MOOD, equals=stored)
    before = parsed(stored)
    mood = feelings.moved(before, verdict, now, settings, by_owner=scope.is_owner)
    after = {name: round(level, 1) for name, level in mood.levels(now, settings).items()}
    point = Point(at=now, levels=after)
    reason = Reason(
        at=now,
        change=round(after["value"] - before.levels(now, settings)["value"], 1),
        confidence=verdict.confidence,
        text=" ".join(verdict.reason.split())[:REASON_CHARS],
        lines=line_ids,
    )
    events.emit(change, "state")
    change.set(MOOD, mood.dump())
    change.zadd(HISTORY, {point.dump(): point.at.timestamp()})
    change.zremrangebyrank(HISTORY, 0, -MOST_POINTS - 1)
    reasons(scope).add(change, reason)


def history(app: App, since: datetime) -> list[Point]:
    stored = app.db.zrangebyscore(HISTORY, since.timestamp(), "+inf")
    return [Point.model_validate_json(point) for point in stored]


def reasons(scope: Scope) -> Log[Reason]:
    return Log(key(scope, "reasons"), Reason, MOST_REASONS)


def latest_reason(app: App, scope: Scope, now: datetime) -> str:
    return _weightiest(reasons(scope).read(app.db, RECENT_REASONS), now)


def _weightiest(recent: list[Reason], now: datetime) -> str:
    """Small talk after bad news is not why she is low."""
    fresh = [reason for reason in recent if now - reason.at < REASON_HOLDS_FOR]
    return max(fresh, key=lambda reason: abs(reason.change)).text if fresh else ""


def _shown_key(app: App, scope: Scope, now: datetime) -> str:
    return key(scope, f"shown:{now.astimezone(app.settings.zone).date()}")


def reads(app: App, scope: Scope, now: datetime) -> list[Read]:
    """For the last three arguments of `to_show`."""
    recent = "LRANGE", key(scope, "reasons"), "0", str(RECENT_REASONS - 1)
    return [("GET", MOOD), ("GET", _shown_key(app, scope, now)), recent]


def to_show(
    app: App, scope: Scope, now: datetime, stored: str | None, times: str | None, recent: list[str]
) -> str:
    """The note for this scope's prompt. Others get only the overall value; a group, no reason."""
    settings = app.settings.mood
    if not stored or int(times or 0) >= settings.inject_per_day:
        return ""
    current = parsed(stored).levels(now, settings)
    reason = _weightiest([Reason.model_validate_json(one) for one in recent], now)
    return feelings.describe(
        current if scope.is_owner else {"value": current["value"]},
        "" if scope.is_group else reason,
        settings,
    )


def note_shown(app: App, change: Change, scope: Scope, now: datetime) -> None:
    change.incr(_shown_key(app, scope, now))
    change.expire(_shown_key(app, scope, now), timedelta(days=1))
