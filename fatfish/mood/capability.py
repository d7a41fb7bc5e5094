"""Her mood in a turn."""

from collections.abc import Iterator

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.line import Line
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.mood import feelings, judging, store


class Mood(Capability):
    def context(self, app: App, turn: Turn) -> Iterator[str]:
        if shown := store.to_show(app, turn.scope, turn.now):
            note = turn.notes["mood"] = shown.model_dump(mode="json")
            yield feelings.describe(note["levels"], store.latest_reason(app, turn.scope, turn.now))

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if reply and (note := turn.notes.get("mood")):
            store.note_shown(change, turn.scope, feelings.Shown(**note))
        if reply and turn.lines:
            judging.after_turn(app, change, turn.scope, [*turn.lines, reply])

    def forget(self, app: App, erasure: Erasure) -> None:
        store.forget(app, erasure)
