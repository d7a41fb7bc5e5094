"""Memory in a turn."""

from collections.abc import Iterable, Iterator, Sequence

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.capability import Capability, Command
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change, Read
from fatfish.core.turn import RECALL_CHARS, Block, Keep, Turn
from fatfish.memory import extraction, learning, listing, phrasing, profile, recall, store, tuning
from fatfish.memory.record import Memory as Record
from fatfish.memory.tools import TOOLS

KEPT = (
    "已按原话记下“{text}”，不必再记。"
    "要改写才用 fish_remember，replaces 填这句；不该记的，text 留空。"
)
FRESH = "新记下的事（“我”指对方）："
RECALLED = "想起来的事（“我”指对方；用得上才提）："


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
            learning.keep_as_said(app, change, scope, line)

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        if app.settings.memory.enabled:
            if not turn.scope.is_owner:
                yield Block(profile.SHARED_TITLE, profile.shared(app), Keep.PROFILE)
            title = profile.GROUP_TITLE if turn.scope.is_group else profile.TITLE
            yield Block(title, profile.whole(app, turn.scope), Keep.PROFILE)

    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        return store.fresh_reads(turn.scope)

    def context(self, app: App, turn: Turn) -> Iterable[str]:
        has_any, tokens = turn.read
        if app.settings.memory.enabled and has_any:
            fresh = store.fresh(app, turn.scope, tokens)
            yield from _news(app, turn, fresh)
            if turn.text:
                yield from _recalled(app, turn, {memory.id for memory in fresh})

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if not app.settings.memory.enabled:  # what is said now is never learned
            end = journal.length(app, turn.scope) + len(turn.lines) + bool(reply)
            extraction.skip(change, turn.scope, end)
        elif turn.lines:
            extraction.owe(change, turn.scope)
        if used := turn.notes.get("memory"):
            # Read again, since a tool may have corrected one in this very turn.
            recall.reinforce(app, change, Record.load_many(app.db, (one["id"] for one in used)))
            tuning.count_mentions(change, sum(one["cue"] == "mention" for one in used))


def _news(app: App, turn: Turn, fresh: list[Record]) -> Iterator[str]:
    """What has been learned since the cached part of the prompt was made."""
    new, lines = {line.id for line in turn.lines}, []
    for memory in fresh:
        if not new.isdisjoint(memory.line_ids):
            yield KEPT.format(text=phrasing.sentence(memory))
        elif not phrasing.is_listed(memory, turn.shown):
            lines.append(f"- {phrasing.for_prompt(memory, app.settings)}")
    if lines:
        yield "\n".join([FRESH, *lines])


def _recalled(app: App, turn: Turn, fresh: set[str]) -> Iterator[str]:
    """What search finds outside her view, and at most one nudge towards what is in it."""
    settings, new = app.settings, {line.id for line in turn.lines}
    earlier = [line.text for line in turn.ongoing[-recall.CONTEXT_LINES :]]
    found = recall.passive(
        app, turn.scope, turn.text, earlier, settings.memory.recall_top_k, in_turn=True
    )
    room, lines = RECALL_CHARS - len(RECALLED), []
    for one in found:
        memory = one.memory
        if not new.isdisjoint(memory.line_ids):
            continue
        turn.recalled[memory.id] = memory.text
        is_in_view = memory.id in fresh or phrasing.is_listed(memory, turn.shown)
        if is_in_view and not (one is found[0] and one.is_pointed_at):
            turn.notes.setdefault("known", []).append(_note(one))  # only for "Why this?"
            continue
        if len(text := f"- {phrasing.for_prompt(memory, settings)}") < room:
            lines.append(text)
            room -= len(text) + 1
            turn.notes.setdefault("memory", []).append(_note(one))
    if lines:
        yield "\n".join([RECALLED, *lines])


def _note(one: recall.Recalled) -> dict[str, object]:
    return {
        "id": one.memory.id,
        "text": one.memory.text,
        "lines": one.memory.line_ids,
        "cue": one.cue,
        "score": round(one.score, 3),
        "energy": round(one.energy, 3),
    }
