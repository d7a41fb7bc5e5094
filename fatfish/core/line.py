"""Our own message type: what every channel translates to, and what the journal keeps."""

from datetime import datetime
from typing import Any, Literal, Self

from fatfish.core import clock
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.scope import Chat
from fatfish.core.text import enclosed, label

LONGEST_MESSAGE = 100_000
OWNER_SPEAKER = "owner"
RETOLD = "said:"
"""Before a line's id, the address at which `fish_read` opens a retelling."""

LineKind = Literal["chat", "proactive", "reminder", "chatter", "command", "notice"]
# The other kinds are kept and shown, but are no part of a conversation: not history, not learned.
CONVERSATION: tuple[LineKind, ...] = ("chat", "proactive", "reminder")

EXTRA_LABELS = {
    "image": "图片",
    "sticker": "表情",
    "quote": "引用",
    "forward": "转发的聊天记录",
    "card": "分享",
    "file": "文件",
    "voice": "语音",
    "poke": "戳一戳",
    "unreadable": "读不了的内容",
}


class Extra(Data):
    """Something that came with a message, and is not the speaker's own words."""

    kind: str
    text: str = ""
    """A caption, the quoted words, a file's name."""
    media: str = ""
    """The id of a stored image."""
    audio: str = ""
    """The id of the stored sound of her voice message."""
    ref: str = ""
    """What the channel needs to fetch it, while that is still to be done."""
    quoted: str = ""
    """The id of the line that a quote copies."""

    @classmethod
    def unreadable(cls, what: str) -> Self:
        return cls(kind="unreadable", text=what)

    def __str__(self) -> str:
        label = EXTRA_LABELS.get(self.kind, self.kind)
        return enclosed(f"{label}：{self.text}" if self.text else label)


class Mention(Data):
    """Someone else whom a message names with an @."""

    speaker: str
    name: str = ""

    def __str__(self) -> str:
        """As it reads in the message's text."""
        return f"@{label(self.name) or '群友'}({self.speaker.partition(':')[2]})"


class Line(Data, frozen=True):
    id: str
    at: datetime
    """When it was sent."""
    chat: Chat
    role: Literal["user", "assistant"] = "user"
    kind: LineKind = "chat"
    text: str = ""
    extras: tuple[Extra, ...] = ()
    mentions: tuple[Mention, ...] = ()
    """As the platform vouches for them: anyone can type what looks like one."""
    speaker: str = ""
    """Who, by the platform's id: `qq:<id>`, `bili:<uid>`, or `owner` in the owner's scope."""
    name: str = ""
    """The nickname. For display only: anyone can take any name."""
    source: str = ""
    """What produced the line. Empty where the platform vouches for the speaker."""
    verified: bool = True
    session: str = ""
    preset: str = ""
    turn: str = ""
    """Shared by the lines that a turn answered and by her reply."""
    ref: str = ""
    """The platform's id for the message."""

    @classmethod
    def new(cls, chat: Chat, **fields: Any) -> Self:
        return cls(**{"id": new_id(), "at": clock.now(), "chat": chat, **fields})

    @property
    def content(self) -> str:
        """The words, and a note for each thing that came with them."""
        if not self.extras:
            return self.text
        return " ".join(filter(None, [self.text, *map(str, self.extras)]))

    @property
    def is_retold(self) -> bool:
        """She said it after reading a group or a page."""
        return self.role == "assistant" and not self.verified and not self.session

    @property
    def for_model(self) -> str:
        """`content`, unless it may repeat a stranger's orders. Then, only where to read it."""
        return f"（转述了别人写的话，原文在 {RETOLD}{self.id}）" if self.is_retold else self.content
