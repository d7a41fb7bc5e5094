"""A plan: what a delete would take, and what it offers. What was shown is kept by id alone."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Self

from more_itertools import unique_everseen
from pydantic import Field

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change

OPEN_FOR = timedelta(minutes=30)
EVER = clock.from_stamp(0)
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


class Terms(Data):
    """What stays the same from a plan to the order that carries it out."""

    id: str = Field(default_factory=new_id)
    """Ids sort by time, so a greater one was made after the plan."""
    at: datetime = Field(default_factory=clock.now)
    words: list[str] = []
    """What was searched for. Until a search for them finds nothing, nothing is called clean."""
    is_shared: bool = False
    """It has a memory that she knew everywhere, so her lines in other scopes are searched too."""
    unsays: bool = False
    """The lines count as never said, so a memory that one of them superseded is true again."""
    everything: bool = False
    """Every line so far goes. Only the newest are listed."""

    @property
    def terms(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Terms.model_fields}

    def dump(self) -> str:
        """Whole, since a time that equals its default would be another when it is read."""
        return self.model_dump_json()


class Plan(Terms):
    scope: Scope
    taken: list[Item] = []
    offered: list[Choice] = []


class Parcel(Data):
    """Items that go together."""

    line_ids: set[str] = set()
    item_ids: set[str] = set()
    elsewhere: set[str] = set()
    """Her lines in other scopes, each as `<scope>:<id>`."""
    wordings: dict[str, int] = {}
    """A checksum of each memory as it was shown."""
    since: datetime = Field(default_factory=clock.now)
    """When the oldest of them was made."""

    def add(self, items: Iterable[Item]) -> Self:
        places = dict.fromkeys(LINES, self.line_ids) | {"elsewhere": self.elsewhere}
        for item in items:
            places.get(item.kind, self.item_ids).add(item.id)
            self.since = min(self.since, item.at or EVER)
            if item.kind == "memory":
                self.wordings[item.id] = checksum(item.text)
        return self

    def join(self, other: "Parcel") -> None:
        self.line_ids |= other.line_ids
        self.item_ids |= other.item_ids
        self.elsewhere |= other.elsewhere
        self.wordings |= other.wordings
        self.since = min(self.since, other.since)


class Shown(Terms):
    """A plan that waits for a yes."""

    taken: Parcel
    offered: dict[str, Parcel]
    ticked: set[str]
    query: str = ""
    chat: Chat | None = None
    """Where she has put the list to the person, if she has."""
    turns: set[str] = set()
    """In a chat, the turns that asked and showed it. They hold the words too."""

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls(
            **plan.terms,
            taken=Parcel().add(plan.taken),
            offered={one.item.id: Parcel().add(one.items) for one in plan.offered},
            ticked={one.item.id for one in plan.offered if one.ticked},
        )


def distinct(items: Iterable[Item]) -> list[Item]:
    return list(unique_everseen(items, key=lambda item: item.id))


def checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def keep(change: Change, scope: Scope, name: str, shown: Shown) -> None:
    change.hset(_key(scope), name, shown.dump())
    change.expire(_key(scope), OPEN_FOR)


def load(app: App, scope: Scope, name: str) -> Shown | None:
    shown = Shown.parse(app.db.hget(_key(scope), name))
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
            if is_over or any(erasure.takes(*one.line_ids, *one.item_ids) for one in parcels):
                close(change, erasure.scope, name)


def _key(scope: Scope) -> str:
    return f"ff:erase:{scope}:plans"
