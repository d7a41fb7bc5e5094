"""Her mood in a turn."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure, Item
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Read
from fatfish.core.turn import Turn
from fatfish.mood import store


class Mood(Capability):
    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        return store.reads(app, turn.scope, turn.now) if app.settings.mood.enabled else ()

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        is_wanted = app.settings.mood.enabled and not turn.may_mean_danger
        if is_wanted and (line := store.to_show(app, turn.scope, turn.now, *turn.read)):
            turn.notes["mood"] = True
            yield line

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if reply and turn.notes.get("mood"):
            store.note_shown(app, change, turn.scope, turn.now)

    def kept(self, app: App, scope: Scope, since: datetime) -> Iterator[Item]:
        for one in store.reasons(scope).read(app.db):
            yield Item("mood", one.id, one.text, one.at, tuple(one.lines), is_derived=True)

    def forget(self, app: App, erasure: Erasure) -> None:
        reasons = store.reasons(erasure.scope)
        with app.change() as change:
            reasons.remove(app.db, change, lambda one: erasure.takes(one.id, *one.lines))
