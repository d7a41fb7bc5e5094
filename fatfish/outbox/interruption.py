"""She does not talk over a message that arrives between her bubbles.

The rest of her reply is held. Her next turn is told what did not leave, and its reply takes the
place of that. If no such turn comes, the rest leaves after all.
"""

from collections.abc import Iterator
from datetime import timedelta

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.channel import reason
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.outbox import rows
from fatfish.outbox.rows import Row

LONGEST_HOLD = timedelta(minutes=1)
QUOTED_CHARS = 30
NOTE = (
    "你上一条回复发到一半，对方就插话了。从「{start}」起的部分没发出去，也不会再发。"
    "先接对方的话；没发出去的部分里有还要紧的，就再说一遍。"
)
REASON = reason("对方插话了，改回新的消息", "a new message came first")


def holds(app: App, row: Row) -> bool:
    if not (_is_later_bubble(row) and _listens(app, row.chat)):
        return False
    since = max(clock.from_stamp(row.created_at), clock.now() - LONGEST_HOLD)
    waiting = inbox.waiting(app, row.scope)
    return any(i.line.chat == row.chat and i.arrived > since and not i.is_thought for i in waiting)


class Interruption(Capability):
    def context(self, app: App, turn: Turn) -> Iterator[str]:
        if turn.lines and _listens(app, turn.chat) and (unsent := _unsent(app, turn)):
            turn.notes["interrupted"] = unsent[0].id
            yield _note(unsent[0])

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if not (reply and (cut_at := turn.notes.get("interrupted"))):
            return
        parts = rows.of_reply(app, cut_at.rpartition("-")[0])
        said, unsent = [r for r in parts if r.id < cut_at], [r for r in parts if r.id >= cut_at]
        if unsent and unsent[0].state == "queued" and _note(unsent[0]) in turn.shown:
            for row in unsent:
                change.require("HGET", row.key(), "state", equals="queued")
                # A delete finds rows through the journal, which is about to lose these words.
                rows.close(change, row, "dropped", error=REASON, text="")
            for line in _line_of(app, unsent[0]):
                text = "\n".join(row.text for row in said if row.text)
                journal.replace(change, turn.scope, line.but(text=text or "[图片]"))


def _unsent(app: App, turn: Turn) -> list[Row]:
    """What is left of an earlier reply that is being sent just now."""
    queue = [row for row in rows.queued(app, turn.chat) if row.kind != "reminder"]
    left = [row for row in queue if row.reply == queue[0].reply and row.state != "sending"]
    if not (left and all(map(_is_later_bubble, left))):
        return []
    lines = _line_of(app, left[0])
    is_talk = any(line.kind in ("chat", "proactive") and line.turn != turn.id for line in lines)
    # The note would quote a stranger's words, so the rest of a retelling leaves after all.
    return left if is_talk and not any(line.is_retold for line in lines) else []


def _line_of(app: App, row: Row) -> list[Line]:
    return journal.get(app, row.scope, [row.reply.rpartition(":")[2]])


def _note(first: Row) -> str:
    return NOTE.format(start=first.text[:QUOTED_CHARS] or "[图片]")


def _is_later_bubble(row: Row) -> bool:
    return row.state == "queued" and row.pause > 0 and not row.attempts and row.kind != "reminder"


def _listens(app: App, chat: Chat) -> bool:
    """In a group someone is always talking, and her reply may be for someone else."""
    debounce = app.channel(chat).debounce(app.settings)
    return bool(debounce and debounce.enabled and not chat.is_group)
