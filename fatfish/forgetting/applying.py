"""Applying a plan: the yes makes an order, and a job carries it out, with no model.

Each step may run twice. The order is the last thing to go, and only then are Redis's files
rewritten.
"""

from collections.abc import Collection
from datetime import datetime, timedelta

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.erasure import orders_key
from fatfish.core.errors import BadInput
from fatfish.core.jobs import Job
from fatfish.core.line import Extra
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import conversation, disk, memories, orders, planning, widening
from fatfish.forgetting.orders import Order
from fatfish.forgetting.plan import Plan, Shown, checksum
from fatfish.forgetting.words import Words
from fatfish.memory import store
from fatfish.outbox import post

ANSWER_FIRST = timedelta(seconds=5)
SOON = timedelta(milliseconds=200)
DROPPED_AT_ONCE = 200
"""So many memories go with the yes itself, and the rest in the job."""
GONE_QUOTE = Extra(kind="unreadable", text="引用的消息已经撤回或删除了")


def accept(
    app: App, change: Change, scope: Scope, shown: Shown, ticked: Collection[str], after: str = ""
) -> Order:
    """Delete what the plan takes, and those of its offers that were ticked."""
    if not shown.offered.keys() >= set(ticked):
        raise BadInput("ticked: 清单里没有这一项", "ticked", en="the list has no such item")
    order = Order(
        **shown.model_dump(include={"at", "words", "unsays", "everything"}),
        plan=shown.id,
        since=clock.from_stamp(0) if shown.everything else shown.at,
        turns={*shown.turns, after} - {""},
        after=after,
    )
    wordings: dict[str, int] = {}
    for parcel in (shown.taken, *(shown.offered[id] for id in ticked)):
        order.add(parcel)
        wordings |= parcel.wordings
    going = memories.load(app, wordings)
    if any(checksum(memory.text) != wordings[memory.id] for memory in going):
        raise BadInput(
            "清单里有一段记忆刚刚改过，什么都没删。请重新看一遍清单。",
            "plan",
            en="a memory on the list has just changed, so nothing was deleted; look again",
        )
    first = going[:DROPPED_AT_ONCE]
    order.texts = {version.text for memory in first for version in memories.versions(memory)}
    widening.widen(app, scope, order)
    for memory in first:
        store.drop(change, memory)
    orders.place(change, scope, order)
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
        widening.widen(app, scope, order)
        _erase(app, job, name, order)
        # A turn under way may have answered before it was stopped.
        while widening.widen(app, scope, order):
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
        for line in widening.quoting(app, scope, order):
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
