"""A message as Tencent sends it, and as a line of ours."""

import json
import re
from base64 import b64decode
from contextlib import suppress
from datetime import datetime

from pydantic import AwareDatetime, Field

from fatfish.channels.arrivals import TRANSCRIBED, quote
from fatfish.core import clock
from fatfish.core.line import LONGEST_MESSAGE, Extra, Line
from fatfish.core.record import Data
from fatfish.core.scope import PLATFORM_ID, Chat
from fatfish.core.text import clipped, label

NAME = "qqbot"
QUOTES = 103

_FACE = re.compile(r'<faceType=\d+,faceId="[^"<>]*",ext="([^"<>]*)">')
_OPEN_ID = f"^({PLATFORM_ID})?$"


def chat_of(peer: str, *, group: bool) -> Chat:
    return Chat(f"{NAME}:{'group' if group else 'private'}:{peer}")


class Attachment(Data):
    content_type: str = ""
    url: str = ""
    filename: str = ""
    asr_refer_text: str = ""

    @property
    def extra(self) -> Extra:
        if self.asr_refer_text:
            return TRANSCRIBED
        if self.content_type.startswith("image") and self.url:
            return Extra(kind="image", ref=re.sub("^(?!https?://)/*", "https://", self.url))
        if self.content_type.startswith(("voice", "audio")):
            return Extra(kind="unreadable", text="语音")
        return Extra(kind="file", text=clipped(self.filename, 100))


class Author(Data):
    user_openid: str = Field("", pattern=_OPEN_ID)
    member_openid: str = Field("", pattern=_OPEN_ID)
    username: str = ""


class Element(Data):
    content: str = ""
    attachments: list[Attachment] = []


class Message(Element):
    id: str = Field(min_length=1)
    author: Author
    group_openid: str = Field("", pattern=_OPEN_ID)
    timestamp: AwareDatetime | None = None
    message_type: int = 0
    msg_elements: list[Element] = []

    @property
    def person(self) -> str:
        return self.author.member_openid if self.group_openid else self.author.user_openid

    @property
    def chat(self) -> Chat:
        return chat_of(self.group_openid or self.person, group=bool(self.group_openid))

    @property
    def sent_at(self) -> datetime:
        return min(self.timestamp or clock.now(), clock.now())

    def to_line(self, speaker: str) -> Line:
        said = (_words(self.content), *(one.asr_refer_text for one in self.attachments))
        extras = [one.extra for one in self.attachments]
        for quoted in self.msg_elements[:1] if self.message_type == QUOTES else ():
            extras[:0] = [quote(words)] if (words := _words(quoted.content)) else []
            extras += [one.extra for one in quoted.attachments if one.extra.ref]
        return Line.new(
            self.chat,
            at=self.sent_at,
            text=" ".join(filter(None, said))[:LONGEST_MESSAGE],
            extras=extras,
            speaker=speaker,
            name=label(self.author.username),
            ref=self.id,
        )


def _words(content: str) -> str:
    return _FACE.sub(_face, content).strip()


def _face(found: re.Match[str]) -> str:
    """A face carries its name. A sticker has none, and comes as an attachment."""
    with suppress(ValueError, TypeError, KeyError):
        name = label(json.loads(b64decode(found[1]))["text"])
        return f"[{name}]" if name else ""
    return "[表情]"
