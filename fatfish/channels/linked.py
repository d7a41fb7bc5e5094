"""A channel that is linked by scanning a code, and then listens on a connection of its own."""

from dataclasses import dataclass, field
from datetime import timedelta
from typing import Literal

from fatfish.core import config, outage
from fatfish.core.app import App
from fatfish.core.channel import Channel
from fatfish.core.faults import Finding, finding
from fatfish.core.jobs import Job
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.link import LISTEN, Link
from fatfish.core.settings.waiting import Debounce
from fatfish.core.store import Change

ScanState = Literal["waiting", "scanned", "needs_digits", "expired", "refused", "done"]


@dataclass(frozen=True)
class Card:
    """What the console says of the channel. Each text is a pair: Chinese, then English."""

    title: tuple[str, str]
    about: tuple[str, str]
    how: tuple[str, str]
    """Shown beside the code."""
    is_experimental: bool = False


@dataclass(frozen=True)
class Scan:
    state: ScanState
    url: str = ""
    """What a new code holds."""
    ticket: dict[str, str] = field(default_factory=dict)
    """What the next poll needs. It never reaches the browser. Empty keeps the last one."""
    link: config.Tree = field(default_factory=dict)
    """Once it is done: the `account`, the `secret`, the scanner as `owner`, and any more."""


class LinkedChannel(Channel):
    """Its settings are a `Link`, and its chats are `<name>:private:<id>` and `<name>:group:<id>`.

    Its section of `faults.toml` has `ok`, and each cause for which it is ever `Unreachable`.
    """

    card: Card

    def new_code(self, app: App) -> Scan:
        """Raises `Unreachable` if the platform gives none."""
        raise NotImplementedError

    def poll_code(self, app: App, ticket: dict[str, str], digits: str) -> Scan:
        """`digits` are what the person typed after `needs_digits`. May raise `Unreachable`."""
        raise NotImplementedError

    def listen(self, app: App, job: Job) -> timedelta | None:
        """Take events while `listening.goes_on`. May return a pause that the platform asks for.

        It runs only while the link is on, and in one process. `Unreachable` is shown as an outage
        and tried again. Call `outage.end` once connected, and `listening.note_contact` often.
        """
        raise NotImplementedError

    def link(self, settings: Settings) -> Link:
        return settings.links[self.name]

    def owner_chat(self, app: App) -> Chat | None:
        link = self.link(app.settings)
        return Chat(f"{self.name}:private:{link.owner}") if link.is_on and link.owner else None

    def is_owners(self, settings: Settings, chat: Chat) -> bool:
        link = self.link(settings)
        return link.is_on and chat.peer == link.owner

    def chat_of(self, scope: Scope) -> Chat | None:
        kind, _, peer = scope.rpartition(":")
        place = {f"person:{self.name}": "private", f"group:{self.name}": "group"}.get(kind)
        return Chat(f"{self.name}:{place}:{peer}") if place else None

    def debounce(self, settings: Settings) -> Debounce:
        return self.link(settings).debounce

    def check(self, app: App) -> list[Finding]:
        if not self.link(app.settings).is_on:
            return []
        away = outage.current(app, self.name)
        return [finding(self.faults, "fail", away.cause) if away else finding(self.faults, "ok")]

    def started(self, change: Change) -> None:
        change.owe(LISTEN, self.name)

    def restored(self, change: Change) -> None:
        self.started(change)

    def cleared(self, change: Change) -> None:
        self.started(change)


def linked_channels(app: App) -> dict[str, LinkedChannel]:
    return {name: one for name, one in app.channels.items() if isinstance(one, LinkedChannel)}
