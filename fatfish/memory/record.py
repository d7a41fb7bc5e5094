"""A memory: one sentence about a person, with where it came from and what it used to say."""

import json
import re
from collections.abc import Iterable
from datetime import date, datetime
from typing import Any, Literal, Self, get_args

from fatfish.core import clock
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.record import Data, Record
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.memory import comparing, dating

MemoryKind = Literal["profile", "promise", "preference", "fact", "event", "emotion"]
KINDS: tuple[MemoryKind, ...] = get_args(MemoryKind)
MemoryState = Literal["active", "faded", "superseded", "retracted"]
LONGEST_TEXT = 2000
LONGEST_SNIPPET = 120
UNVERIFIED_CONFIDENCE = 0.5
_ONE_OF_A_KIND = re.compile(
    r"(?:我|主人|用户)?(?:(?P<home>住在\w{2,4})|(?P<name>叫\w{2,4})|(?P<birthday>的?生日是\w+))。?"
)


class Version(Data):
    """What a memory used to say. Its fields are the ones that a correction replaces."""

    text: str
    valid_from: float
    until: float
    stored_cues: str = ""
    stored_lines: str = ""
    snippet: str = ""
    channel: str = ""
    source: str = ""
    verified: bool = True
    confirmed: bool = True
    confidence: float = 1
    kind: MemoryKind | None = None
    importance: float | None = None
    """These two come back with an undo. A version that was imported has neither."""
    was_pinned: bool | None = None
    """Set only if the correction itself changed that."""
    reworded: bool = False
    """Replaced by a merge or a better wording, not by a correction."""
    undone: bool = False
    """Taken back by undo. It is kept only so that a delete finds its traces."""

    @property
    def wording(self) -> dict[str, Any]:
        others = {"until", "kind", "importance", "was_pinned", "reworded", "undone"}
        return self.model_dump(exclude=others)


class Memory(Record):
    prefix = "memory"

    text: str
    kind: MemoryKind = "fact"
    speaker: str = ""
    """Whose memory it is, by the platform's id."""
    name: str = ""
    subject: str = ""
    """Whom it is about, if not the speaker."""
    label: str = ""
    """A topic, in place of the one that the text shows."""
    stored_cues: str = ""
    importance: float = 0.5
    emotion: float = 0
    confidence: float = 1
    confirmed: bool = True
    pinned: bool = False
    shared: bool = False
    """The owner has said that she may know these words in every scope."""
    charge: float = 1
    """The energy that it had at `charged_at`."""
    charged_at: float
    valid_from: float
    first_seen: float
    last_seen: float
    """When a person last said it."""
    hits: int = 1
    channel: str = ""
    source: str = ""
    verified: bool = True
    stored_lines: str = ""
    snippet: str = ""
    stored_history: str = ""
    state: MemoryState = "active"
    replaced_by: str = ""
    merged: bool = False
    """It was superseded by one that says the same, so it is not outdated."""
    version: int = 1

    @classmethod
    def stated(
        cls,
        scope: Scope,
        text: str,
        *,
        line: Line | None = None,
        at: datetime | None = None,
        cues: Iterable[str] = (),
        **fields: Any,
    ) -> Self:
        """A new memory, from a person's `line` or by hand. Its energy starts now."""
        now = clock.now().timestamp()
        said = line.at.timestamp() if line else now
        known: dict[str, Any] = {
            "speaker": OWNER_SPEAKER if scope.is_owner else scope.partition("person:")[2],
            "stored_cues": " ".join(map(comparing.clean, cues)),
            "charged_at": now,
            "valid_from": at.timestamp() if at else said,
            "first_seen": said,
            "last_seen": said,
        }
        if line:
            known |= {
                "channel": line.chat.channel,
                "source": line.source,
                "verified": line.verified,
            }
            known |= {"stored_lines": line.id, "snippet": line.text[:LONGEST_SNIPPET]}
        if line and scope.is_group:
            known |= {"speaker": line.speaker, "name": line.name}
        memory = cls.new(scope, text=text, **known | fields)
        if not memory.verified:
            memory.confirmed = False
            memory.confidence = min(memory.confidence, UNVERIFIED_CONFIDENCE)
        return memory

    @property
    def cues(self) -> list[str]:
        return self.stored_cues.split()

    @property
    def line_ids(self) -> tuple[str, ...]:
        return tuple(self.stored_lines.split())

    @property
    def history(self) -> list[Version]:
        """Oldest first."""
        return [Version.model_validate(one) for one in json.loads(self.stored_history or "[]")]

    @property
    def past_line_ids(self) -> set[str]:
        return {id for version in self.history for id in version.stored_lines.split()}

    @property
    def was_corrected(self) -> bool:
        return not all(version.reworded for version in self.history)

    @property
    def topic(self) -> str:
        """What a person has only one of. An import finds rivals by it, with no model."""
        found = _ONE_OF_A_KIND.fullmatch(self.text)
        return self.label or (found and found.lastgroup) or ""

    @property
    def recurs(self) -> bool:
        yearly = re.search("生日|纪念日|忌日|周年|每年|(?i:birthday|anniversary)", self.text)
        return bool(
            yearly and self.kind not in ("event", "emotion") and when.yearly_days(self.text)
        )

    @property
    def days(self) -> list[date]:
        return dating.days(self.text)

    @property
    def is_recallable(self) -> bool:
        return self.state in ("active", "faded")

    def as_version(self, until: float) -> Version:
        return Version(until=until, **self.model_dump(include=set(Version.model_fields)))

    def with_history(self, versions: Iterable[Version]) -> Self:
        stored = ",".join(version.dump() for version in versions)
        return self.but(stored_history=f"[{stored}]" if stored else "")

    def put(self, change: Change) -> None:
        """Most fields have their default, and leaving those out halves a memory's size."""
        change.delete(self.key())
        self._write(change, self.model_dump(exclude_defaults=True) | {"version": self.version})


def joined(*stored: str) -> str:
    """The union of lists that are stored with spaces between their items."""
    return " ".join(dict.fromkeys(" ".join(stored).split()))
