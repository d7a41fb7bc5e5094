"""An order: the ids that are to go. It is stored with the yes, and `applying` carries it out."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import Field

from fatfish.core import clock, journal
from fatfish.core.erasure import Erasure, orders_key
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting.plan import Parcel, Terms

ERASE = "delivery.erase"
ERASING = "ff:erase:scopes"

Rewrite = Literal["now", "later", "never"]


class Order(Terms, Parcel):
    placed: datetime = Field(default_factory=clock.now)
    edited: set[str] = set()
    """Lines that stay, without their quote of one that goes."""
    texts: set[str] = set()
    """The memories' sentences, which she may yet repeat in a turn that is under way."""
    turns: set[str] = set()
    """The turns that asked for it."""
    after: str = ""
    """The turn that said yes. It is answered first, and that answer stays."""
    learned: bool = False
    """The messages were taken back, and what came of them has yet to be added."""
    rewrite: Rewrite = "now"
    """When Redis's files are to lose it."""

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
    ids, since = {line.id for line in said}, min(line.at for line in said)
    place(
        change, scope, Order(line_ids=ids, since=since, learned=True, unsays=True, rewrite=rewrite)
    )


def place(change: Change, scope: Scope, order: Order) -> None:
    change.hset(orders_key(scope), new_id(), order.dump())
    change.sadd(ERASING, scope)
    journal.revise(change, scope)
    change.owe(ERASE, scope)
