"""A DSH turn as the plugin tells of it."""

from datetime import datetime
from hashlib import sha256
from typing import Annotated, Any

from pydantic import Base64Bytes, Field

from fatfish.channels.dsh import presence
from fatfish.core import clock
from fatfish.core.line import LONGEST_MESSAGE, OWNER_SPEAKER, Extra, Line
from fatfish.core.record import Data
from fatfish.core.scope import Chat
from fatfish.core.text import clipped
from fatfish.memory.sources import HOUSEKEEPING

Name = Annotated[str, Field(min_length=1, max_length=200)]
Milliseconds = Annotated[int, Field(ge=0, lt=2**43)]


class Image(Data):
    data: Base64Bytes = b""
    """Sent with the report only, and left out if it is too large."""


class Message(Data):
    id: Name
    source: Name
    at: Milliseconds
    text: str = ""
    images: list[Image] = []
    files: list[str] = []


class Memo(Data):
    """What a brief leaves for the session's next request. The plugin carries it unread."""

    owners_turn: str = ""
    """The turn that the owner began last, as long as nobody else has spoken since."""
    began: float = 0
    """When that turn was first briefed, by our clock."""
    made_for: str = ""
    standing: str = ""
    cursor: int = Field(0, ge=0, lt=2**53)
    """The journal position up to which the session has been told."""
    recalled_for: str = ""
    """The last line that a context block was made for, with these notes."""
    notes: dict[str, Any] = {}


class DshTurn(Data):
    session: Name
    subagent: bool = False
    messages: list[Message] = Field(min_length=1)
    memo: Memo = Field(default_factory=Memo)
    """A subagent starts with its parent's."""

    @property
    def chat(self) -> Chat:
        return presence.chat_of(self.session)

    @property
    def spoken(self) -> list[Message]:
        """A subagent's task looks like the owner's words, but a model wrote it."""
        return [] if self.subagent else [m for m in self.messages if m.source not in HOUSEKEEPING]

    def id_for(self, name: str) -> str:
        """The same in every request about this turn, so that a repeat is known as one."""
        return sha256(f"{self.session} {name}".encode()).hexdigest()[:19]

    def line(self, message: Message, *, verified: bool) -> Line:
        files = (Extra(kind="file", text=clipped(name, 200)) for name in message.files)
        return Line(
            id=self.id_for(message.id),
            at=moment(message.at),
            chat=self.chat,
            text=clipped(message.text.strip(), LONGEST_MESSAGE),
            extras=(*(Extra(kind="image") for _ in message.images), *files),
            speaker=OWNER_SPEAKER,
            source=message.source,
            verified=verified,
            session=self.session,
        )


class ToolCall(DshTurn):
    name: Name
    arguments: Any = None


class ToolResult(Data):
    name: Name
    at: Milliseconds
    arguments: Any = None
    failed: bool = False


class Report(DshTurn):
    at: Milliseconds
    reply: str = ""
    results: list[ToolResult] = []


def moment(milliseconds: int) -> datetime:
    """DSH may be on another machine, whose clock is ahead of ours."""
    return min(clock.from_stamp(milliseconds / 1000), clock.now())
