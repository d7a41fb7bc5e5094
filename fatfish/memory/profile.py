"""The profile summary: the few hundred characters about a person that every prompt carries."""

from datetime import timedelta

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.memory import decay, phrasing, store
from fatfish.memory.record import Memory

TITLE = "你记得的对方（其中的“我”是对方，不是你；用得上才用）"
FOCUS_SPAN = timedelta(days=3)
FOCUS_IMPORTANCE = 0.6
WHO, LIKES, FOCUS = "是谁、怎么相处", "喜好", "最近在忙"
ROOM = {WHO: 280, LIKES: 120, FOCUS: 100}
"""Characters for each part. What does not fit is still recalled when it is relevant."""


def summary(app: App, scope: Scope) -> list[str]:
    """Rendered from the records, so it needs no model and can hold nothing corrected or deleted."""
    settings, now = app.settings, clock.now()
    counts = store.counts(app, scope)
    if not (settings.memory.enabled and counts.active):
        return []
    events = store.recent(app, scope, "event", now - FOCUS_SPAN)
    focus = [memory for memory in events if memory.importance >= FOCUS_IMPORTANCE]
    room, parts = dict(ROOM), {part: list[str]() for part in ROOM}
    for memory in {one.id: one for one in (*store.portrait(app, scope), *focus)}.values():
        energy = decay.energy(memory, settings.memory, now)
        unsure = not memory.confirmed or energy < settings.memory.hint_energy
        text, part = phrasing.for_prompt(memory, settings.zone, unsure=unsure), _part(memory)
        if len(text) < room[part] and energy >= settings.memory.archive_threshold:
            parts[part].append(text)
            room[part] -= len(text) + 1
    lines = [f"{part}：{'；'.join(texts)}" for part, texts in parts.items() if texts]
    if counts.unverified:
        lines.append(f"另有 {counts.unverified} 条来源未核实，没有列出。")
    return lines


def _part(memory: Memory) -> str:
    if decay.never_fades(memory):
        return WHO
    return {"preference": LIKES, "event": FOCUS}.get(memory.kind, WHO)
