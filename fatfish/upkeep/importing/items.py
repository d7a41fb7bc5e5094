"""What a reader yields. What names no scope is the owner's."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.diary.notebook.fixed import Note
from fatfish.memory.record import Memory
from fatfish.persona.preset import Preset
from fatfish.promises.store import Promise


@dataclass(frozen=True)
class Said:
    line: Line
    scope: Scope = OWNER


@dataclass(frozen=True)
class Summary:
    start: datetime
    end: datetime
    text: str


@dataclass(frozen=True)
class DayNotes:
    day: date
    keywords: str = ""
    feelings: str = ""


@dataclass(frozen=True)
class Remembered:
    memory: Memory
    is_exact: bool = False
    """Our own record, to be stored as it is."""
    may_correct: bool = True
    """False if it has no date or was archived: then it never replaces what she knows."""


@dataclass(frozen=True)
class Notes:
    notes: list[Note]


@dataclass(frozen=True)
class NewSettings:
    values: dict[str, Any]
    """By dotted name."""


Item = Said | Summary | DayNotes | Remembered | Notes | NewSettings | Promise | Preset
