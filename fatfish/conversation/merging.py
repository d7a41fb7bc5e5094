"""How long a message waits for the next one, so that they get one answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import accumulate

from fatfish.conversation import rhythm, typing_notices
from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.inbox import InboxItem
from fatfish.core.line import LONGEST_MESSAGE, Line
from fatfish.core.pulse import SKEW_SECONDS
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings.waiting import Debounce

LONGEST_GROUP_WAIT = timedelta(seconds=30)
MOST_MERGED = 100
SHORTEST_SECONDS = 2
SHORTEST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 2.5, 6
PAUSE_SHARE = 3 / 8
"""Of the gap between two messages, the part before the typing starts."""
FIRST_KEY_SECONDS, BRISK_SECONDS_A_CHAR = 0.7, 0.5
HEAD_START = timedelta(seconds=3.5)
"""How long before the end of the wait she starts to think. Any sooner would waste more drafts."""
MOST_DRAFTS, MOST_GROUP_DRAFTS = 12, 3
HABIT_LINES = 80


@dataclass(frozen=True)
class Batch:
    """One chat's waiting messages, or one thought."""

    items: list[InboxItem]
    ready: datetime
    """When the wait ends, unless more comes."""
    draft_at: datetime | None = None
    """When to start thinking, for as long as a later message would still join this turn."""


def next_batch(
    app: App, scope: Scope, items: Sequence[InboxItem], notices: Mapping[str, str]
) -> Batch:
    """That of the chat which is ready first."""
    by_chat: dict[Chat | str, list[InboxItem]] = {}
    for item in items:
        by_chat.setdefault(item.line.id if item.is_thought else item.line.chat, []).append(item)
    batches = (batch_of(app, scope, some, notices) for some in by_chat.values())
    batch = min(batches, key=lambda one: one.ready)
    sizes = accumulate(len(item.line.content) for item in batch.items[:MOST_MERGED])
    fitting = max(1, sum(size <= LONGEST_MESSAGE for size in sizes))
    return batch if fitting == len(batch.items) else Batch(batch.items[:fitting], batch.ready)


def batch_of(app: App, scope: Scope, items: list[InboxItem], notices: Mapping[str, str]) -> Batch:
    """Each new message restarts the wait, up to a limit."""
    chat, first = items[0].line.chat, min(item.arrived for item in items)
    if max(item.arrived for item in items) > (now := clock.now()) + timedelta(seconds=SKEW_SECONDS):
        return Batch(items, now)  # the clock has stepped back
    debounce = None if items[0].is_thought else _debounce(app, chat)
    if not debounce:
        batch = Batch(items, first)
    elif debounce.fixed:
        last = max(items, key=lambda item: item.arrived)
        ready = last.arrived + _ceiling(debounce, last.line)
        batch = Batch(items, min(ready, first + _longest(debounce, chat)))
    else:
        batch = _judged(app, scope, items, notices, debounce)
        if (end := first + _longest(debounce, chat)) <= now:
            batch = Batch(items, end)
        elif end < batch.ready:
            batch = Batch(items, end, batch.draft_at and min(batch.draft_at, end))
    holds = (typing_notices.search_ends(notices, chat), *(item.hold for item in items))
    if hold := max(filter(None, holds), default=None):
        draft_at = batch.draft_at and max(batch.draft_at, hold)
        return replace(batch, ready=max(batch.ready, hold), draft_at=draft_at)
    return batch


def is_judged(app: App, chat: Chat) -> bool:
    """Whether the wait in this chat follows the person, and is neither fixed nor off."""
    debounce = _debounce(app, chat)
    return debounce is not None and not debounce.fixed


def goes_on(app: App, scope: Scope, line: Line) -> bool:
    """Whether a group line that does not call her continues one that did, and that still waits."""
    if line.mentions or not is_judged(app, line.chat):
        return False
    theirs = [one.arrived for one in inbox.waiting(app, scope) if one.line.speaker == line.speaker]
    return bool(theirs) and clock.now() - min(theirs) < LONGEST_GROUP_WAIT


def _judged(
    app: App, scope: Scope, items: list[InboxItem], notices: Mapping[str, str], debounce: Debounce
) -> Batch:
    chat, lines = items[0].line.chat, [item.line for item in items]
    earlier = [one for one in journal.latest(app, scope, HABIT_LINES) if one.chat == chat]

    def finished_at(number: int) -> datetime:
        seconds = rhythm.quiet_seconds(lines[number], [*earlier, *lines[:number]])
        if typing_notices.are_given(notices, chat):
            typed = typing_notices.seconds_typed(notices, chat, items[number].arrived)
            seconds = _pause_seconds(lines[number], seconds, typed)
        wait = timedelta(seconds=max(seconds, SHORTEST_SECONDS))
        return items[number].arrived + min(wait, _ceiling(debounce, lines[number]))

    last_of = {line.speaker: number for number, line in enumerate(lines)}
    quiet = max(map(finished_at, last_of.values()))
    typing = typing_notices.held_until(notices, chat, max(item.arrived for item in items))
    if len(items) > (MOST_GROUP_DRAFTS if chat.is_group else MOST_DRAFTS):
        return Batch(items, max(quiet, typing))
    return Batch(items, max(quiet, typing), max(quiet - HEAD_START, typing))


def _pause_seconds(line: Line, gap: float, typed: float) -> float:
    """How soon they would be typing again. Who types slowly also stops for longer in between."""
    brisk = FIRST_KEY_SECONDS + BRISK_SECONDS_A_CHAR * len(line.text)
    slowness = max(1, typed / brisk) ** 2 if line.text else 1
    share = 1 if rhythm.shape_of(line) is rhythm.Shape.TRAILING else PAUSE_SHARE
    return min(max(gap * share, SHORTEST_PAUSE_SECONDS) * slowness, LONGEST_PAUSE_SECONDS)


def _debounce(app: App, chat: Chat) -> Debounce | None:
    debounce = app.channel(chat).debounce(app.settings)
    return debounce if debounce and debounce.enabled else None


def _ceiling(debounce: Debounce, line: Line) -> timedelta:
    has_picture = any(extra.kind in ("image", "sticker") for extra in line.extras)
    is_short = has_picture or len(line.text) < debounce.char_threshold
    return timedelta(milliseconds=debounce.short_wait_ms if is_short else debounce.long_wait_ms)


def _longest(debounce: Debounce, chat: Chat) -> timedelta:
    longest = timedelta(milliseconds=debounce.max_wait_ms)
    return min(longest, LONGEST_GROUP_WAIT) if chat.is_group else longest
