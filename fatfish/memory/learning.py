"""Taking in a statement: as a new memory, a repeat of one, or a correction of one."""

from typing import Any

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import comparing, decay, revising, statements, store, tuning
from fatfish.memory.record import Memory


class Lesson:
    """Statements that are stored together. Each one sees what the earlier ones did."""

    def __init__(self, app: App, scope: Scope) -> None:
        self._app, self._scope = app, scope
        self._stored: dict[str, Memory] = {}
        self._changed: dict[str, Memory] = {}

    def learn(self, new: Memory, *, repeats: str = "", replaces: str = "") -> Memory:
        """`repeats` and `replaces` are tokens that a model gave, and are checked before use."""
        same, old = self._named(repeats, new), self._named(replaces, new)
        if old and not revising.may_replace(new, old):
            old = None
        if old and revising.is_from_the_same_message(new, old):
            return self._keep(revising.reworded(old, new))
        if same and not (revising.may_repeat(new, same) or revising.may_reword(new, same)):
            same = None
        known = self._marked(new) or same
        if old and (not known or known.id == old.id):
            return self._correct(old, new)
        memory = self._again(known, new) if known else self._keep(new)
        # The new fact had been kept as said, and only the model sees what it replaces.
        if old and old.valid_from <= new.valid_from and not old.pinned:
            self._keep(revising.superseded(old, by=memory))
        return memory

    def save(self, change: Change) -> None:
        new = [memory for token, memory in self._changed.items() if token not in self._stored]
        store.learn(self._app, change, self._scope, new)
        for token, memory in self._changed.items():
            if before := self._stored.get(token):
                tuning.save_counted(change, memory, before)

    def _again(self, old: Memory, new: Memory) -> Memory:
        if old.verified and not new.verified:
            return old
        if revising.may_reword(new, old):
            return self._keep(revising.reworded(old, new))
        if revising.may_repeat(new, old):
            return self._keep(revising.repeated(old, new))
        return self._correct(old, new)

    def _correct(self, old: Memory, new: Memory) -> Memory:
        if _is_same_text(old, new):
            return self._keep(revising.repeated(old, new))
        if _was_read(new, old):
            return old
        if new.valid_from < old.valid_from:
            return self._keep(revising.superseded(new, by=old))
        return self._keep(revising.corrected(old, new))

    def _marked(self, new: Memory) -> Memory | None:
        """The memory that has this text, verified or not, or that had it when this was said."""
        marks = [store.marks(new.but(verified=is_so))[0] for is_so in (True, False)]
        stored = self._app.db.hmget(store.key(self._scope, "marks"), marks)
        for mark, token in zip(marks, stored, strict=True):
            for old in (*self._changed.values(), self._get(token or "")):
                if (old and mark in store.marks(old)) and (
                    _is_same_text(old, new)
                    or _was_read(new, old)
                    or new.valid_from < old.valid_from
                ):
                    return old
        return None

    def _named(self, token: str, new: Memory) -> Memory | None:
        """One of the same speaker's. Two statements cannot both take the place of one."""
        if not (memory := self._get(token)) or memory.speaker != new.speaker:
            return None
        return memory if memory.text == self._stored.get(token, memory).text else None

    def _get(self, token: str) -> Memory | None:
        if token.isalnum() and token not in self._stored and token not in self._changed:
            self._stored |= {one.token: one for one in store.load(self._app, self._scope, [token])}
        memory = self._changed.get(token) or self._stored.get(token)
        return memory if memory and memory.is_recallable else None

    def _keep(self, memory: Memory) -> Memory:
        self._changed[memory.token] = memory
        return memory


def remember(app: App, change: Change, scope: Scope, text: str, **fields: Any) -> Memory:
    """Learn one statement. `fields` are those of `Memory.stated`."""
    lesson = Lesson(app, scope)
    memory = lesson.learn(Memory.stated(scope, text, **fields))
    lesson.save(change)
    return memory


def keep_as_said(app: App, change: Change, scope: Scope, line: Line) -> None:
    """Store what a message asks her to keep. Any other message costs no round trip."""
    if fact := statements.to_keep(line.text, [app.settings.self_name, *app.settings.self_aliases]):
        remember(app, change, scope, fact, line=line, importance=decay.LASTING)


def _was_read(new: Memory, old: Memory) -> bool:
    """Whether `new` comes of a message that `old` already accounts for, perhaps since mended."""
    return bool(new.line_ids) and set(new.line_ids) <= {*old.line_ids, *old.past_line_ids}


def _is_same_text(one: Memory, other: Memory) -> bool:
    return comparing.canonical(one.text) == comparing.canonical(other.text)
