"""Carrying out an order in every capability, with no model.

Each step may run twice. The order is the last thing to go, and only then are Redis's files
rewritten.
"""

from datetime import datetime, timedelta

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.erasure import Item, orders_key
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Extra, Line
from fatfish.core.scope import Scope
from fatfish.forgetting import conversation, disk, lines, memories, orders, planning
from fatfish.forgetting.orders import Order
from fatfish.forgetting.plan import Parcel
from fatfish.forgetting.words import Words
from fatfish.outbox import post

ANSWER_FIRST = timedelta(seconds=5)
SOON = timedelta(milliseconds=200)
QUOTED_WITHIN_LINES = 200
GONE_QUOTE = Extra(kind="unreadable", text="引用的消息已经撤回或删除了")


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


def _widen(app: App, scope: Scope, order: Order) -> bool:
    """Add what no plan could show, since it was made afterwards. Returns whether there is any."""
    found = lines.items(app, scope, [*_asking(app, scope, order), *_late(app, scope, order)])
    if order.learned:
        found += planning.came_of(app, scope, order.line_ids, order.since)
        answers = lines.replies(app, scope, _quoting(app, scope, order)).values()
        found += lines.items(app, scope, (line for some in answers for line in some))
    elif not order.everything:
        found += _learned_late(app, scope, order)
    new = [one for one in found if one.id not in order.line_ids and one.id not in order.item_ids]
    order.add(Parcel.of(new))
    return bool(new)


def _asking(app: App, scope: Scope, order: Order) -> list[Line]:
    """The request, the list and the yes. Her answer to the yes holds nothing that goes."""
    said = lines.of_turns(app, scope, order.turns) if order.turns else []
    return [line for line in said if not _is_answer(line, order)]


def _late(app: App, scope: Scope, order: Order) -> list[Line]:
    """Her replies and her copies, since the plan was shown."""
    recent = [line for line in journal.between(app, scope, order.at) if line.at > order.at]
    hers = [line for line in recent if line.role == "assistant" and not _is_answer(line, order)]
    if not hers:
        return []
    asked = journal.get(app, scope, order.line_ids)
    turns = order.line_ids | {line.turn for line in asked if line.role == "user" and line.turn}
    copied = [] if scope.is_group else lines.copies(order.texts, recent)
    return [line for line in hers if line.turn in turns or line in copied]


def _is_answer(line: Line, order: Order) -> bool:
    is_fixed = line.role == "assistant" and line.kind not in CONVERSATION
    return is_fixed and bool(order.after) and line.turn == order.after


def _learned_late(app: App, scope: Scope, order: Order) -> list[Item]:
    """An extraction may have read the lines while the plan was being looked at."""
    return [
        memories.item(memory)
        for memory in memories.made_since(app, scope, order.plan, order.since)
        if memory.line_ids and order.line_ids.issuperset(memories.item(memory).lines)
    ]


def _quoting(app: App, scope: Scope, order: Order) -> list[Line]:
    return [
        line
        for line in journal.latest(app, scope, QUOTED_WITHIN_LINES)
        if line.id not in order.line_ids and any(e.quoted in order.line_ids for e in line.extras)
    ]


def _erase(app: App, job: Job, name: str, order: Order) -> None:
    scope, words = Scope(job.key), Words([*order.words, *order.texts])
    with job.change() as change:
        for line in _quoting(app, scope, order):
            extras = (GONE_QUOTE if one.quoted in order.line_ids else one for one in line.extras)
            journal.replace(change, scope, line.but(extras=tuple(extras)))
            order.edited.add(line.id)
        change.hset(orders_key(scope), name, order.dump())  # a rerun could not find it all again
    erasure = order.erasure(scope)
    keepers = planning.keepers(app)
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
