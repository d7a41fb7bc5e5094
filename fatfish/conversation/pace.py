"""`limits.turnsPerMinute`: messages that come faster are merged into a later turn."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.store import Change

MINUTE = timedelta(minutes=1)


def allowed_at(fish: Fish, lines: list[Line], now: datetime) -> datetime:
    """When the first of these speakers may have another turn."""
    limit, keys = fish.settings.limits.turns_per_minute, list(_keys(fish, lines))
    if not limit or len(keys) < len({line.speaker for line in lines}):
        return now
    oldest = (fish.db.lindex(key, limit - 1) for key in keys)
    return min((clock.from_stamp(float(at)) + MINUTE if at else now for at in oldest), default=now)


def count(fish: Fish, change: Change, lines: list[Line], now: datetime) -> None:
    if limit := fish.settings.limits.turns_per_minute:
        for key in _keys(fish, lines):
            change.lpush(key, now.timestamp())
            change.ltrim(key, 0, limit - 1)
            change.expire(key, MINUTE)


def _keys(fish: Fish, lines: list[Line]) -> Iterable[str]:
    owner = {OWNER_SPEAKER, *(f"qq:{number}" for number in fish.settings.identity.owner_qq)}
    return (f"ff:pace:{speaker}" for speaker in {line.speaker for line in lines} - owner)
