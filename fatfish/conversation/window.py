"""The stable start of a scope's prompts: the system message, and where its history begins.

Both stay the same from turn to turn so that the provider's prefix cache pays. They are made afresh
when the history outgrows the budget, on a new day, after a correction and when settings change.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.channel import is_history
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.text import defused
from fatfish.core.turn import TALK_ENDS_AFTER, Block, Keep, Turn
from fatfish.diary import corrections

MOST_LINES = 600
DAWN = timedelta(hours=5)
# Shares of `llm.contextChars`. What a cut leaves free is how far the history can grow.
CONTEXT_SHARE, STANDING_SHARE, KEPT_HISTORY_SHARE = 0.15, 0.6, 0.15
LINE_SHARE, LAST_TURN_SHARE = 0.15, 0.35
LABEL_CHARS = 16
KEPT = timedelta(days=8)


class Window(Data):
    id: str
    start: int
    """The journal position at which the history begins."""
    end: int = 0
    """Where the journal ended when this was made."""
    standing: str = ""
    made_for: str = ""
    """Its `basis`."""
    left_out: set[str] = set()
    """The ids of lines that the history skips."""


@dataclass(frozen=True)
class View:
    window: Window
    end: int
    revision: str | None
    is_new: bool


def key(scope: Scope) -> str:
    return f"ff:window:{scope}"


def open_for(app: App, turn: Turn, head: str, most_lines: int = MOST_LINES) -> View:
    """Also fills in `turn.history` and `turn.shown`. `head` is the persona and the rules."""
    settings, scope = app.settings, turn.scope
    budget = settings.llm.context_chars
    stored, revision, shared = app.db.mget(
        key(scope), journal.key(scope, "revision"), journal.SHARED_REVISION
    )
    window = Window.model_validate_json(stored) if stored else Window(id="", start=0)
    read, end = journal.read(app, scope, window.start, MOST_LINES, newest=True)
    # A channel that keeps its own history reaches other prompts through the diary.
    history = {at: line for at, line in read.items() if is_history(app, line)}
    made_for = basis(app, turn, head, f"{revision} {shared}")
    full = budget * (1 - CONTEXT_SHARE)
    is_full = len(window.standing) + _cost(history.values(), budget) > full
    must_cut = is_full or end - window.start >= MOST_LINES or len(history) > most_lines
    missed_talk = any(at >= window.end for at in read.keys() - history.keys())
    is_new = must_cut or missed_talk or made_for != window.made_for
    if is_new:
        # After a night the service's cache is cold, so a cut costs nothing.
        if must_cut or (history and is_over(history[max(history)].at, turn.now, settings.zone)):
            history = newest(history, min(most_lines, MOST_LINES // 4), budget)
        left_out = _corrected(app, turn, history.values())
        turn.history = [line for line in history.values() if line.id not in left_out]
        used = _cost(history.values(), budget)
        blocks = [
            block for capability in app.capabilities for block in capability.standing(app, turn)
        ]
        room = budget * STANDING_SHARE
        standing = fitted(blocks, min(room, full - used) if must_cut else room)
        if not must_cut and history and len(standing) + used > full:
            return open_for(app, turn, head, len(history) - 1)
        window = Window(
            id=new_id(),
            start=next(iter(history), end),
            end=end,
            standing=standing,
            made_for=made_for,
            left_out=left_out,
        )
    turn.history = [line for line in history.values() if line.id not in window.left_out]
    turn.shown = window.standing
    return View(window, end, revision, is_new)


def basis(app: App, turn: Turn, head: str, revision: str | None) -> str:
    """What the slow context depends on. It is stale once this changes."""
    day = turn.now.astimezone(app.settings.zone).date()
    return f"{revision} {day} {app.settings_version} {zlib.crc32(head.encode())}"


def save(change: Change, scope: Scope, view: View) -> None:
    if view.is_new:
        change.set(key(scope), view.window.dump(), ex=KEPT)


def line_limit(budget: int) -> int:
    """How much of one long message the history shows."""
    return int(budget * LINE_SHARE)


def is_over(last: datetime, now: datetime, zone: tzinfo) -> bool:
    """Whether a night has passed since the talk whose `last` line this is."""
    start, end = last.astimezone(zone), now.astimezone(zone)
    is_next_day = start.date() != end.date() or (start - DAWN).date() != (end - DAWN).date()
    return is_next_day and now - last >= TALK_ENDS_AFTER


def newest(history: dict[int, Line], most: int, budget: int) -> dict[int, Line]:
    """The last whole turns that fit. The very last one has more room, and may be kept in part."""
    kept: list[tuple[int, Line]] = []
    used = 0
    for at, line in reversed(history.items()):
        in_last_turn = not kept or bool(line.turn and line.turn == kept[0][1].turn)
        used += _cost([line], budget)
        share = LAST_TURN_SHARE if in_last_turn else KEPT_HISTORY_SHARE
        if used > budget * share or len(kept) == most:
            while not in_last_turn and line.turn and kept[-1][1].turn == line.turn:
                kept.pop()
            break
        kept.append((at, line))
    return dict(reversed(kept))


def fitted(blocks: Sequence[Block], room: float) -> str:
    """The blocks as text within `room`. Old talk takes at most half, or a cut would free none."""
    size = sum(map(_size, blocks))
    lasting = sum(_size(block) for block in blocks if block.keep >= Keep.NOTES)
    items = {id(block): block.items for block in blocks}
    for block in sorted(blocks, key=lambda block: block.keep):
        limit, dropped = room if block.keep >= Keep.NOTES else min(room, lasting + room / 2), 0
        while size > limit and dropped < len(block.items):
            size -= len(block.items[dropped]) + 1
            dropped += 1
        items[id(block)] = block.items[dropped:]
    parts = [(block.title, items[id(block)]) for block in blocks]
    return defused("\n\n".join("\n".join([f"# {title}", *kept]) for title, kept in parts if kept))


def _corrected(app: App, turn: Turn, history: Iterable[Line]) -> set[str]:
    """The lines of earlier days that say something since corrected. Today's stay as they were."""
    zone = app.settings.zone
    midnight = clock.day_bounds(turn.now.astimezone(zone).date(), zone)[0]
    earlier = [line for line in history if line.at < midnight]
    return corrections.outdated(app, turn.scope, (line.id for line in earlier), earlier)


def _cost(lines: Iterable[Line], budget: int) -> int:
    limit = line_limit(budget)

    def one(line: Line) -> int:
        content, is_unasked = line.content, line.kind != "chat"
        label = LABEL_CHARS * (1 + is_unasked) + (len(line.name) + 16 if line.chat.is_group else 0)
        return min(len(content) + 2 * content.count("\n"), limit) + label

    return sum(map(one, lines))


def _size(block: Block) -> int:
    return len(block.title) + 5 + sum(len(item) + 1 for item in block.items) if block.items else 0
