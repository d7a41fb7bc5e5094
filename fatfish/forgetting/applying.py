"""Applying a plan: the yes makes an order, and a job carries it out, with no model.

Each step may run twice. The order is the last thing to go, and only then are Redis's files
rewritten.
"""

from collections.abc import Collection
from datetime import datetime, timedelta
from operator import itemgetter

from more_itertools import map_reduce

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.erasure import Item, orders_key
from fatfish.core.errors import BadInput
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Extra, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import conversation, disk, lines, memories, orders, outcomes
from fatfish.forgetting.orders import Order
from fatfish.forgetting.plan import EVER, Plan, Shown, checksum
from fatfish.forgetting.words import Words
from fatfish.memory import store
from fatfish.outbox import post

ANSWER_FIRST = timedelta(seconds=5)
SOON = timedelta(milliseconds=200)
DROPPED_AT_ONCE = 200
"""So many memories go with the yes itself, and the rest in the job."""
QUOTED_WITHIN_LINES = 200
GONE_QUOTE = Extra(kind="unreadable", text="引用的消息已经撤回或删除了")


def accept(
    app: App, change: Change, scope: Scope, shown: Shown, ticked: Collection[str], after: str = ""
) -> Order:
    """Delete what the plan takes, and those of its offers that were ticked."""
    if not shown.offered.keys() >= set(ticked):
        raise BadInput("ticked: 清单里没有这一项", "ticked", en="the list has no such item")
    order = Order(**shown.terms, turns={*shown.turns, after} - {""}, after=after)
    order.since = EVER if shown.everything else shown.at
    for parcel in (shown.taken, *(shown.offered[id] for id in ticked)):
        order.join(parcel)
    going = memories.load(app, order.wordings)
    if any(checksum(memory.text) != order.wordings[memory.id] for memory in going):
        raise BadInput(
            "清单里有一段记忆刚刚改过，什么都没删。请重新看一遍清单。",
            "plan",
            en="a memory on the list has just changed, so nothing was deleted; look again",
        )
    first = going[:DROPPED_AT_ONCE]
    order.texts = {version.text for memory in first for version in memories.versions(memory)}
    _widen(app, scope, order)
    for memory in first:
        store.drop(change, memory)
    orders.place(change, scope, order)
    parts = (id.rpartition(":") for id in order.elsewhere)
    for other, ids in map_reduce(parts, itemgetter(0), itemgetter(2), set).items():
        orders.place(change, Scope(other), Order(line_ids=ids, since=order.since))
    return order


def take_only(app: App, plan: Plan) -> None:
    """For a caller that has seen no plan, and so has chosen none of its offers."""
    with app.change() as change:
        accept(app, change, plan.scope, Shown.of(plan), ())


def carry_out(app: App, job: Job) -> datetime | None:
    """The job `delivery.erase`. Its key is a scope."""
    scope, key = Scope(job.key), orders_key(Scope(job.key))
    for name, stored in sorted(app.db.hgetall(key).items()):
        order = Order.model_validate_json(stored)
        yes = inbox.get(app, scope, order.after) if order.after else None
        if yes and clock.now() < order.placed + ANSWER_FIRST:
            return clock.now() + SOON
        if order.everything:
            order.line_ids.update(one.id for one in journal.between(app, scope, None, order.at))
        _widen(app, scope, order)
        _erase(app, job, name, order)
        # A turn under way may have answered before it was stopped.
        while _widen(app, scope, order):
            _erase(app, job, name, order)
        with job.change() as change:
            change.hdel(key, name)
            disk.owe(change, order.rewrite)
    with job.change() as change:
        change.require("EXISTS", key, equals=0)
        change.srem(orders.ERASING, scope)
    return None


def _erase(app: App, job: Job, name: str, order: Order) -> None:
    scope, words = Scope(job.key), Words([*order.words, *order.texts])
    with job.change() as change:
        for line in _quoting(app, scope, order):
            extras = (GONE_QUOTE if one.quoted in order.line_ids else one for one in line.extras)
            journal.replace(change, scope, line.but(extras=tuple(extras)))
            order.edited.add(line.id)
        change.hset(orders_key(scope), name, order.dump())  # a rerun could not find it all again
    erasure = order.erasure(scope)
    keepers = outcomes.keepers(app)
    memories.forget(app, erasure, words, unsays=order.unsays)
    for keeper in keepers:
        keeper.forget(app, erasure)
    with job.change() as change:
        journal.remove(change, scope, erasure.line_ids)
    # Again, for what a background job committed just before the lines left.
    for keeper in keepers:
        keeper.forget(app, erasure)
    post.forget(app, erasure)
    conversation.forget(app, erasure, words)


def _widen(app: App, scope: Scope, order: Order) -> bool:
    """Add what no plan could show, since it was made afterwards. Returns whether there was any."""
    size = len(order.line_ids) + len(order.item_ids)
    said = lines.of_turns(app, scope, order.turns) if order.turns else []
    said += _late(app, scope, order)
    _add(order, lines.items(app, scope, (one for one in said if not _is_answer(one, order))))
    if order.learned:
        # Nothing more comes of an answered message, and once it is gone it cannot be judged again.
        order.learned = not journal.get(app, scope, order.line_ids)
        _add(order, outcomes.came_of(app, scope, order.line_ids, order.since))
        answers = lines.replies(app, scope, _quoting(app, scope, order)).values()
        _add(order, lines.items(app, scope, (line for some in answers for line in some)))
    else:  # an extraction may have read the lines while the plan was being looked at
        late = map(memories.item, memories.made_since(app, scope, order.id, order.since))
        _add(order, [one for one in late if one.lines and order.line_ids.issuperset(one.lines)])
    return len(order.line_ids) + len(order.item_ids) > size


def _quoting(app: App, scope: Scope, order: Order) -> list[Line]:
    """The lines that stay, and quote one that goes."""
    return [
        line
        for line in journal.latest(app, scope, QUOTED_WITHIN_LINES)
        if line.id not in order.line_ids and any(e.quoted in order.line_ids for e in line.extras)
    ]


def _add(order: Order, items: list[Item]) -> None:
    order.add(items)
    order.texts.update(item.text for item in items if item.kind in ("memory", "version"))


def _late(app: App, scope: Scope, order: Order) -> list[Line]:
    """Her replies and her copies, since the plan was shown."""
    recent = [line for line in journal.between(app, scope, order.at) if line.at > order.at]
    if not (hers := [line for line in recent if line.role == "assistant"]):
        return []
    asked = journal.get(app, scope, order.line_ids)
    turns = order.line_ids | {line.turn for line in asked if line.role == "user" and line.turn}
    copied = [] if scope.is_group else lines.copies(order.texts, recent)
    return [line for line in hers if line.turn in turns or line in copied]


def _is_answer(line: Line, order: Order) -> bool:
    """Her fixed answer to the yes, which holds nothing that goes."""
    is_fixed = line.role == "assistant" and line.kind not in CONVERSATION
    return is_fixed and bool(order.after) and line.turn == order.after
