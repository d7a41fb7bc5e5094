"""Said on your behalf: the log of what DSH's tools sent outward."""

from collections.abc import Iterator
from datetime import datetime

from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.record import Data
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change

KEY = f"ff:outbound:{OWNER}"
MOST_ENTRIES = 2000


class Entry(Data):
    id: str
    at: datetime
    session: str
    turn: str
    tool: str
    channel: str
    sentence: str
    target: str
    text: str
    failed: bool


def add(change: Change, entry: Entry) -> None:
    change.zadd(KEY, {entry.dump(): entry.at.timestamp()})
    change.zremrangebyrank(KEY, 0, -MOST_ENTRIES - 1)


def newest(app: App, count: int, skip: int = 0) -> list[Entry]:
    return [Entry.model_validate_json(one) for one in app.db.zrevrange(KEY, skip, skip + count - 1)]


def kept(app: App, scope: Scope, since: datetime) -> Iterator[Item]:
    for stored in app.db.zrangebyscore(KEY, since.timestamp(), "+inf") if scope.is_owner else ():
        one = Entry.model_validate_json(stored)
        text = f"{one.target} {one.text}".strip()
        yield Item("outbound", one.id, text, one.at, (one.turn,), is_derived=True)


def forget(app: App, erasure: Erasure) -> None:
    with app.change() as change:
        for stored in app.db.zrange(KEY, 0, -1):
            entry = Entry.model_validate_json(stored)
            if erasure.takes(entry.id, entry.turn):
                change.zrem(KEY, stored)
