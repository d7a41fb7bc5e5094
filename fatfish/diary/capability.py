"""The diary and the notebook in a turn."""

from collections.abc import Iterable

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.line import Line
from fatfish.core.store import Change
from fatfish.core.turn import RECALL_CHARS, Block, Keep, Turn
from fatfish.diary import briefing, digesting, forgetting, lookup
from fatfish.diary.keys import day_of
from fatfish.diary.notebook import turns
from fatfish.diary.tools import TOOLS

RECALLED = "日记里翻到的旧话（当时的情况，后来可能变了）："


class Diary(Capability):
    tools = TOOLS

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        told = briefing.prepare(app, turn.scope, turn.chat, turn.now, turn.history)
        return [
            Block("笔记本", told.fixed, Keep.FIXED),
            Block("日记目录（想看哪天就用 diary_open）", told.table, Keep.TABLE),
            Block("早些时候聊过的（“我”是你自己）", told.rolling, Keep.ROLLING),
            Block("今天的摘要（“我”是你自己）", told.digests, Keep.DIGESTS),
            Block("今天最近几轮", told.detail, Keep.DETAIL),
            Block("今天还说过的原话", told.tail, Keep.TAIL),
        ]

    def context(self, app: App, turn: Turn) -> Iterable[str]:
        if turn.text and app.settings.diary.enabled and (recalled := _recalled(app, turn)):
            yield "\n".join([RECALLED, *recalled])

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        lines = [*turn.lines, reply] if reply else turn.lines
        turns.add(change, turn.scope, lines, app.settings.zone)
        if turn.was_refused and (accepted := [*turn.history, *lines]):
            briefing.withhold(change, turn.scope, accepted[0].at)
        if lines and app.settings.diary.enabled:
            digesting.owe(change, turn.scope, turn.now)

    def forget(self, app: App, erasure: Erasure) -> None:
        forgetting.forget(app, erasure)


def _recalled(app: App, turn: Turn) -> list[str]:
    """Diary lines get what recalled memories have left of the budget."""
    settings, memories = app.settings, turn.recalled
    places = settings.memory.recall_top_k - len(memories)
    room = RECALL_CHARS - len(RECALLED) - sum(map(len, memories.values()))
    if places <= 0:
        return []
    found = lookup.recall(app, turn.scope, turn.text, turn.history, turn.shown, list(memories))
    rows = []
    for one in found[:places]:
        row = f"- {one.spoken(settings)}"
        if (room := room - len(row)) >= 0:
            rows.append(row)
            note = {"date": str(day_of(one.at, settings.zone)), "text": one.text}
            turn.notes.setdefault("diary", []).append(note)
    return rows
