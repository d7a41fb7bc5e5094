"""True delete: carrying out an order in every capability, with no model.

Each step may run twice. The order holds the text, so it is the last thing to go, and only then are
Redis's files rewritten.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, orders_key
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.forgetting import conversation, disk, orders, paraphrases
from fatfish.forgetting.orders import Order
from fatfish.outbox import post

ANSWER_FIRST = timedelta(seconds=5)
SOON = timedelta(milliseconds=200)


def carry_out(app: App, job: Job) -> datetime | None:
    """The job `delivery.erase`. Its key is a scope."""
    scope, key = Scope(job.key), orders_key(Scope(job.key))
    for name, stored in sorted(app.db.hgetall(key).items()):
        order = Order.model_validate_json(stored)
        if (
            order.after
            and inbox.get(app, scope, order.after)
            and clock.now() < order.at + ANSWER_FIRST
        ):
            return clock.now() + SOON
        _gather(app, job, name, order)
        _erase(app, job, order)
        with job.change() as change:
            change.hdel(key, name)
            disk.owe(change)
    with job.change() as change:
        change.require("EXISTS", key, equals=0)
        change.srem(orders.ERASING, scope)
    return None


def _gather(app: App, job: Job, name: str, order: Order) -> None:
    """Find all that must go, and write it into the order, since a rerun could not find it again."""
    scope = Scope(job.key)
    with job.change() as change:
        orders.take_relatives(app, change, scope, order)
        waiting = [item.line for item in inbox.waiting(app, scope)]
        _widen(order, scope, [*waiting, *journal.get(app, scope, order.line_ids | order.turns)])
        # Words may be anywhere, but an answer comes after its message.
        start = None if order.texts else order.since
        _widen(order, scope, journal.between(app, scope, start))
        change.hset(orders_key(scope), name, order.dump())


def _erase(app: App, job: Job, order: Order) -> None:
    scope = Scope(job.key)
    forgets = [capability.forget for capability in app.capabilities]
    forgets += [post.forget, *(channel.forget for channel in app.channels.values())]
    while True:
        erasure = _erasure(order, scope)
        for forget in forgets:
            forget(app, erasure)
        with job.change() as change:
            journal.remove(change, scope, erasure.line_ids)
        # Again, for what a background job committed just before the lines left.
        for forget in forgets:
            forget(app, erasure)
        orders.scrub(app, erasure, order.learned)
        conversation.forget(app, erasure)
        # A turn under way may have answered before it was stopped.
        late = journal.between(app, scope, order.at)
        if not _widen(order, scope, late):
            return


def _widen(order: Order, scope: Scope, lines: Iterable[Line]) -> bool:
    """Add to the order those of `lines` that must go. Returns whether there are any."""
    erasure, found, hers = _erasure(order, scope), list[Line](), list[Line]()
    questions = dict[str, str]()
    for line in lines:
        is_the_answer = line.role == "assistant" and order.after and line.turn == order.after
        if is_the_answer and line.kind not in CONVERSATION:  # fixed words, which hold nothing
            continue
        is_cleared = order.everything and line.at <= order.at
        is_anothers = line.role == "user" and order.speakers and line.speaker not in order.speakers
        asked = questions.pop(line.turn, "") if line.role == "assistant" else ""
        if line.role == "user" and order.facts:
            questions[line.turn or line.id] = line.text
        says_it = erasure.holds(line.content) or paraphrases.repeats(line, asked, order.facts)
        holds_it = not is_anothers and (line.turn in order.turns or says_it)
        if is_cleared or holds_it or line.id in erasure.line_ids:
            found.append(line)
            if line.role == "user" and order.replies:
                order.answered.add(line.turn or line.id)
        elif line.role == "assistant":
            hers.append(line)
    found += [line for line in hers if line.turn in order.answered]
    order.line_ids.update(line.id for line in found)
    order.since = min([order.since, *(line.at for line in found)])
    return bool(found)


def _erasure(order: Order, scope: Scope) -> Erasure:
    return Erasure(scope, frozenset(order.line_ids | order.turns), tuple(order.texts), order.since)
