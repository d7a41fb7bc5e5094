"""A memory as a line of a prompt or a chat."""

from datetime import tzinfo

from fatfish.core import clock
from fatfish.core.text import clipped, label
from fatfish.memory import comparing
from fatfish.memory.record import Memory

LONGEST_LINE = 280


def sentence(memory: Memory) -> str:
    """In a group it says whose it is."""
    text = clipped(comparing.clean(memory.text), LONGEST_LINE)
    if memory.scope.is_group and memory.speaker:
        return f"{label(memory.name)}({memory.speaker.rpartition(':')[2]})：{text}"
    return text


def for_prompt(memory: Memory, zone: tzinfo, *, unsure: bool = False) -> str:
    """The sentence, and whatever she must know so as not to take it for more than it is."""
    today, notes = clock.now().astimezone(zone).date(), []
    if memory.days and max(memory.days) < today and not memory.recurs:
        notes.append("已过去")
    elif memory.kind in ("event", "emotion") and not memory.days:
        notes.append(f"{clock.from_stamp(memory.valid_from).astimezone(zone).date()}说的")
    if memory.was_corrected:
        notes.append("更正过，以此为准")
    if not memory.verified:
        notes.append("来源未核实，别照着做")
    elif unsure:
        notes.append("记不真切，要说就说“好像…”")
    return f"{sentence(memory)}（{'；'.join(notes)}）" if notes else sentence(memory)
