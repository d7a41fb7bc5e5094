"""Putting things into the outbox, and what a person can do about them afterwards."""

from datetime import datetime

from more_itertools import chunked, map_reduce

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.channel import Part, owner_chat, reason
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB, Chat, Scope
from fatfish.core.store import Change
from fatfish.outbox import rows
from fatfish.outbox.rows import Row, RowKind

DELETED = reason("内容已删除", "its text was deleted")


def say(
    app: App,
    change: Change,
    scope: Scope,
    line: Line,
    kind: RowKind = "reply",
    *,
    parts: list[Part] | None = None,
    mention: str = "",
    expires: datetime | None = None,
    notify: tuple[str, str] | None = None,
) -> str:
    """Send her line to its chat, and journal it. Returns the id that its rows share.

    What she says unasked (`proactive`) is journaled only once it has really left.
    """
    now, in_console = clock.now().timestamp(), line.chat == WEB
    if in_console:
        parts = [Part(line.content)]
    elif parts is None:
        parts = app.channel(line.chat).shape(app, scope, line.chat, line.text)
    held_back = kind == "proactive" and not in_console
    if not held_back:
        journal.append(change, scope, line)
    first_words = next((number for number, part in enumerate(parts) if part.text), 0)
    for number, part in enumerate(parts):
        row = Row.new(
            scope,
            f"{line.id}-{number:03}",
            chat=line.chat,
            kind=kind,
            parts=len(parts),
            created_at=now,
            expires_at=expires.timestamp() if expires and not number else 0,
            line=line.dump() if held_back and number == first_words else "",
            notify=" ".join(notify or ()),
            text=part.text,
            image=part.image,
            audio=part.audio,
            mention=mention if mention and not number else part.mention,
            pause=part.pause,
            gap=part.gap,
        )
        if in_console:  # which reads the journal
            row.state, row.platform_id = "sent", line.id
        else:
            rows.enqueue(change, row)
        row.put(change)
        change.zadd(rows.INDEX, {row.id: now})
    if in_console and notify:
        change.owe(*notify)
    return f"{scope}:{line.id}"


def notice(app: App, change: Change, scope: Scope, text: str, to: Line) -> None:
    """Fixed words for the speaker of `to`, which no model is shown as her speech."""
    line = Line.new(to.chat, role="assistant", kind="notice", text=text, turn=to.turn)
    mention = to.speaker.partition(":")[2] if scope.is_group else ""
    say(app, change, scope, line, parts=[Part(text)], mention=mention)


def tell_owner(app: App, change: Change, text: str, chat: Chat | None = None) -> None:
    """A plain notice, outside the conversation. The console shows it wherever it is sent."""
    chat = chat or owner_chat(app)
    line = Line.new(chat, role="assistant", kind="notice", text=text)
    say(app, change, OWNER, line, "notice")


def retry(app: App, row_id: str) -> None:
    """Send again a row that was refused or may not have arrived, and what failed with it."""
    row = Row.fetch(app.db, row_id)
    if not (row.state in ("failed", "unknown") or (row.state == "queued" and row.error)):
        raise BadInput(
            f"this row is {row.state}; only one in trouble can be retried",
            "id",
            zh="这条消息已经发出去了，或者正在发，不用重试",
        )
    with app.change() as change:
        for one in rows.of_reply(app, row.reply):
            if one.id == row.id or one.state == "failed":
                change.require("HGET", one.key(), "state", equals=one.state)
                one.patch(change, state="queued", attempts=0, error="", not_before=0, expires_at=0)
                rows.enqueue(change, one)


def withdraw(app: App, change: Change, reply: str, why: str) -> bool:
    """Drop what has not left of a reply. `why` is a `reason`. Returns whether it all was."""
    parts = rows.of_reply(app, reply)
    unsent = [row for row in parts if row.state in ("queued", "failed")]
    for row in unsent:
        change.require("HGET", row.key(), "state", equals=row.state)
        rows.close(change, row, "dropped", error=why)
    return len(unsent) == len(parts)


def forget(app: App, erasure: Erasure) -> None:
    """Call this once the lines have left the journal."""
    prefix = f"{erasure.scope}:"
    ids = (pk for pk in rows.since(app, erasure.since) if pk.startswith(prefix))
    for some in chunked(ids, 500):
        by_line = map_reduce(Row.load_many(app.db, some), lambda row: row.reply[len(prefix) :])
        kept = {line.id for line in journal.get(app, erasure.scope, by_line)}
        with app.change() as change:
            for line_id, row in ((id, row) for id in by_line.keys() - kept for row in by_line[id]):
                # No plan can show an opener that never left, or a line that has expired.
                is_unlisted = row.kind == "proactive" or row.state in ("sent", "dropped")
                if erasure.takes(line_id) or is_unlisted:
                    row.patch(change, text="", image="", line="")
                    if row.state not in ("sent", "dropped"):
                        rows.close(change, row, "dropped", error=DELETED)
