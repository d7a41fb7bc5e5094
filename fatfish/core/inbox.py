"""Messages that wait for their turn."""

from collections.abc import Iterable
from datetime import datetime

from fatfish.core import events, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change

TURN = "chat.turn"


class InboxItem(Data):
    """A line of the kind `proactive` is her own thought: it is never journaled."""

    line: Line
    arrived: datetime
    hold: datetime | None = None
    """Do not answer before this, unless it is lifted: an image is still being fetched."""

    @property
    def is_thought(self) -> bool:
        return self.line.kind == "proactive"


def key(scope: Scope) -> str:
    return f"ff:inbox:{scope}"


def put(change: Change, scope: Scope, item: InboxItem, due: datetime | None = None) -> None:
    """The turn works out for itself whether it is due: `due` only saves it an early look."""
    change.hset(key(scope), item.line.id, item.dump())
    change.sadd(journal.SCOPES, scope)
    change.owe(TURN, scope, due)
    if scope.is_owner and not item.is_thought:
        events.emit(change, "line", id=item.line.id)


def take_out(change: Change, scope: Scope, ids: Iterable[str]) -> None:
    """Remove items. Whoever does so first wins: a second change that tries is refused."""
    for line_id in ids:
        change.require("HEXISTS", key(scope), line_id, equals=1)
        change.hdel(key(scope), line_id)


def get(app: App, scope: Scope, line_id: str) -> InboxItem | None:
    return InboxItem.parse(app.db.hget(key(scope), line_id))


def find_line(app: App, scope: Scope, line_id: str) -> Line | None:
    """Whether it still waits, or is in the journal by now."""
    item = get(app, scope, line_id)
    return item.line if item else next(iter(journal.get(app, scope, [line_id])), None)


def waiting(app: App, scope: Scope) -> list[InboxItem]:
    """In the order in which they were sent."""
    return parsed(app.db.hvals(key(scope)))


def parsed(stored: Iterable[str]) -> list[InboxItem]:
    items = map(InboxItem.model_validate_json, stored)
    return sorted(items, key=lambda item: (item.line.at, item.line.id))
