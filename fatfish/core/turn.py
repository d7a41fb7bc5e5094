"""What one turn is about, as the prompt builder and her capabilities see it."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import IntEnum
from typing import Any

from fatfish.core import danger
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope

RECALL_CHARS = 600
DANGER_LINGERS = timedelta(hours=1)
TALK_ENDS_AFTER = timedelta(hours=3)


@dataclass
class Turn:
    scope: Scope
    chat: Chat
    now: datetime
    lines: list[Line]
    """The new messages. Empty when she speaks first."""
    thought: Line | None = None
    """Why she speaks first, when she does."""
    history: list[Line] = field(default_factory=list)
    """What the prompt shows verbatim."""
    shown: str = ""
    """The slow context and this turn's notes so far: whatever is in here is not said again."""
    notes: dict[str, Any] = field(default_factory=dict)
    """What each capability wants again at the commit, by its name. JSON; "why this?" shows it."""
    read: list[Any] = field(default_factory=list)
    """The replies to a capability's `reads`, while its `context` runs."""
    recalled: dict[str, str] = field(default_factory=dict)
    """What has been called to mind so far, by id. All that is recalled shares one budget."""
    was_refused: bool = False
    """The service refused a fuller prompt for this turn."""
    quoted: str = ""
    """The strangers' words that tools have shown the model."""
    sources: list[dict[str, Any]] = field(default_factory=list)
    """The pages that those came from."""
    called: frozenset[str] = frozenset()
    """The tools that the model has called."""
    concerned: bool = False
    """The model has lately judged a speaker to be at risk. Care sets this, with its notes."""
    expires: datetime | None = None
    """When a thought's words are no longer worth sending."""
    notify: tuple[str, str] | None = None
    """The job to owe once it is known whether those words left."""

    @property
    def id(self) -> str:
        return (self.thought or self.lines[0]).id

    @property
    def text(self) -> str:
        """The new messages' own words."""
        return "\n".join(line.text for line in self.lines if line.text)

    @property
    def has_quoted(self) -> bool:
        """Then nothing may be done on the word of her reply."""
        return bool(self.quoted)

    @property
    def ongoing(self) -> list[Line]:
        """The end of the history that the new words may be carrying on from."""
        return [line for line in self.history if self.now - line.at < TALK_ENDS_AFTER]

    @property
    def may_mean_danger(self) -> bool:
        """When it does, no capability adds a note about sleep, mood, brevity or meals."""
        lately = (line for line in self.history[-12:] if self.now - line.at < DANGER_LINGERS)
        said = (line.content for line in (*self.lines, *lately) if line.role == "user")
        return self.concerned or any(map(danger.may_be_in, said))

    @property
    def may_stay_silent(self) -> bool:
        return self.scope.is_group or self.thought is not None


class Keep(IntEnum):
    """Over the budget, the lowest goes first."""

    TABLE = 1
    DIGESTS = 2
    TAIL = 3
    NOTES = 4
    """From here up a block is not old talk, and may use the whole of the slow context's room."""
    FIXED = 5
    PROFILE = 6


@dataclass
class Block:
    """A titled part of the slow context. Its items are dropped whole, the first one first."""

    title: str
    items: list[str]
    keep: Keep
