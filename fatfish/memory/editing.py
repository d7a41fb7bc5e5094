"""What the owner can do to a memory by hand."""

from typing import Any

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import consolidation, decay, learning, revising, store, tuning
from fatfish.memory.record import Memory


def add(app: App, scope: Scope, text: str, **fields: Any) -> Memory:
    """Whether it contradicts another is the model's to say, so consolidation is asked for."""
    with app.change() as change:
        consolidation.note(change, scope, "requested")
        return learning.remember(app, change, scope, text, **fields)


def edit(app: App, memory: Memory, text: str | None = None, **fields: Any) -> Memory:
    """`fields` are any of kind, importance, pinned, confirmed and shared."""
    if fields.get("shared") and not (memory.scope.is_owner and memory.verified):
        raise BadInput(
            "only the owner's own memories can be known everywhere",
            "shared",
            zh="只有你自己的记忆才能设成在哪都知道",
        )
    now = clock.now()
    # The curve may change from here on, but the energy that it has reached stays.
    energy = decay.energy(memory, app.settings.memory, now)
    edited = memory.but(charge=energy, charged_at=now.timestamp())
    if text is not None and text != memory.text:
        new = Memory.stated(memory.scope, text, importance=0, emotion=memory.emotion)
        edited = revising.corrected(edited, new).but(shared=memory.shared)
        if fields.get("pinned", memory.pinned) != memory.pinned:
            *earlier, last = edited.history
            edited = edited.with_history([*earlier, last.but(was_pinned=memory.pinned)])
    edited = edited.but(**fields)
    if fields.get("confirmed"):
        edited = edited.but(verified=True, confidence=1.0)
    if edited.is_recallable and decay.never_fades(edited):
        edited = revising.restored(edited, now)
    with app.change() as change:
        if edited.state == "active":
            _displace_successor(app, change, memory)
        if edited.text != memory.text:
            consolidation.note(change, memory.scope, "requested")
        return tuning.save_counted(change, edited, memory)


def undo(app: App, memory: Memory) -> Memory:
    if (earlier := revising.undone(memory, clock.now())) is None:
        raise BadInput("this memory has no earlier version", "id", zh="这段记忆没有更早的说法了")
    with app.change() as change:
        consolidation.note(change, memory.scope, "requested")  # another may say the same by now
        store.save(change, earlier, memory)
    return earlier


def restore(app: App, memory: Memory) -> Memory:
    if memory.state == "active":
        raise BadInput("this memory is not in the archive", "id", zh="这段记忆不在归档里")
    with app.change() as change:
        _displace_successor(app, change, memory)
        return revive(change, memory)


def successor(app: App, memory: Memory) -> Memory | None:
    """The memory that now says otherwise in the place of a superseded one."""
    later: Memory | None = memory
    passed = set()
    while later and later.state == "superseded" and later.id not in passed:
        passed.add(later.id)
        later = Memory.load(app.db, later.replaced_by)
    return later if later and passed and later.is_recallable and not memory.merged else None


def _displace_successor(app: App, change: Change, memory: Memory) -> None:
    """She must not be told both."""
    if later := successor(app, memory):
        store.save(change, revising.superseded(later, by=memory), later)


def revive(change: Change, memory: Memory) -> Memory:
    return tuning.save_counted(change, revising.restored(memory, clock.now()), memory)
