"""Memories for a person to look through. Looking changes nothing."""

from typing import Literal

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.memory import comparing, decay, phrasing, recall, store
from fatfish.memory.record import Memory, MemoryKind

Shelf = Literal["active", "archived"]
MOST_FOUND = 100
MOST_SPOKEN = 12


def page(
    app: App, scope: Scope, shelf: Shelf, kind: MemoryKind | None, limit: int, skip: int
) -> tuple[list[Memory], int]:
    """The newest first, and how many there are."""
    index = f"{shelf}:{kind}" if kind else shelf
    return store.ranked(app, scope, index, limit, skip), app.db.zcard(store.key(scope, index))


def search(
    app: App, scope: Scope, shelf: Shelf, kind: MemoryKind | None, query: str
) -> list[Memory]:
    found = {one.memory.id: one.memory for one in recall.deliberate(app, scope, query, MOST_FOUND)}
    if shelf == "archived":  # what is superseded or retracted is in no search index
        words = comparing.folded(query).split()
        for memory in store.every(app, scope, shelf):
            if all(word in comparing.folded(memory.text) for word in words):
                found[memory.id] = memory
    return [
        memory
        for memory in found.values()
        if (memory.state == "active") == (shelf == "active") and kind in (None, memory.kind)
    ]


def strongest(app: App, scope: Scope, kind: MemoryKind | None, limit: int) -> list[Memory]:
    rules, now = app.settings.memory, clock.now()
    latest, _ = page(app, scope, "active", kind, MOST_FOUND, 0)
    lasting = [one for one in store.portrait(app, scope) if kind in (None, one.kind)]
    return sorted(
        {memory.id: memory for memory in (*lasting, *latest)}.values(),
        key=lambda memory: -decay.energy(memory, rules, now) * (0.5 + memory.importance),
    )[:limit]


def spoken(app: App, scope: Scope, query: str = "") -> str:
    """The answer to `/memories`."""
    if query:
        found = [one.memory for one in recall.deliberate(app, scope, query, MOST_SPOKEN)]
        title = "想起来这些：" if found else "没想起相关的事。"
    else:
        found = strongest(app, scope, None, MOST_SPOKEN)
        total = store.counts(app, scope).active
        title = f"一共记着 {total} 件事，记得最牢的是：" if found else "还什么都没记呢。"
    return "\n".join([title, *(f"· {phrasing.sentence(memory)}" for memory in found)])
