"""Memory in a turn."""

from collections.abc import Iterable

from fatfish.conversation.faculties.memory_tools import TOOLS
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Block, Keep, Scene
from fatfish.core import journal
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import evidence, extraction, forgetting, learning, phrasing, profile, recall
from fatfish.memory.record import Memory as Record

TITLE = "想起来的事（“我”是对方；想起来不等于要说）："
MOST_CHARS = 600


class Memory(Faculty):
    tools = TOOLS

    def heard(self, fish: Fish, change: Change, scope: Scope, line: Line) -> None:
        if fish.settings.memory.enabled:
            learning.overhear(fish, change, scope, line)

    def standing(self, fish: Fish, scene: Scene) -> Iterable[Block]:
        return [Block(profile.TITLE, profile.summary(fish, scene.scope), Keep.PROFILE)]

    def context(self, fish: Fish, scene: Scene) -> Iterable[str]:
        if not scene.text:
            return ()
        settings, new = fish.settings, {line.id for line in scene.lines}
        earlier = [line.text for line in scene.history[-recall.CONTEXT_LINES :]]
        top = settings.memory.recall_top_k
        found = recall.passive(fish, scene.scope, scene.text, earlier, top, patient=False)
        in_history = {line.id: line.text for line in scene.history} if found else {}
        room, lines = MOST_CHARS - len(TITLE), []
        for one in found:
            memory = one.memory
            if one.cue == "silent" or not new.isdisjoint(memory.line_ids):
                continue
            text = f"- {phrasing.for_prompt(memory, settings.zone, unsure=one.cue == 'hint')}"
            is_shown = phrasing.sentence(memory) in scene.shown or (
                not memory.was_corrected
                and any(memory.text in in_history.get(id, "") for id in memory.line_ids)
            )
            if not is_shown:
                if len(text) >= room:
                    continue
                lines.append(text)
                room -= len(text) + 1
            scene.notes.setdefault("memory", []).append(_note(one))
        return ["\n".join([TITLE, *lines])] if lines else ()

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        if not fish.settings.memory.enabled:  # what is said now is never learned
            end = journal.length(fish, scene.scope) + len(scene.lines) + bool(reply)
            extraction.skip(change, scene.scope, end)
        elif scene.lines:
            extraction.owe(change, scene.scope)
        if used := scene.notes.get("memory"):
            # Read again, since a tool may have corrected one in this very turn.
            recall.reinforce(fish, change, Record.load_many(fish.db, (one["id"] for one in used)))
            evidence.note_mentions(change, sum(one["cue"] == "mention" for one in used))

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        forgetting.forget(fish, erasure)


def _note(one: recall.Recalled) -> dict[str, object]:
    return {
        "id": one.memory.id,
        "text": one.memory.text,
        "lines": one.memory.line_ids,
        "cue": one.cue,
        "score": round(one.score, 3),
        "energy": round(one.energy, 3),
    }
