"""Posts that she wrote from the owner's scope. None leaves until the owner has read it."""

from collections.abc import Iterator
from datetime import datetime

from fatfish.channels.bili import sending
from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.errors import TooLarge
from fatfish.core.record import Record
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change

INDEX = f"ff:bili:drafts:{OWNER}"
MOST_DRAFTS = 50


class Draft(Record):
    prefix = "draft"

    text: str
    created_at: float


def propose(app: App, change: Change, text: str) -> str:
    """Returns what to tell the model."""
    text = sending.checked(app, text)
    if app.db.zcard(INDEX) >= MOST_DRAFTS:
        raise TooLarge(
            f"已经有 {MOST_DRAFTS} 条动态在等批准，先到控制台处理一些",
            en=f"{MOST_DRAFTS} posts wait for approval already; deal with some first",
        )
    draft = Draft.new(OWNER, text=text, created_at=clock.now().timestamp())
    draft.put(change)
    change.zadd(INDEX, {draft.id: draft.created_at})
    events.emit(change, "state")
    return "动态存成了草稿，还没有发出去：要对方在控制台里批准才会发。"


def waiting(app: App) -> list[Draft]:
    return Draft.load_many(app.db, app.db.zrevrange(INDEX, 0, -1))


def discard(change: Change, draft: Draft) -> None:
    change.require("EXISTS", draft.key(), equals=1)
    change.delete(draft.key())
    change.zrem(INDEX, draft.id)
    events.emit(change, "state")


def kept(app: App, scope: Scope, since: datetime) -> Iterator[Item]:
    for draft in waiting(app) if scope.is_owner else ():
        yield Item("draft", draft.id, draft.text, clock.from_stamp(draft.created_at))


def forget(app: App, erasure: Erasure) -> None:
    with app.change() as change:
        for draft in waiting(app):
            if erasure.takes(draft.id):
                discard(change, draft)
