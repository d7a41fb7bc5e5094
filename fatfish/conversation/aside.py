"""Messages that could not be answered, kept where the console shows them."""

import json
import logging
from datetime import timedelta

from fatfish.conversation import progress
from fatfish.core import clock, events, inbox
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.inbox import InboxItem
from fatfish.core.record import Record
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.core.text import Worded
from fatfish.outbox import post
from fatfish.pictures.capability import forget_in

log = logging.getLogger(__name__)

INDEX = "ff:aside"
SORRY = "这条我没法回，换个说法再发一次试试？"
NO_RECALL = (
    "模型服务几次都不肯收我记得的事，这几句我是没带记忆回的。可能是哪条记忆、笔记或提醒被内容审核"
    "拦下了，在控制台改掉它就好；也可能是内容太长，可以在「设置」里调小上下文字数。"
)


class Cause(Worded):
    REJECTED = (
        "rejected",
        "模型服务不肯收这条消息（可能太长，或者被内容审核拦下了）",
        "The model service refused it (too long, or stopped by moderation)",
    )
    SLOW = (
        "slow",
        "模型等了很久也没答完（可以在「设置」里调高最长等待）",
        "The model did not finish in time (Settings can give it longer)",
    )
    EMPTY = "empty", "模型连着几次都没给出回答", "The model gave no answer, several times over"
    CRASHED = "crashed", "处理这条消息时程序出了错", "The program crashed on this message"


class AsideTurn(Record):
    prefix = "turn"

    cause: str
    at: float
    stored_letters: str

    @property
    def items(self) -> list[InboxItem]:
        return inbox.parsed(json.loads(self.stored_letters))


def put(app: App, change: Change, scope: Scope, items: list[InboxItem], cause: str) -> None:
    log.warning("A turn in %s is set aside: %s", scope, cause)
    inbox.take_out(change, scope, (item.line.id for item in items))
    change.delete(progress.key(scope))
    first = items[0]
    if first.is_thought:
        return
    now, stored = clock.now().timestamp(), _packed(items)
    turn = AsideTurn.new(scope, first.line.id, cause=cause, at=now, stored_letters=stored)
    turn.put(change)
    change.zadd(INDEX, {turn.id: now})
    events.emit(change, "state")
    if scope.is_owner:
        notice = f"这条我没能回：{Cause(cause).zh}。它留在控制台的「状态」页，可以在那里重试。"
        post.tell_owner(app, change, notice, first.line.chat)
    elif not (scope.is_group or scope.is_public):
        post.notice(app, change, scope, SORRY, first.line)


def note_no_recall(app: App, change: Change, chat: Chat) -> None:
    """Once may be old talk, which is then withheld. After that only the owner can mend it."""
    key = f"ff:no-recall:{app.today}"
    if app.db.get(key) == "1":
        post.tell_owner(app, change, NO_RECALL, chat)
    change.incr(key)
    change.expire(key, timedelta(days=1))


def newest(app: App, count: int, skip: int = 0) -> list[AsideTurn]:
    return AsideTurn.load_many(app.db, app.db.zrevrange(INDEX, skip, skip + count - 1))


def discard(change: Change, turn: AsideTurn) -> None:
    change.require("EXISTS", turn.key(), equals=1)
    change.delete(turn.key())
    change.zrem(INDEX, turn.id)


def retry(app: App, turn: AsideTurn) -> None:
    with app.change() as change:
        discard(change, turn)
        for item in turn.items:
            inbox.put(change, turn.scope, item)


def of(app: App, scope: Scope) -> list[AsideTurn]:
    ids = (pk for pk in app.db.zrange(INDEX, 0, -1) if pk.startswith(f"{scope}:"))
    return AsideTurn.load_many(app.db, ids)


def forget(app: App, erasure: Erasure) -> None:
    with app.change() as change:
        for turn in of(app, erasure.scope):
            forget_in(app, erasure, (one.line for one in turn.items))
            if not (left := [one for one in turn.items if not erasure.takes(one.line.id)]):
                discard(change, turn)
            elif len(left) < len(turn.items):
                turn.patch(change, stored_letters=_packed(left))


def _packed(items: list[InboxItem]) -> str:
    return json.dumps([item.dump() for item in items], ensure_ascii=False)
