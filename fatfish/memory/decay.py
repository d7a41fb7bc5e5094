"""How a memory fades. Energy is computed when read, so nothing can decay twice."""

from datetime import datetime

from fatfish.core.settings.memory import Memory as Rules
from fatfish.memory.record import Memory

DAY_SECONDS = 24 * 3600
RESTORED_ENERGY = 0.5
LASTING = 0.9
"""From this importance up, a fact never fades."""


def never_fades(memory: Memory) -> bool:
    is_vital = memory.importance >= LASTING and memory.kind not in ("event", "emotion")
    return memory.pinned or (memory.verified and (is_vital or memory.recurs))


def half_life_days(memory: Memory, rules: Rules) -> float | None:
    if never_fades(memory):
        return None
    base: float = getattr(rules.half_life_days, memory.kind)
    return base * (1 + 2 * memory.importance)


def energy(memory: Memory, rules: Rules, now: datetime) -> float:
    half_life = half_life_days(memory, rules)
    days = max(0, now.timestamp() - memory.charged_at) / DAY_SECONDS
    if half_life and (last := max(memory.days, default=None)):  # what lies ahead does not fade
        days = min(days, max(0, (now.date() - last).days))
    return memory.charge * 0.5 ** (days / half_life) if half_life else memory.charge


def has_faded(memory: Memory, rules: Rules, now: datetime) -> bool:
    """True from the moment that it passes the line, before the nightly round archives it."""
    return memory.state == "faded" or energy(memory, rules, now) < rules.archive_threshold


def is_sure(memory: Memory, rules: Rules, now: datetime) -> bool:
    return memory.confirmed and energy(memory, rules, now) >= rules.hint_energy


def after_use(energy: float) -> float:
    return min(1, energy * 1.08 + 0.02)
