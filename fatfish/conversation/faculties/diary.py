"""The diary, the notebook and the preset's lore in a turn."""

from collections.abc import Iterable

from fatfish.conversation.faculties.diary_tools import TOOLS
from fatfish.conversation.faculties.memory import MOST_CHARS as RECALL_CHARS
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Block, Keep, Scene
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.quoting import clipped
from fatfish.core.store import Change
from fatfish.diary import briefing, digesting, forgetting, lookup
from fatfish.diary.notebook import turns
from fatfish.diary.shelf import day_of
from fatfish.persona import voice

RECALLED = "日记里翻到的旧话（当时的情况，后来可能变了）："
LORE_CHARS, MOST_LORE = 600, 2


class Diary(Faculty):
    tools = TOOLS

    def standing(self, fish: Fish, scene: Scene) -> Iterable[Block]:
        told = briefing.prepare(fish, scene.scope, scene.chat, scene.now, scene.history)
        return [
            Block("笔记本", told.fixed, Keep.FIXED),
            Block("日记目录（想看哪天就用 diary_open）", told.table, Keep.TABLE),
            Block("早些时候聊过的（“我”是你自己）", told.rolling, Keep.ROLLING),
            Block("今天的摘要（“我”是你自己）", told.digests, Keep.DIGESTS),
            Block("今天最近几轮", told.detail, Keep.DETAIL),
            Block("今天还说过的原话", told.tail, Keep.TAIL),
        ]

    def context(self, fish: Fish, scene: Scene) -> Iterable[str]:
        if not scene.text:
            return
        for lore in voice.lore_for(fish, scene.scope, scene.text)[:MOST_LORE]:
            yield f"你的设定里写着：{clipped(lore, LORE_CHARS)}"
        if fish.settings.diary.enabled and (recalled := _recalled(fish, scene)):
            yield "\n".join([RECALLED, *recalled])

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        lines = [*scene.lines, reply] if reply else scene.lines
        turns.add(change, scene.scope, lines, fish.settings.zone)
        if scene.was_refused and (accepted := [*scene.history, *lines]):
            briefing.withhold(change, scene.scope, accepted[0].at)
        if lines and fish.settings.diary.enabled:
            digesting.owe(change, scene.scope, scene.now)

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        forgetting.forget(fish, erasure)


def _recalled(fish: Fish, scene: Scene) -> list[str]:
    """Diary lines get what recalled memories have left of the budget."""
    settings, memories = fish.settings, scene.notes.get("memory", ())
    places = settings.memory.recall_top_k - len(memories)
    room = RECALL_CHARS - len(RECALLED) - sum(len(memory["text"]) for memory in memories)
    if places <= 0:
        return []
    ids = [memory["id"] for memory in memories]
    found = lookup.recall(fish, scene.scope, scene.text, scene.history, scene.shown, ids)
    rows = []
    for one in found[:places]:
        row = f"- {one.spoken(settings)}"
        if (room := room - len(row)) >= 0:
            rows.append(row)
            note = {"date": str(day_of(one.at, settings.zone)), "text": one.text}
            scene.notes.setdefault("diary", []).append(note)
    return rows
