"""Taking in a statement: as a new memory, a repeat of one, or a correction of one."""

from typing import Any

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.memory import comparing, evidence, revising, statements, store
from fatfish.memory.record import Memory


class Lesson:
    """Statements that are stored together. Each one sees what the earlier ones did."""

    def __init__(self, app: App, scope: Scope) -> None:
        self._app, self._scope = app, scope
        self._stored: dict[str, Memory] = {}
        self._changed: dict[str, Memory] = {}

    def learn(self, new: Memory, *, repeats: str = "", replaces: str = "") -> Memory:
        """`repeats` and `replaces` are tokens that a model gave, and are checked before use."""
        known = self._marked(new)
        named = self._get(replaces) or self._get(repeats)
        if named and replaces == named.token and revising.may_replace(new, named):
            if not known or known.id == named.id:
                return self._reconcile(named, new)
            # A rule has already stored the new fact, and only the model sees what it replaces.
            if named.valid_from <= new.valid_from and not named.pinned:
                self._keep(revising.superseded(named, by=known))
        elif named and not known and revising.may_repeat(new, named):
            return self._reconcile(named, new, is_same=True)
        if known and known.confirmed and not new.confirmed and not revising.may_repeat(new, known):
            return self._keep(revising.superseded(new, by=known))  # a guess against their word
        return self._reconcile(known, new) if known else self._keep(new)

    def token_of(self, memory: Memory) -> str:
        """That of the stored one which says the same, if there is one."""
        known = self._marked(memory)
        return known.token if known else ""

    def save(self, change: Change) -> None:
        for token, memory in self._changed.items():
            before = self._stored.get(token)
            store.save(change, memory, before)
            if before:
                evidence.note(change, before, memory)
            elif memory.kind == "profile" and memory.verified:
                journal.revise(change, self._scope)  # how to be spoken to cannot wait for a cut

    def _reconcile(self, old: Memory, new: Memory, is_same: bool = False) -> Memory:
        if old.verified and not new.verified:
            return old
        lines = set(new.line_ids)
        is_same |= comparing.canonical(old.text) == comparing.canonical(new.text)
        if is_same or (lines and lines <= set(old.line_ids) and revising.may_repeat(new, old)):
            return self._keep(revising.repeated(old, new))
        if lines and lines <= old.past_line_ids:
            return old
        if new.valid_from < old.valid_from:
            return self._keep(revising.superseded(new, by=old))
        return self._keep(revising.corrected(old, new))

    def _marked(self, new: Memory) -> Memory | None:
        """The memory with this text, now or in the past, or else with this topic.

        Across the line between verified and unverified, only the text counts.
        """
        marks = [*store.marks(new), store.marks(new.but(verified=not new.verified))[0]]
        stored = self._app.db.hmget(store.key(self._scope, "marks"), marks)
        for mark, token in zip(marks, stored, strict=True):
            for memory in (*self._changed.values(), self._get(token or "")):
                if memory and mark in store.marks(memory):
                    return memory
        return None

    def _get(self, token: str) -> Memory | None:
        if token.isalnum() and token not in self._stored and token not in self._changed:
            self._stored |= {one.token: one for one in store.load(self._app, self._scope, [token])}
        memory = self._changed.get(token) or self._stored.get(token)
        return memory if memory and memory.is_recallable else None

    def _keep(self, memory: Memory) -> Memory:
        self._changed[memory.token] = memory
        return memory


def remember(
    app: App,
    change: Change,
    scope: Scope,
    text: str,
    *,
    topic: str = "",
    **fields: Any,
) -> Memory:
    """Learn one statement. `fields` are those of `Memory.stated`."""
    lesson = Lesson(app, scope)
    memory = lesson.learn(Memory.stated(scope, text, label=topic, **fields))
    lesson.save(change)
    return memory


def overhear(app: App, change: Change, scope: Scope, line: Line) -> None:
    """Store what a message states outright. One that states nothing costs no round trip."""
    settings, lesson = app.settings, Lesson(app, scope)
    for one in statements.caught(line.text, [settings.self_name, *settings.self_aliases]):
        if one.asked or settings.memory.auto_ingest:
            text = when.make_absolute(one.text, line.at, settings.zone)
            fields: dict[str, Any] = {"kind": one.kind, "importance": one.importance}
            fields |= {"snippet": one.text, "label": statements.detail(text)}
            new, denied = Memory.stated(scope, text, line=line, **fields), statements.opposite(text)
            lesson.learn(new, replaces=lesson.token_of(new.but(text=denied)) if denied else "")
    lesson.save(change)
