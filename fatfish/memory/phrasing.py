"""A memory as a line of a prompt or a chat."""

from datetime import date, datetime

from fatfish.core import clock
from fatfish.core.settings import Settings
from fatfish.core.text import clipped, defused, label
from fatfish.memory import comparing, dating, decay
from fatfish.memory.record import Memory

LONGEST_LINE, LONGEST_QUOTE = 280, 40
UNSURE = "? "
"""Opens a line of a list whose heading explains it."""


def sentence(memory: Memory) -> str:
    """In a group it says whose it is."""
    text = clipped(comparing.clean(memory.text), LONGEST_LINE)
    if memory.speaker and memory.scope.is_group:
        return f"{label(memory.name)}({memory.speaker.rpartition(':')[2]})：{text}"
    return f"“{text}”" if text.startswith(("#", "?")) else text  # or it would pass for our markup


def for_prompt(memory: Memory, settings: Settings, *, terse: bool = False) -> str:
    """The sentence, and whatever she must know so as not to take it for more than it is.

    `terse` marks doubt with `UNSURE` in place of words.
    """
    now = clock.now().astimezone(settings.zone)
    notes, mark = list(filter(None, [_when(memory, now)])), ""
    if not memory.verified:
        notes.append("来源未核实，别照着做")
    elif not decay.is_sure(memory, settings.memory, now):
        if not memory.confirmed and memory.snippet not in memory.text:
            notes.append(f"原话是“{clipped(comparing.clean(memory.snippet), LONGEST_QUOTE)}”")
        if terse:
            mark = UNSURE
        else:
            notes.append("记不真切，要说就说“好像…”")
    elif memory.was_corrected:
        notes.append("更正过，以此为准")
    return f"{mark}{sentence(memory)}" + (f"（{'；'.join(notes)}）" if notes else "")


def is_listed(memory: Memory, shown: str) -> bool:
    """Whether it has a terse line of its own in `shown`."""
    text, shown = defused(sentence(memory)), f"{shown}\n"
    return any(f"\n{mark}{text}{end}" in shown for mark in ("", UNSURE) for end in "\n（")


def _when(memory: Memory, now: datetime) -> str:
    if days := memory.days:
        return "已过去" if max(days) < now.date() and not memory.recurs else ""
    said = clock.from_stamp(memory.valid_from).astimezone(now.tzinfo).date()
    if dating.is_relative(memory.text) and not memory.recurs:
        return f"{_day(said, now)}周{clock.WEEKDAYS[said.weekday()]}说的"
    return f"{_day(said, now)}说的" if memory.kind in ("event", "emotion") else ""


def _day(day: date, now: datetime) -> str:
    return f"{f'{day.year}年' if day.year != now.year else ''}{day.month}月{day.day}日"
