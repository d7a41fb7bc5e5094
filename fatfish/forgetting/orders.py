"""True delete, as far as memory goes: the record goes at once, and an order removes its traces.

`applying` carries the order out in every capability.
"""

from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, orders_key
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import paraphrases
from fatfish.memory import comparing, revising, store
from fatfish.memory.record import Memory, Version

ERASE = "delivery.erase"
ERASING = "ff:erase:scopes"
# Shorter than these, a text would be found in lines that have nothing to do with it.
SHORTEST_TEXT, SHORTEST_PART = 2, 4


class Order(Data):
    at: datetime
    since: datetime
    """When the oldest thing that it names was made."""
    line_ids: set[str] = set()
    turns: set[str] = set()
    """Every line of these turns goes."""
    answered: set[str] = set()
    """Her lines in these turns go."""
    texts: set[str] = set()
    facts: list[paraphrases.Fact] = []
    """A line that says one of these in other words goes too."""
    memory_ids: set[str] = set()
    """Deleted already. What they superseded goes with them."""
    speakers: set[str] = set()
    """In a group, whose memories they were. Another member's own words are not theirs to delete."""
    replies: bool = True
    learned: bool = False
    """What was learned from the lines goes too."""
    everything: bool = False
    after: str = ""
    """The turn that said yes to this. It is answered first, and the answer stays."""

    @classmethod
    def new(cls, **fields: Any) -> Self:
        return cls(at=clock.now(), since=clock.now(), **fields)


def place(change: Change, scope: Scope, order: Order) -> None:
    change.hset(orders_key(scope), new_id(), order.dump())
    change.sadd(ERASING, scope)
    journal.revise(change, scope)
    change.owe(ERASE, scope)


def erase_lines(
    change: Change,
    scope: Scope,
    line_ids: Iterable[str],
    *,
    learned: bool = True,
    replies: bool = True,
) -> None:
    """Remove messages, whatever was built on them, and by default what she learned from them."""
    order = Order.new(line_ids=set(line_ids), learned=learned, replies=replies)
    place(change, scope, order)


def erase_scope(change: Change, scope: Scope) -> None:
    place(change, scope, Order(at=clock.now(), since=clock.from_stamp(0), everything=True))


def delete(
    change: Change, scope: Scope, memories: Iterable[Memory], order: Order | None = None
) -> None:
    """`order` names whatever else must go with them."""
    order = order or Order.new()
    for memory in memories:
        store.drop(change, memory)
        _include(order, memory)
    place(change, scope, order)


def take_relatives(app: App, change: Change, scope: Scope, order: Order) -> None:
    """Delete the other memories that say the same or were superseded, and add them to the order."""
    if not (order.texts or order.everything):
        return
    others = list(store.every(app, scope))
    while found := _relatives(others, order):
        others = [memory for memory in others if memory.id not in found]
        for memory in found.values():
            store.drop(change, memory)
            if not order.everything:
                _include(order, memory)


def scrub(app: App, erasure: Erasure, learned: bool) -> None:
    """A memory that stays may quote a line that goes, or have come from one."""
    gone, now = erasure.line_ids if learned else frozenset(), clock.now()
    stored, changed, dropped = list(store.every(app, erasure.scope)), {}, set()
    with app.change() as change:
        for memory in stored:
            quoted = f"{memory.snippet}\n{memory.stored_cues}\n{memory.stored_history}"
            if not erasure.touches(quoted, memory.past_line_ids.union(memory.line_ids)):
                continue
            if left := revising.without_lines(memory, gone, now):
                changed[memory.id] = _scrubbed(left, erasure)
            else:
                store.drop(change, memory)
                dropped.add(memory.id)
        for memory in stored:
            if memory.replaced_by in dropped and memory.id not in dropped:
                changed[memory.id] = revising.restored(changed.get(memory.id, memory), now)
            if memory.id in changed:
                store.save(change, changed[memory.id], memory)


def _include(order: Order, memory: Memory) -> None:
    order.memory_ids.add(memory.id)
    if memory.scope.is_group and memory.speaker:
        order.speakers.add(memory.speaker)
    order.since = min(order.since, clock.from_stamp(memory.first_seen))
    for version in (*memory.history, memory.as_version(until=0)):
        order.line_ids.update(version.stored_lines.split())
        if len(version.text) >= SHORTEST_TEXT:
            order.texts.add(version.text)
        order.texts.update(paraphrases.codes(version.text))
        if (fact := paraphrases.Fact.of(version.text)) and fact not in order.facts:
            order.facts.append(fact)
        # The same fact as the person put it, or as she would say it back to them.
        is_the_fact = comparing.coverage(version.text, version.snippet, things=True) > 0.5
        parts = comparing.bare(version.text), comparing.bare(version.snippet if is_the_fact else "")
        order.texts.update(part for part in parts if len(part) >= SHORTEST_PART)


def _relatives(memories: Iterable[Memory], order: Order) -> dict[str, Memory]:
    """Holding the words is not enough: 妈妈喜欢猫 is another fact than 喜欢猫."""
    texts = set(map(comparing.canonical, order.texts))

    def says_it(memory: Memory) -> bool:
        parts = memory.text, *comparing.clauses(memory.text)
        is_theirs = not order.speakers or memory.speaker in order.speakers
        return is_theirs and not texts.isdisjoint(map(comparing.canonical, parts))

    return {
        memory.id: memory
        for memory in memories
        if order.everything or memory.replaced_by in order.memory_ids or says_it(memory)
    }


def _scrubbed(memory: Memory, erasure: Erasure) -> Memory:
    def without(version: Version) -> Version:
        ids = version.stored_lines.split()
        version.snippet = "" if erasure.touches(version.snippet, ids) else version.snippet
        version.stored_lines = " ".join(id for id in ids if id not in erasure.line_ids)
        version.stored_cues = " ".join(
            c for c in version.stored_cues.split() if not erasure.holds(c)
        )
        return version

    history = (without(one) for one in memory.history if not erasure.holds(one.text))
    return memory.with_history(history).but(**without(memory.as_version(until=0)).wording)
