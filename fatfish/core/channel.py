"""What the rest of her may ask of a channel, and the ways in which a send can come to nothing."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.faults import Finding
from fatfish.core.jobs import Work
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.waiting import Debounce
from fatfish.core.store import Change


class Unreachable(Exception):
    """Nothing was sent, and nothing can be just now. The argument is a code for the cause."""


def reason(zh: str, en: str) -> str:
    """Why a message did not leave, in both of the console's languages, as one string to store."""
    return f"{' '.join(en.split())}\n{zh}"


def words_of(stored: str) -> tuple[str, str]:
    """The Chinese and the English of a `reason`. Format 1 has only one of them."""
    en, _, zh = stored.partition("\n")
    return zh or en, en


class NotSent(Exception):
    """Its words are for the console, and never quote the message."""

    def __init__(self, zh: str, en: str) -> None:
        super().__init__(en)
        self.zh, self.en, self.reason = zh, en, reason(zh, en)


class Refused(NotSent):
    """The platform said no, so nothing was sent.

    What was refused, or may have been, `of_content` is never sent through another chat platform.
    """

    def __init__(
        self, zh: str, en: str, *, for_good: bool = False, of_content: bool = False
    ) -> None:
        super().__init__(zh, en)
        self.for_good, self.of_content = for_good, of_content


class Shut(Refused):
    """She may not write there until the person does. A reminder waits for that, however long."""

    def __init__(self) -> None:
        super().__init__(
            "平台要等你在那边再说一句，才让她接着发", "she may send more once you write there again"
        )


class Unknown(NotSent):
    """It may or may not have been sent."""

    def __init__(
        self, zh: str = "那边没说发出去没有", en: str = "the platform did not confirm it"
    ) -> None:
        super().__init__(zh, en)


class Withheld(NotSent):
    """Not sent, and never to be: a dry run, or a place that is closed."""


class Muted(Withheld):
    """She may not speak in this group just now. A reminder waits; anything else would go stale."""

    def __init__(self) -> None:
        super().__init__("她在这个群里被禁言了", "she is muted in this group")


@dataclass(frozen=True)
class Part:
    """One message on the platform."""

    text: str = ""
    image: str = ""
    mention: str = ""
    """The speaker to address, in a group."""
    pause: float = 0
    """Seconds to wait after the part before it, while she is shown typing."""
    gap: float = 0
    """Seconds that must separate it from a send to any other chat of the channel."""
    row: str = ""
    """Its row in the outbox, once it has one. It is the same on every try."""
    audio: str = ""
    """The stored sound of `text`, to send in its place: mono 16-bit WAV."""


class Channel:
    """A platform. It overrides what it has and what it can do; the defaults are to do nothing."""

    name: str
    """The first word of its chats, and its name in an outage."""
    title: str
    """What she calls the place."""
    faults: str = ""
    """Its section of `faults.toml`, if the owner is to be alerted when it is away."""
    keeps_history: bool = False
    """It shows the model each chat's history itself, so ours leaves those lines out."""
    sends_images: bool = False
    sends_voice: bool = False
    """Whether `send` can carry a part's `audio`. Elsewhere she says the same words as text."""
    is_chat: bool = True
    """Whether people talk there. A channel that only rings the owner's phone is none."""
    takes_notices: bool = True
    """Whether the owner's reminders and notices may be sent here unasked."""
    jobs: Mapping[str, tuple[Work, ...]] = {}
    """By kind: the work, and perhaps what to do once that keeps crashing."""
    ticks: Mapping[str, int] = {}
    """The kinds of job that beat owes, and the seconds between."""
    local_keys: Sequence[str] = ()
    """Prefixes of the keys that are about this installation's connection, and in no backup."""
    lasting_keys: Sequence[str] = ()
    """Prefixes of the keys that stay when all her data is cleared."""

    # Sending

    def shape(self, app: App, scope: Scope, chat: Chat, text: str) -> list[Part]:
        """Turn a reply into the messages that carry it."""
        return [Part(text)]

    def send(self, app: App, scope: Scope, chat: Chat, part: Part) -> str:
        """Returns the platform's id for the message, or raises one of the errors above."""
        raise Withheld("这个渠道发不了消息", "nothing can be sent on this channel")

    def find(
        self, app: App, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
    ) -> str | None:
        """The id of the part if it went out after all, or None if it surely did not.

        `taken` tells the ids that belong to other rows. Raises `Unknown` if there is no telling.
        """
        raise Unknown

    def gap_before(self, settings: Settings, part: Part) -> float:
        """Seconds that must separate this send from any other on the channel."""
        return part.gap

    def is_muted(self, app: App, chat: Chat) -> bool:
        """Whether she may not speak in this group just now, so that thinking would be in vain."""
        return False

    def show_typing(self, change: Change, chat: Chat) -> None:
        """She pauses between two bubbles."""

    # Reaching people

    def owner_chat(self, app: App) -> Chat | None:
        """Where she can speak first to the owner."""
        return None

    def last_resort(self, app: App) -> Chat | None:
        """Where a reminder of the owner's goes when it can reach none of the owner's chats."""
        return None

    def is_owners(self, settings: Settings, chat: Chat) -> bool:
        """Whether a reminder that the owner asked for in this chat may still go there."""
        return False

    def reaches(self, app: App, chat: Chat, at: datetime) -> bool:
        """Whether she could write there unasked at that time, if nobody writes before.

        It is about the platform's windows and quotas. An outage is not its concern.
        """
        return True

    def chat_of(self, scope: Scope) -> Chat | None:
        """Where another person, or a group, is reached unasked."""
        return None

    # Receiving

    def debounce(self, settings: Settings) -> Debounce | None:
        """How long she waits for more before she answers."""
        return None

    def most_images(self, settings: Settings) -> int | None:
        """How many of a turn's images the model is shown."""
        return None

    # Upkeep

    def prepare(self, app: App) -> None:
        """The store is being opened."""

    def started(self, change: Change) -> None:
        """A worker has started, so events may have been missed."""

    def check(self, app: App) -> Iterable[Finding]:
        """For the doctor."""
        return ()

    def kept(self, app: App, scope: Scope, since: datetime) -> Iterable[Item]:
        """The words that it stores, for a delete to search and show. Older ones may be left out."""
        return ()

    def forget(self, app: App, erasure: Erasure) -> None:
        """Its share of a true delete. May run twice."""

    def restored(self, change: Change) -> None:
        """All her data has been replaced by a backup's."""

    def cleared(self, change: Change) -> None:
        """All her data has been cleared."""


def owner_chat(app: App) -> Chat:
    """Where the owner's reminders and notices go. The console is the last resort."""
    chats = (one.owner_chat(app) for one in app.channels.values() if one.takes_notices)
    return next(filter(None, chats))


def muted_key(scope: Scope) -> str:
    """A channel keeps this while she may be muted in a group. Only then does a turn ask it."""
    return f"ff:muted:{scope}"


def is_history(app: App, line: Line) -> bool:
    """Whether the line belongs in the history that we show the model."""
    return not app.channel(line.chat).keeps_history
