"""The diary and the notebook in a turn."""

from collections.abc import Iterable, Sequence

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.line import Line
from fatfish.core.store import Change, Read
from fatfish.core.turn import RECALL_CHARS, Block, Turn
from fatfish.diary import briefing, digesting, forgetting, lookup
from fatfish.diary.keys import day_of
from fatfish.diary.notebook import turns
from fatfish.diary.tools import TOOLS

RECALLED = "日记里翻到的旧话（当时的情况，后来可能变了）："


class Diary(Capability):
    tools = TOOLS

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        return briefing.blocks(app, turn)

    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        return lookup.older_than(turn.scope, turn.history[0].at) if turn.history else ()

    def context(self, app: App, turn: Turn) -> Iterable[str]:
        may_have_older = turn.text and (any(turn.read) or not turn.history)
        if may_have_older and app.settings.diary.enabled and (recalled := _recalled(app, turn)):
            yield "\n".join([RECALLED, *recalled])

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        lines = [*turn.lines, reply] if reply else turn.lines
        turns.add(change, turn.scope, lines, app.settings.zone)
        if turn.was_refused and (accepted := [*turn.history, *lines]):
            briefing.withhold(change, turn.scope, accepted[0].at)
        if lines and app.settings.diary.enabled:
            digesting.owe(change, turn.scope, turn.now)

    kept = staticmethod(forgetting.kept)
    forget = staticmethod(forgetting.forget)


def _recalled(app: App, turn: Turn) -> list[str]:
    """Diary lines get what recalled memories have left of the budget."""
    settings, memories = app.settings, turn.recalled
    places = settings.memory.recall_top_k - len(memories)
    room = RECALL_CHARS - len(RECALLED) - sum(map(len, memories.values()))
    if places <= 0:
        return []
    found = lookup.recall(app, turn)
    rows = []
    for one in found[:places]:
        row = f"- {one.spoken(settings)}"
        if (room := room - len(row)) >= 0:
            rows.append(row)
            note = {"date": str(day_of(one.at, settings.zone)), "text": one.text}
            turn.notes.setdefault("diary", []).append(note)
    return rows
