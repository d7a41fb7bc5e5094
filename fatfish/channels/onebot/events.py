"""OneBot events, typed. Fields that we do not know are ignored."""

from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from fatfish.channels.onebot import addressing, reading, segments
from fatfish.channels.onebot.chats import qq_chat
from fatfish.core import clock
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Chat

Number = Annotated[str, BeforeValidator(str), Field(pattern=r"^[0-9]{1,20}$")]
MessageId = Annotated[str, BeforeValidator(str), Field(pattern=r"^-?[0-9]{1,20}$")]
NumberOrNone = Annotated[Number | None, BeforeValidator(lambda value: value or None)]


def identity(chat: Chat, message_id: str) -> str:
    return f"{chat}:{message_id}"


class Event(Data):
    model_config = ConfigDict(allow_inf_nan=False)

    self_id: Number
    user_id: Number
    group_id: NumberOrNone = None
    target_id: NumberOrNone = None
    time: float = Field(ge=0)

    def sent_at(self, now: datetime) -> datetime:
        """The bridge counts whole seconds; within one, arrival gives the order."""
        return clock.from_stamp(min(now.timestamp(), self.time + 0.999))


class Notice(Event):
    """A withdrawal, a poke, a mute or typing."""

    message_id: MessageId | None = None
    sender_id: NumberOrNone = None
    event_type: int | None = None
    status_text: str | None = None
    duration: float = 0

    @property
    def chat(self) -> Chat:
        return qq_chat(self.group_id or self.user_id, group=bool(self.group_id))

    @property
    def pokes_her(self) -> bool:
        # In private NapCat puts the other person in user_id, whoever poked.
        return self.target_id == self.self_id != (self.sender_id or self.user_id)


class MessageEvent(Event):
    message_type: Literal["private", "group"]
    message_id: MessageId
    message: str | list[Any] | dict[str, Any]
    sender: dict[str, Any] | None = None

    @model_validator(mode="after")
    def _a_group_has_an_id(self) -> Self:
        if self.message_type == "group" and not self.group_id:
            raise ValueError("group_id: a group message needs one")
        return self

    @property
    def is_hers(self) -> bool:
        return self.user_id == self.self_id

    @property
    def chat(self) -> Chat:
        # A temporary chat carries a group_id too, and is private all the same.
        if self.message_type == "group":
            return qq_chat(str(self.group_id), group=True)
        return qq_chat((self.is_hers and self.target_id) or self.user_id)

    @property
    def identity(self) -> str:
        return identity(self.chat, self.message_id)

    @property
    def second(self) -> str:
        """What tells it from another message with the same id."""
        return f"{self.time:.0f}"

    @property
    def name(self) -> str:
        sender = segments.fields(self.sender)
        return (sender.get("card") or sender.get("nickname"))[:60]

    def calls_her(self, names: Iterable[str]) -> bool:
        """By an @ or by name. An @ to a member who has taken her name is neither."""
        parsed = segments.parse(self.message)
        has_at = any(one.type == "at" and one.get("qq") == self.self_id for one in parsed)
        words = "".join(one.get("text") if one.type == "text" else " " for one in parsed)
        return has_at or addressing.calls(words, names)

    def to_line(self, speaker: str, now: datetime, her_name: str) -> Line:
        parsed = segments.parse(self.message)
        text, extras = reading.read(parsed, self.self_id, her_name, forwards=True)
        return Line.new(
            self.chat,
            at=self.sent_at(now),
            text=text,
            extras=extras,
            mentions=reading.mentions(parsed, self.self_id),
            speaker=speaker,
            name=self.name,
            ref=self.message_id,
        )
