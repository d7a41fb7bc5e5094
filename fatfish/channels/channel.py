"""What the outbox needs from a channel, and the ways in which a send can come to nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from importlib import import_module
from typing import Protocol, cast

from fatfish.core.fish import Fish
from fatfish.core.scope import Chat, Scope

QQ_GAP_SECONDS = 0.5


class Unreachable(Exception):
    """Nothing was sent, and nothing can be just now. The argument is a code for the cause."""


class Refused(Exception):
    """The platform said no, so nothing was sent. The argument says why, for the console."""

    def __init__(self, reason: str, *, for_good: bool = False) -> None:
        super().__init__(reason)
        self.for_good = for_good


class Unknown(Exception):
    """It may or may not have been sent."""


class Withheld(Exception):
    """Not sent, and never to be: a dry run, or a place that is closed. The argument says why."""


@dataclass(frozen=True)
class Part:
    """One message on the platform."""

    text: str = ""
    image: str = ""
    mention: str = ""
    """The speaker to address, in a group."""
    pause: float = 0
    """Seconds to wait after the part before it, while `delivery.<channel>-typing` shows why."""
    gap: float = 0
    """Seconds that must separate it from a send to any other chat of the channel."""


class Channel(Protocol):
    """Met by the module `sending` of each channel that she sends on."""

    def shape(self, fish: Fish, scope: Scope, chat: Chat, text: str) -> list[Part]:
        """Turn a reply into the messages that carry it."""

    def send(self, fish: Fish, scope: Scope, chat: Chat, part: Part) -> str:
        """Returns the platform's id for the message."""

    def find(
        self, fish: Fish, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
    ) -> str | None:
        """The id of the part if it went out after all, or None if it surely did not.

        `taken` tells the ids that belong to other rows. Raises `Unknown` if there is no telling.
        """


def gap_before(fish: Fish, chat: Chat, part: Part) -> float:
    """On QQ the pacing covers whatever she sends, shaped or not: bursts time out there."""
    is_paced = chat.channel == "qq" and fish.settings.qq.pacing.enabled
    return QQ_GAP_SECONDS if is_paced else part.gap


def channel_of(chat: Chat) -> Channel:
    return cast(Channel, import_module(f"fatfish.channels.{chat.channel}.sending"))
