"""How long a message waits for the next one, so that they get one answer."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import accumulate

from fatfish.core.app import App
from fatfish.core.inbox import InboxItem
from fatfish.core.line import LONGEST_MESSAGE
from fatfish.core.scope import Chat

LONGEST_GROUP_WAIT = timedelta(seconds=30)
MOST_MERGED = 100


def ready_at(app: App, items: Sequence[InboxItem]) -> datetime:
    """When one chat's items are to be answered. Each new one restarts the wait, up to a limit."""
    first = min(item.arrived for item in items)
    last = max(items, key=lambda item: item.arrived)
    ready, line = first, last.line
    debounce = app.channel(line.chat).debounce(app.settings)
    if debounce and debounce.enabled and not last.is_thought:
        has_picture = any(extra.kind in ("image", "sticker") for extra in line.extras)
        is_short = has_picture or len(line.text) < debounce.char_threshold
        wait = timedelta(milliseconds=debounce.short_wait_ms if is_short else debounce.long_wait_ms)
        longest = timedelta(milliseconds=debounce.max_wait_ms)
        if line.chat.is_group:
            longest = min(longest, LONGEST_GROUP_WAIT)
        ready = min(last.arrived + wait, first + longest)
    return max([ready, *(item.hold for item in items if item.hold)])


def next_batch(app: App, items: Sequence[InboxItem]) -> tuple[datetime, list[InboxItem]]:
    """The items of the chat that is ready first, and when. A thought is a batch of its own."""
    batches: dict[Chat | str, list[InboxItem]] = {}
    for item in items:
        batches.setdefault(item.line.id if item.is_thought else item.line.chat, []).append(item)
    ready, batch = min(
        ((ready_at(app, batch), batch) for batch in batches.values()), key=lambda one: one[0]
    )
    sizes = accumulate(len(item.line.content) for item in batch[:MOST_MERGED])
    return ready, batch[: max(1, sum(size <= LONGEST_MESSAGE for size in sizes))]
