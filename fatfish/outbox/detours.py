"""A promise finds a way: a reminder of the owner's that cannot leave goes by another.

Its row is moved and not copied, so it is sent once. Nobody else is known on two channels.
"""

import logging
from collections.abc import Iterable
from datetime import datetime, timedelta

from fatfish.core import clock, outage
from fatfish.core.app import App
from fatfish.core.channel import Refused
from fatfish.core.jobs import Job
from fatfish.core.scope import WEB, Chat, Scope
from fatfish.core.store import Change
from fatfish.outbox import rows
from fatfish.outbox.rows import Row

log = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=30)
"""An outage that is younger may be only a restart."""


def may_take_one(row: Row) -> bool:
    return row.kind == "reminder" and row.scope.is_owner


def divert(app: App, job: Job, chat: Chat, reminders: Iterable[Row]) -> bool:
    """Move the reminders that wait for a chat which is shut. Returns whether any went."""
    if _is_open(app, chat):
        return False
    # A channel that is away cannot tell whether a send arrived, and twice is better than never.
    stuck = (row for row in reminders if row.state == "queued" or _is_away(app, chat))
    with job.change() as change:
        moved = [move(app, change, row) for row in stuck]
    return any(moved)


def move(app: App, change: Change, row: Row, refusal: Refused | None = None) -> bool:
    """Returns whether it has another way. A channel that has refused it is not asked again."""
    if not may_take_one(row):
        return False
    refused_by = set(row.refused_by.split())
    if refusal:
        refused_by.add(row.chat.channel)
    if refusal and refusal.of_content:  # we do not go round a platform's moderation
        refused_by |= {name for name, one in app.channels.items() if one.is_chat}
        row.patch(change, refused_by=" ".join(sorted(refused_by)))
    others = (way for way in _ways(app) if way.channel not in {row.chat.channel, *refused_by})
    if not (way := next((way for way in others if _is_open(app, way)), None)):
        return False
    log.info("A reminder cannot leave by %s, and goes by %s", row.chat.channel, way.channel)
    row.patch(change, refused_by=" ".join(sorted(refused_by)))
    _readdress(change, row, way)
    return True


def follow_owner(app: App, job: Job, row: Row) -> bool:
    """A new scan gives the owner a new chat, and what waited for him goes there.

    The old one is gone, or is now somebody else's. Returns whether this row has moved.
    """
    channel = app.channel(row.chat)
    if not (row.scope.is_owner and row.state == "queued" and channel.takes_notices):
        return False
    new = None if channel.is_owners(app.settings, row.chat) else channel.owner_chat(app)
    if not new or new == row.chat:
        return False
    with job.change() as change:
        for one in rows.queued(app, row.chat):
            if one.scope.is_owner and one.state == "queued":
                _readdress(change, one, new)
    return True


def _readdress(change: Change, row: Row, chat: Chat) -> None:
    change.require("HGET", row.key(), "state", equals=row.state)
    change.zrem(rows.queue_key(row.chat), row.id)
    row.patch(change, chat=chat, state="queued", attempts=0, error="", not_before=0)
    rows.enqueue(change, row)


def shut_at(app: App, scope: Scope, chat: Chat, at: datetime) -> Chat | None:
    """If a reminder asked for in this chat would have no way at that time: where it would wait."""
    ways = _ways(app) if scope.is_owner else [chat]
    if any(_will_be_open(app, way, at) for way in ways):
        return None
    return next((way for way in ways if app.channel(way).is_chat), None)


def _ways(app: App) -> list[Chat]:
    """The console is none: it shows every reminder anyway, and rings for none."""
    channels = app.channels.values()
    chats = [one.owner_chat(app) for one in channels if one.takes_notices]
    chats += [one.last_resort(app) for one in channels]
    return [chat for chat in chats if chat and chat != WEB]


def _will_be_open(app: App, chat: Chat, at: datetime) -> bool:
    """An outage is expected to pass, unless it takes the owner to end it."""
    away = outage.known(app, chat.channel)
    return not (away and away.needs_owner) and app.channel(chat).reaches(app, chat, at)


def _is_away(app: App, chat: Chat) -> bool:
    away = outage.known(app, chat.channel)
    return away is not None and clock.now() - away.since >= PATIENCE


def _is_open(app: App, chat: Chat) -> bool:
    return not _is_away(app, chat) and app.channel(chat).reaches(app, chat, clock.now())
