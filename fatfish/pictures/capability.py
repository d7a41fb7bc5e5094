"""Images in a turn."""

from collections.abc import Iterable

from fatfish.core import inbox, journal
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.pictures import captions, links


class Pictures(Capability):
    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        links.note(change, scope, line.text)

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        for line in turn.lines:
            captions.owe_captions(change, turn.scope, line)

    def forget(self, app: App, erasure: Erasure) -> None:
        waiting = (item.line for item in inbox.waiting(app, erasure.scope))
        forget_in(app, erasure, [*journal.get(app, erasure.scope, erasure.line_ids), *waiting])


def forget_in(app: App, erasure: Erasure, lines: Iterable[Line]) -> None:
    """Remove the pictures and the links of those of these lines that go."""
    gone = [line for line in lines if erasure.takes(line.id)]
    captions.remove(app, erasure.scope, gone)
    with app.change() as change:
        for line in gone:
            links.forget(change, erasure.scope, line.text)
