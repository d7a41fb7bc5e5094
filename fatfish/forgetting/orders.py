"""An order: the ids that are to go. It is stored with the yes, and `applying` carries it out."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import Field

from fatfish.core import clock, journal
from fatfish.core.erasure import Erasure, orders_key
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting.plan import Parcel

ERASE = "delivery.erase"
ERASING = "ff:erase:scopes"

Rewrite = Literal["now", "later", "never"]


class Order(Data):
    at: datetime
    """When it was shown. What was made of it since then goes too."""
    plan: str = Field(default_factory=new_id)
    """The id of its plan. Ids sort by time, so a greater one was made since."""
    placed: datetime = Field(default_factory=clock.now)
    since: datetime
    """When the oldest thing that it names was made."""
    line_ids: set[str] = set()
    item_ids: set[str] = set()
    edited: set[str] = set()
    """Lines that stay, without their quote of one that goes."""
    texts: set[str] = set()
    """The memories' sentences, which she may yet repeat in a turn that is under way."""
    words: list[str] = []
    turns: set[str] = set()
    """The turns that asked for it."""
    after: str = ""
    """The turn that said yes. It is answered first, and that answer stays."""
    learned: bool = False
    """The messages were taken back, and what came of them has yet to be added."""
    unsays: bool = False
    everything: bool = False
    rewrite: Rewrite = "now"
    """When Redis's files are to lose it."""

    def add(self, parcel: Parcel) -> None:
        self.line_ids.update(parcel.lines)
        self.item_ids.update(parcel.items)
        self.since = min(self.since, parcel.since)

    def erasure(self, scope: Scope) -> Erasure:
        return Erasure(
            scope,
            line_ids=frozenset(self.line_ids | self.turns),
            item_ids=frozenset(self.item_ids),
            since=self.since,
            edited=frozenset(self.edited),
            everything=self.everything,
        )


def take_back(
    change: Change, scope: Scope, said: Collection[Line], rewrite: Rewrite = "now"
) -> None:
    """Delete messages, with whatever came of them."""
    order = Order(
        at=clock.now(),
        since=min(line.at for line in said),
        line_ids={line.id for line in said},
        learned=True,
        unsays=True,
        rewrite=rewrite,
    )
    place(change, scope, order)


def place(change: Change, scope: Scope, order: Order) -> None:
    change.hset(orders_key(scope), new_id(), order.dump())
    change.sadd(ERASING, scope)
    journal.revise(change, scope)
    change.owe(ERASE, scope)
