"""Memory in a turn."""

from collections.abc import Iterable

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.capability import Capability, Command
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.turn import RECALL_CHARS, Block, Keep, Turn
from fatfish.memory import evidence, extraction, learning, listing, phrasing, profile, recall
from fatfish.memory.record import Memory as Record
from fatfish.memory.tools import TOOLS

TITLE = "想起来的事（“我”是对方；想起来不等于要说）："


class Memory(Capability):
    tools = TOOLS
    commands = (
        Command(
            "memories",
            "/memories　记得最牢的事；/memories 关键词 是查找",
            lambda app, change, line, words: listing.spoken(app, OWNER, words),
        ),
    )

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        if app.settings.memory.enabled:
            learning.overhear(app, change, scope, line)

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        return [Block(profile.TITLE, profile.summary(app, turn.scope), Keep.PROFILE)]

    def context(self, app: App, turn: Turn) -> Iterable[str]:
        if not turn.text:
            return ()
        settings, new = app.settings, {line.id for line in turn.lines}
        earlier = [line.text for line in turn.history[-recall.CONTEXT_LINES :]]
        top = settings.memory.recall_top_k
        found = recall.passive(app, turn.scope, turn.text, earlier, top, patient=False)
        in_history = {line.id: line.text for line in turn.history} if found else {}
        room, lines = RECALL_CHARS - len(TITLE), []
        for one in found:
            memory = one.memory
            if one.cue == "silent" or not new.isdisjoint(memory.line_ids):
                continue
            text = f"- {phrasing.for_prompt(memory, settings.zone, unsure=one.cue == 'hint')}"
            is_shown = phrasing.sentence(memory) in turn.shown or (
                not memory.was_corrected
                and any(memory.text in in_history.get(id, "") for id in memory.line_ids)
            )
            if not is_shown:
                if len(text) >= room:
                    continue
                lines.append(text)
                room -= len(text) + 1
            turn.recalled[memory.id] = memory.text
            turn.notes.setdefault("memory", []).append(_note(one))
        return ["\n".join([TITLE, *lines])] if lines else ()

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if not app.settings.memory.enabled:  # what is said now is never learned
            end = journal.length(app, turn.scope) + len(turn.lines) + bool(reply)
            extraction.skip(change, turn.scope, end)
        elif turn.lines:
            extraction.owe(change, turn.scope)
        if used := turn.notes.get("memory"):
            # Read again, since a tool may have corrected one in this very turn.
            recall.reinforce(app, change, Record.load_many(app.db, (one["id"] for one in used)))
            evidence.note_mentions(change, sum(one["cue"] == "mention" for one in used))


def _note(one: recall.Recalled) -> dict[str, object]:
    return {
        "id": one.memory.id,
        "text": one.memory.text,
        "lines": one.memory.line_ids,
        "cue": one.cue,
        "score": round(one.score, 3),
        "energy": round(one.energy, 3),
    }
