"""Telling which old talk says something that has since been corrected."""

from collections.abc import Iterable, Sequence

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.memory import store
from fatfish.memory.record import Memory


def outdated(app: App, scope: Scope, line_ids: Iterable[str], lines: Sequence[Line]) -> set[str]:
    """Those behind a superseded memory, with her replies among `lines`, which often repeat them."""
    wrong = store.outdated(app, scope, {*line_ids, *(line.turn for line in lines if line.turn)})
    return wrong | {line.id for line in lines if line.role == "assistant" and line.turn in wrong}


def retells(text: str, said_at: float, memories: Iterable[Memory]) -> bool:
    """Whether `text` holds words that a later correction took out of one of these memories.

    A memory cites only some of the lines that told of it, and one typed in by hand cites none.
    """
    from fatfish.search.likeness import keeps_to

    return any(
        keeps_to(text, old.text, memory.text)
        for memory in memories
        for old in memory.history
        if not old.reworded and said_at < old.until
    )
