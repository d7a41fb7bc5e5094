"""A withdrawn message is not answered, remembered or kept, not even inside a quote."""

from fatfish.channels.onebot.attachments import WITHDRAWN
from fatfish.core import inbox
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.forgetting import lines, orders
from fatfish.pictures import captions


def erase(app: App, scope: Scope, change: Change, line_id: str) -> None:
    """What still waits is changed at once, since its turn may be under way."""
    said = lines.get(app, scope, [line_id])
    for item in inbox.waiting(app, scope):
        line = item.line
        extras = tuple(WITHDRAWN if extra.quoted == line_id else extra for extra in line.extras)
        if line.id == line_id:
            inbox.take_out(change, scope, [line_id])
            captions.remove(app, scope, [line])
            change.owe(inbox.TURN, scope)
        elif extras != line.extras:
            inbox.take_out(change, scope, [line.id])
            inbox.put(change, scope, item.but(line=line.but(extras=extras)))
    if said:
        # Chatter is only ever glanced at, and leaves the disk like the chatter that expires.
        rewrite: orders.Rewrite = "never" if said[0].kind == "chatter" else "later"
        orders.take_back(change, scope, said, "now" if scope.is_owner else rewrite)
