"""The outbox's rows, and where they are kept."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count
from typing import Literal

from more_itertools import chunked

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.channel import Part
from fatfish.core.pulse import SKEW_SECONDS
from fatfish.core.record import Record
from fatfish.core.scope import Chat
from fatfish.core.store import Change, Script

RowState = Literal["queued", "sending", "sent", "unknown", "failed", "dropped"]
RowKind = Literal["reply", "reminder", "proactive", "notice"]

SEND = "delivery.send"
INDEX, TROUBLE = "ff:outbox:index", "ff:outbox:trouble"
KEPT = timedelta(days=7)
_PAGE = 16

_READ_QUEUE = Script("""
local found = {}
for _, id in ipairs(redis.call('ZRANGE', ARGV[1], ARGV[2], ARGV[3])) do
  found[#found + 1] = redis.call('HGETALL', 'ff:row:' .. id)
end
return found
""")


class Row(Record):
    """One message on a platform. Its token is `<reply>-<number>`. Times are in epoch seconds."""

    prefix = "row"

    chat: Chat
    kind: RowKind = "reply"
    text: str = ""
    image: str = ""
    audio: str = ""
    mention: str = ""
    pause: float = 0
    gap: float = 0
    parts: int = 1
    state: RowState = "queued"
    attempts: int = 0
    error: str = ""
    platform_id: str = ""
    created_at: float
    tried_at: float = 0
    not_before: float = 0
    expires_at: float = 0
    repeated: bool = False
    """A reminder whose fate was unknown has had its one extra send."""
    refused_by: str = ""
    """The channels that refused a reminder before it went another way."""
    line: str = ""
    """The journal line to append once it is sent, as JSON."""
    notify: str = ""
    """The job, as `kind key`, to owe when it is sent, failed, dropped or past telling."""

    @property
    def reply(self) -> str:
        """The id that the rows of one reply share."""
        return self.id.rpartition("-")[0]

    def waits_at(self, now: float) -> bool:
        """Not if its time was set before the clock stepped back."""
        return self.not_before > now > (self.tried_at or self.created_at) - SKEW_SECONDS

    @property
    def number(self) -> int:
        return int(self.id.rpartition("-")[2])

    @property
    def part(self) -> Part:
        return Part(self.text, self.image, self.mention, self.pause, self.gap, self.id, self.audio)


def queue_key(chat: Chat) -> str:
    return f"ff:outbox:queue:{chat}"


def sent_key(chat: Chat, platform_id: str) -> str:
    """Holds the id of the row that the platform knows by this id."""
    return f"ff:outbox:sent:{chat}:{platform_id}"


def last_key(chat: Chat) -> str:
    """Holds when the chat's channel last `sent` and last `failed`, and the `reason`."""
    return f"ff:outbox:last:{chat.channel}"


def enqueue(change: Change, row: Row) -> None:
    """Rows leave in the order of this score, and then of their ids. A reminder goes ahead."""
    head_start = 1e9 if row.kind == "reminder" else 0
    change.zadd(queue_key(row.chat), {row.id: row.created_at - head_start})
    change.zrem(TROUBLE, row.id)
    change.owe(SEND, row.chat)


def postpone(change: Change, row: Row, error: str, until: float) -> None:
    """It was turned down, and will be tried again. Meanwhile it shows among those in trouble."""
    row.patch(change, state="queued", error=error, not_before=until)
    change.zadd(TROUBLE, {row.id: row.created_at})
    events.emit(change, "state")


def close(change: Change, row: Row, state: RowState, **fields: str | float) -> None:
    """Take a row out of its queue."""
    row.patch(change, state=state, **fields)
    change.zrem(queue_key(row.chat), row.id)
    if state in ("failed", "unknown"):
        change.zadd(TROUBLE, {row.id: row.created_at})
        events.emit(change, "state")
    else:
        change.zrem(TROUBLE, row.id)
    if row.notify:
        kind, _, key = row.notify.partition(" ")
        change.owe(kind, key)


def queued(app: App, chat: Chat) -> Iterator[Row]:
    """The chat's unfinished rows, in order, read as they are needed."""
    for start in count(0, _PAGE):
        page = _READ_QUEUE(app.db, queue_key(chat), start, start + _PAGE - 1)
        for words in filter(None, page):
            yield Row.model_validate(dict(zip(words[::2], words[1::2], strict=True)))
        if len(page) < _PAGE:
            return


def sent_as(app: App, chat: Chat, platform_id: str) -> Row | None:
    row_id = app.db.get(sent_key(chat, platform_id))
    return Row.load(app.db, row_id) if row_id else None


def of_reply(app: App, reply: str) -> list[Row]:
    first = Row.load(app.db, f"{reply}-000")
    return Row.load_many(app.db, (f"{reply}-{n:03}" for n in range(first.parts if first else 0)))


def newest(app: App, count: int, skip: int = 0, *, trouble: bool = False) -> list[Row]:
    ids = app.db.zrevrange(TROUBLE if trouble else INDEX, skip, skip + count - 1)
    return Row.load_many(app.db, ids)


def since(app: App, start: datetime) -> list[str]:
    return app.db.zrangebyscore(INDEX, start.timestamp(), "+inf")


def prune(app: App) -> None:
    """Remove old rows. One that is unsent, or waits for a manual retry, stays."""
    old = app.db.zrangebyscore(INDEX, "-inf", (clock.now() - KEPT).timestamp())
    for some in chunked(old, 500):
        with app.change() as change:
            for row in Row.load_many(app.db, some):
                if row.state in ("sent", "dropped", "unknown"):
                    change.delete(row.key())
                    change.zrem(INDEX, row.id)
                    change.zrem(TROUBLE, row.id)
                    change.zrem(queue_key(row.chat), row.id)
