"""A withdrawn message is not answered, remembered or kept, not even inside a quote."""

from fatfish.channels.onebot.attachments import WITHDRAWN
from fatfish.core import inbox, journal
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import orders
from fatfish.pictures import captions

QUOTED_WITHIN_LINES = 200


def erase(app: App, scope: Scope, change: Change, line_id: str) -> None:
    """What still waits is changed at once, since its turn may be under way."""
    for item in inbox.waiting(app, scope):
        line = item.line
        extras = tuple(WITHDRAWN if extra.quoted == line_id else extra for extra in line.extras)
        if line.id == line_id:
            inbox.take_out(change, scope, [line_id])
            captions.remove(app, scope, [line])
            change.owe(inbox.TURN, scope)
        elif extras != line.extras:
            inbox.take_out(change, scope, [line.id])
            inbox.put(change, scope, item.model_copy(update={"line": line.but(extras=extras)}))
    recent = journal.latest(app, scope, QUOTED_WITHIN_LINES)
    quoting = (line.id for line in recent if any(one.quoted == line_id for one in line.extras))
    orders.erase_lines(change, scope, [line_id, *quoting])
