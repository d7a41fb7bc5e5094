"""Memories as JSON Lines, whole: an export can be imported again with nothing lost."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime, tzinfo
from typing import Annotated, Literal, Self

from pydantic import AwareDatetime, ConfigDict, Field

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.memory import store
from fatfish.memory.record import Memory, MemoryKind, MemoryState, Version

_LINE_END = re.compile("[\x85\u2028\u2029]")
TIMES = "charged_at", "valid_from", "first_seen", "last_seen"
Share = Annotated[float, Field(ge=0, le=1)]
Stamp = Annotated[
    AwareDatetime, Field(ge=datetime(1899, 1, 1, tzinfo=UTC), le=datetime(2202, 1, 1, tzinfo=UTC))
]


class Exported(Data):
    """The fields that are reshaped for a reader or need a check. The rest pass as they are."""

    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    fatfish: Literal["memory"] = "memory"
    scope: Scope
    token: str = Field(pattern="^[0-9a-z]{1,40}$")
    text: str = Field(min_length=1)
    kind: MemoryKind = "fact"
    state: MemoryState = "active"
    importance: Share = 0.5
    confidence: Share = 1
    charge: Share = 1
    emotion: float = Field(0, ge=-1, le=1)
    charged_at: Stamp
    valid_from: Stamp
    first_seen: Stamp
    last_seen: Stamp
    cues: list[str] = []
    lines: list[str] = []
    history: list[Version] = []

    @classmethod
    def of(cls, memory: Memory, zone: tzinfo) -> Self:
        stored = {"pk", "version", "stored_cues", "stored_lines", "stored_history"}
        fields = memory.model_dump(exclude=stored, exclude_defaults=True)
        fields |= {name: clock.from_stamp(fields[name]).astimezone(zone) for name in TIMES}
        lists = {"cues": memory.cues, "lines": memory.line_ids, "history": memory.history}
        return cls.model_validate({"scope": memory.scope, "token": memory.token} | fields | lists)

    def memory(self) -> Memory:
        fields = self.model_dump(include=set(Memory.model_fields) - {"pk", "version"})
        fields |= {name: fields[name].timestamp() for name in TIMES}
        fields |= {"stored_cues": " ".join(self.cues), "stored_lines": " ".join(self.lines)}
        return Memory.new(self.scope, self.token, **fields).with_history(self.history)


def lines(app: App, scope: Scope) -> Iterator[str]:
    """The active ones, then the archive. Each ends in a newline."""
    for memory in store.every(app, scope):
        yield on_one_line(Exported.of(memory, app.settings.zone).model_dump_json())


def on_one_line(json: str) -> str:
    """Ends it, and escapes the line ends that JSON allows inside a string but readers cut at."""
    return _LINE_END.sub(lambda end: f"\\u{ord(end[0]):04x}", json) + "\n"
