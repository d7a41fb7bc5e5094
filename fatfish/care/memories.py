"""What care takes from the owner's memories: dates, events, habits and news."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from fatfish.care import sayings
from fatfish.care.state import LifeEvent, Remembered
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.language import when
from fatfish.memory import store
from fatfish.memory.record import Memory

DAY = timedelta(days=1)
MOST_EVENTS = 6
LEAST_IMPORTANCE = 0.4


def gather(app: App, now: datetime, avoided: Sequence[str]) -> Remembered:
    """`avoided` are the topics that she was asked to leave alone."""
    found = Remembered()
    if not app.settings.memory.enabled:
        return found
    now = now.astimezone(app.settings.zone)
    today = now.date()
    for memory in sorted(store.portrait(app, OWNER), key=lambda memory: memory.last_seen):
        found.routine |= sayings.habits(memory.text, now)
    for memory in _without(store.dates(app, OWNER), avoided):
        if (days := when.yearly_days(memory.text)) and today in days:
            found.dates[memory.id] = today
    dated = _without(store.events(app, OWNER, today - 2 * DAY, today + 2 * DAY), avoided)
    near = [memory for memory in dated if memory.kind != "emotion"]  # a dark night has a date too
    for memory in sorted(near, key=lambda memory: -memory.importance)[:MOST_EVENTS]:
        first, last = min(memory.days), max(memory.days)
        said_at = clock.from_stamp(memory.last_seen)
        if memory.importance >= LEAST_IMPORTANCE and memory.id not in found.dates:
            found.events[memory.id] = LifeEvent(first=first, last=last, said_at=said_at)
    return found


def news(app: App, now: datetime, avoided: Sequence[str]) -> list[Memory]:
    """What a passing thought may ask about. An event with a date has occasions of its own."""
    if not app.settings.memory.enabled:
        return []
    old_enough = (now - timedelta(hours=3)).timestamp()
    recent = _without(store.recent(app, OWNER, "event", now - 3 * DAY), avoided)
    return [memory for memory in recent if memory.last_seen < old_enough and not memory.days]


def text_of(app: App, memory_id: str) -> str:
    memory = Memory.load(app.db, memory_id)
    return memory.text if memory else ""


def _without(memories: Iterable[Memory], topics: Sequence[str]) -> list[Memory]:
    return [memory for memory in memories if not any(topic in memory.text for topic in topics)]
