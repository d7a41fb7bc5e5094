"""A plan: what a delete would take, and what it offers. What was shown is kept by id alone."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Self

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change

OPEN_FOR = timedelta(minutes=30)
LINES = "line", "reply"
"""The kinds of item that are lines: theirs, and hers."""


@dataclass(frozen=True)
class Choice:
    item: Item
    along: tuple[Item, ...] = ()
    """What goes with it."""
    ticked: bool = False

    @property
    def items(self) -> tuple[Item, ...]:
        return self.item, *self.along


@dataclass
class Plan:
    scope: Scope
    taken: list[Item] = field(default_factory=list)
    offered: list[Choice] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    """What was searched for. Until a search for them finds nothing, nothing is called clean."""
    unsays: bool = False
    """The lines count as never said, so a memory that one of them superseded is true again."""
    everything: bool = False
    """Every line so far goes. Only the newest are among `taken`."""
    at: datetime = field(default_factory=clock.now)
    id: str = field(default_factory=new_id)


class Parcel(Data):
    """Items that go together."""

    lines: list[str] = []
    items: list[str] = []
    wordings: dict[str, int] = {}
    """A checksum of each memory as it was shown."""
    since: datetime
    ticked: bool = False

    @classmethod
    def of(cls, items: Iterable[Item], *, ticked: bool = False) -> Self:
        parcel = cls(since=clock.now(), ticked=ticked)
        for item in items:
            (parcel.lines if item.kind in LINES else parcel.items).append(item.id)
            parcel.since = min(parcel.since, item.at or clock.from_stamp(0))
            if item.kind == "memory":
                parcel.wordings[item.id] = checksum(item.text)
        return parcel


class Shown(Data):
    """A plan that waits for a yes."""

    id: str
    at: datetime
    taken: Parcel
    offered: dict[str, Parcel] = {}
    words: list[str] = []
    unsays: bool = False
    everything: bool = False
    query: str = ""
    chat: Chat | None = None
    """Where she has put the list to the person, if she has."""
    turns: set[str] = set()
    """In a chat, the turns that asked and showed it. They hold the words too."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(
            id=plan.id,
            at=plan.at,
            taken=Parcel.of(plan.taken),
            offered={one.item.id: Parcel.of(one.items, ticked=one.ticked) for one in plan.offered},
            words=plan.words,
            unsays=plan.unsays,
            everything=plan.everything,
        )


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def keep(change: Change, scope: Scope, name: str, shown: Shown) -> None:
    change.hset(_key(scope), name, shown.dump())
    change.expire(_key(scope), OPEN_FOR)


def load(app: App, scope: Scope, name: str) -> Shown | None:
    stored = app.db.hget(_key(scope), name)
    shown = Shown.model_validate_json(stored) if stored else None
    return shown if shown and clock.now() < shown.at + OPEN_FOR else None


def close(change: Change, scope: Scope, name: str) -> None:
    change.hdel(_key(scope), name)


def forget(app: App, erasure: Erasure) -> None:
    """A plan that names what goes is out of date, and holds its words."""
    with app.change() as change:
        for name, stored in app.db.hgetall(_key(erasure.scope)).items():
            shown = Shown.model_validate_json(stored)
            parcels = shown.taken, *shown.offered.values()
            is_over = clock.now() >= shown.at + OPEN_FOR
            if is_over or any(erasure.takes(*one.lines, *one.items) for one in parcels):
                close(change, erasure.scope, name)


def _key(scope: Scope) -> str:
    return f"ff:erase:{scope}:plans"
