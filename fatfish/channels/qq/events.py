"""OneBot events, read into our own message type."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from fatfish.channels.qq import segments
from fatfish.core import clock
from fatfish.core.line import Extra, Line
from fatfish.core.record import Data
from fatfish.core.scope import Chat, qq_chat

Number = Annotated[str, BeforeValidator(str), Field(pattern=r"^[0-9]{1,20}$")]
MessageId = Annotated[str, BeforeValidator(str), Field(pattern=r"^-?[0-9]{1,20}$")]

_EXTRA_OF_SEGMENT = {"image": "image", "face": "sticker", "mface": "sticker", "record": "voice"}


class MessageEvent(Data):
    model_config = ConfigDict(allow_inf_nan=False)

    message_type: Literal["private", "group"]
    self_id: Number
    user_id: Number
    group_id: Number | None = None
    message_id: MessageId
    time: float = Field(ge=0)
    message: str | list[Any] | dict[str, Any]
    sender: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _a_group_has_an_id(self) -> Self:
        if self.message_type == "group" and not self.group_id:
            raise ValueError("group_id: a group message needs one")
        return self

    @property
    def chat(self) -> Chat:
        # A temporary chat carries a group_id too, and is private all the same.
        if self.message_type == "group":
            return qq_chat(str(self.group_id), group=True)
        return qq_chat(self.user_id)

    @property
    def identity(self) -> str:
        """What makes it this message: an id alone can clash."""
        return f"{self.self_id}:{self.chat}:{self.message_id}:{self.time:.0f}"

    def to_line(self, speaker: str, now: datetime) -> Line:
        words, extras = [], []
        for segment in segments.parse(self.message):
            if segment.type == "text":
                words.append(segment.get("text"))
            elif segment.type == "at" and segment.get("qq") != self.self_id:
                words.append(f"@{segment.get('name') or segment.get('qq')}")
            elif segment.type not in ("at", "reply"):
                extras.append(Extra(kind=_EXTRA_OF_SEGMENT.get(segment.type, "unreadable")))
        sender = segments.Segment("sender", self.sender or {})
        return Line.new(
            self.chat,
            # The bridge counts whole seconds; within one, arrival gives the order.
            at=clock.from_stamp(min(now.timestamp(), self.time + 0.999)),
            text="".join(words).strip(),
            extras=extras,
            speaker=speaker,
            name=(sender.get("card") or sender.get("nickname"))[:60],
            ref=self.message_id,
        )

    def addresses(self, names: Iterable[str]) -> bool:
        """Whether it is an @ to her, or calls her by name."""
        parts = segments.parse(self.message)
        if any(part.type == "at" and part.get("qq") == self.self_id for part in parts):
            return True
        name = "|".join(map(re.escape, names))
        return bool(re.search(rf"(^|\W)({name})($|\W|[你在呀啊])", segments.text_of(parts)))
