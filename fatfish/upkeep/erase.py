"""True delete: carrying out an order in every capability, with no model.

Each step may run twice. The order holds the text, so it is the last thing to go, and only then are
Redis's files rewritten.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta

from fatfish.channels.bili import drafts
from fatfish.channels.dsh import forgetting as dsh
from fatfish.conversation import forgetting, inbox
from fatfish.conversation.faculties import FACULTIES
from fatfish.core import clock, journal
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.memory import deleting, echoes
from fatfish.memory.deleting import Order
from fatfish.outbox import post
from fatfish.upkeep import erase_files

FORGETS = (*(one.forget for one in FACULTIES), post.forget, dsh.forget, drafts.forget)
ANSWER_FIRST = timedelta(seconds=5)
SOON = timedelta(milliseconds=200)


def carry_out(fish: Fish, job: Job) -> datetime | None:
    """The job `delivery.erase`. Its key is a scope."""
    scope, orders = Scope(job.key), deleting.key(Scope(job.key))
    for name, stored in sorted(fish.db.hgetall(orders).items()):
        order = Order.model_validate_json(stored)
        if (
            order.after
            and inbox.get(fish, scope, order.after)
            and clock.now() < order.at + ANSWER_FIRST
        ):
            return clock.now() + SOON
        _gather(fish, job, name, order)
        _erase(fish, job, order)
        with job.change() as change:
            change.hdel(orders, name)
            erase_files.owe(change)
    with job.change() as change:
        change.require("EXISTS", orders, equals=0)
        change.srem(deleting.ERASING, scope)
    return None


def _gather(fish: Fish, job: Job, name: str, order: Order) -> None:
    """Find all that must go, and write it into the order, since a rerun could not find it again."""
    scope = Scope(job.key)
    with job.change() as change:
        deleting.take_relatives(fish, change, scope, order)
        waiting = [letter.line for letter in inbox.waiting(fish, scope)]
        _widen(order, scope, [*waiting, *journal.get(fish, scope, order.line_ids | order.turns)])
        # Words may be anywhere, but an answer comes after its message.
        start = None if order.texts else order.since
        _widen(order, scope, journal.between(fish, scope, start))
        change.hset(deleting.key(scope), name, order.dump())


def _erase(fish: Fish, job: Job, order: Order) -> None:
    scope = Scope(job.key)
    while True:
        erasure = _erasure(order, scope)
        for forget in FORGETS:
            forget(fish, erasure)
        with job.change() as change:
            journal.remove(change, scope, erasure.line_ids)
        # Again, for what a background job committed just before the lines left.
        for forget in FORGETS:
            forget(fish, erasure)
        deleting.scrub(fish, erasure, order.learned)
        forgetting.forget(fish, erasure)
        # A turn under way may have answered before it was stopped.
        late = journal.between(fish, scope, order.at)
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
        says_it = erasure.holds(line.content) or echoes.repeats(line, asked, order.facts)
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
