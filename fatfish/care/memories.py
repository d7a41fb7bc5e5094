"""What care takes from the owner's memories, and the one thing it adds to them."""

from datetime import datetime, time, timedelta

from fatfish.care import spans
from fatfish.care.feeling_words import HURT, LOW, feeling_in, likes_care, pressing_matter
from fatfish.care.speech import own_words
from fatfish.care.state import Remembered
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.memory import store
from fatfish.memory.learning import remember
from fatfish.memory.record import Memory

DAY = timedelta(days=1)
STYLE = "对说话方式的要求："


def gather(app: App, now: datetime) -> Remembered:
    found = Remembered()
    if not app.settings.memory.enabled:
        return found
    now = now.astimezone(app.settings.zone)
    today = now.date()
    for memory in store.recent(app, OWNER, "emotion", now - DAY):
        feeling, said = feeling_in(own_words(memory.text)), clock.from_stamp(memory.last_seen)
        if memory.emotion <= -0.2 or (feeling in LOW and memory.emotion <= 0):
            found.low_at = max(found.low_at, said)
        if memory.emotion <= -0.6 or (feeling in HURT and memory.emotion <= 0):
            found.hurt_at = max(found.hurt_at, said)
    for memory in store.recent(app, OWNER, "event", now - 3 * DAY):
        if max(memory.days, default=today) >= today:
            found.pressing = found.pressing or pressing_matter(memory.text)
    for memory in sorted(store.portrait(app, OWNER), key=lambda memory: memory.last_seen):
        found.likes_care |= likes_care(memory.text)
        found.routine |= spans.habits(memory.text, now)
    for memory in store.dates(app, OWNER):
        if (days := when.yearly_days(memory.text)) and today in days:
            found.dates[memory.id] = today
    return found


def topics(app: App, now: datetime) -> list[Memory]:
    """Things worth asking about: first what was ahead and has now happened, then recent news."""
    if not app.settings.memory.enabled:
        return []
    zone = app.settings.zone
    local = now.astimezone(zone)
    over = local.date() - DAY * (local.time() < time(17))
    happened, news = [], []
    for memory in store.recent(app, OWNER, "event", now - 30 * DAY, limit=40):
        said = clock.from_stamp(memory.last_seen).astimezone(zone)
        if any(max(said.date(), over - 2 * DAY) <= day <= over for day in memory.days):
            happened.append(memory)
        elif now - said < 3 * DAY:
            news.append(memory)
    old_enough = (now - timedelta(hours=3)).timestamp()
    happened.sort(key=lambda memory: -memory.importance)
    return [memory for memory in (*happened, *news) if memory.last_seen < old_enough]


def text_of(app: App, memory_id: str) -> str:
    memory = Memory.load(app.db, memory_id)
    return memory.text if memory else ""


def keep_style(app: App, change: Change, line: Line, aspect: str, wish: str) -> None:
    if app.settings.memory.enabled:
        text, topic = STYLE + wish, f"style:{aspect}"
        remember(app, change, OWNER, text, line=line, kind="profile", importance=0.9, topic=topic)


def styles(app: App) -> list[str]:
    texts = (memory.text for memory in store.portrait(app, OWNER))
    return [text.removeprefix(STYLE) for text in texts if text.startswith(STYLE)]
