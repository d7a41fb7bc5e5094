"""The stable start of a scope's prompts: the system message, and where its history begins.

Both stay the same from turn to turn so that the provider's prefix cache pays. They are made afresh
when the history outgrows the budget, on a new day, after a correction and when settings change.
"""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.channel import is_history
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.text import defused
from fatfish.core.turn import Block, Keep, Turn

MOST_LINES = 600
CONVERSATION_ENDS_AFTER = timedelta(hours=3)
DAWN = timedelta(hours=5)
# Shares of `llm.contextChars`. What a cut leaves free is how far the history can grow.
CONTEXT_SHARE, KEPT_HISTORY_SHARE, AFTER_CUT_SHARE, LINE_SHARE = 0.15, 0.25, 0.6, 0.15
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


@dataclass(frozen=True)
class View:
    window: Window
    history: dict[int, Line]
    end: int
    revision: str | None
    is_new: bool


def key(scope: Scope) -> str:
    return f"ff:window:{scope}"


def open_for(app: App, turn: Turn, head: str, most_lines: int = MOST_LINES) -> View:
    """Also fills in `turn.history` and `turn.shown`. `head` is the persona and the rules."""
    settings, scope = app.settings, turn.scope
    budget = settings.llm.context_chars
    stored, revision = app.db.mget(key(scope), journal.key(scope, "revision"))
    window = Window.model_validate_json(stored) if stored else Window(id="", start=0)
    read, end = journal.read(app, scope, window.start, MOST_LINES, newest=True)
    # A channel that keeps its own history reaches other prompts through the diary.
    history = {at: line for at, line in read.items() if is_history(app, line)}
    today = since_last_night(history, turn.now, settings.zone)
    made_for = basis(app, turn, head, revision)
    size = len(window.standing) + sum(cost(line, budget) for line in today.values())
    is_full = size > budget * (1 - CONTEXT_SHARE) or end - window.start >= MOST_LINES
    must_cut = is_full or len(today) > most_lines
    missed_talk = any(at >= window.end for at in read.keys() - history.keys())
    is_new = must_cut or missed_talk or len(today) < len(history) or made_for != window.made_for
    if is_new:
        history = today
        if must_cut:
            room = budget * KEPT_HISTORY_SHARE
            history = newest(today, room, min(most_lines, MOST_LINES // 4), budget)
        turn.history = list(history.values())
        used = sum(cost(line, budget) for line in turn.history)
        blocks = [
            block for capability in app.capabilities for block in capability.standing(app, turn)
        ]
        # Between cuts the history may be long already; what stands beside it keeps its share.
        kept = min(used, budget * KEPT_HISTORY_SHARE)
        standing = fitted(blocks, budget * AFTER_CUT_SHARE - kept, budget * AFTER_CUT_SHARE)
        if not must_cut and len(standing) + used > budget * (1 - CONTEXT_SHARE):
            return open_for(app, turn, head, len(history) - 1)
        start = next(iter(history), end)
        window = Window(id=new_id(), start=start, end=end, standing=standing, made_for=made_for)
    turn.history, turn.shown = list(history.values()), window.standing
    return View(window, history, end, revision, is_new)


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


def cost(line: Line, budget: int) -> int:
    content = line.content
    label = LABEL_CHARS + (len(line.name) + 16 if line.chat.is_group else 0)
    return min(len(content) + 2 * content.count("\n"), line_limit(budget)) + label


def since_last_night(history: dict[int, Line], now: datetime, zone: tzinfo) -> dict[int, Line]:
    """Leave out a conversation that ended before the night."""
    later = now
    for at, line in reversed(history.items()):
        if later - line.at >= CONVERSATION_ENDS_AFTER and _night_between(line.at, later, zone):
            return {position: one for position, one in history.items() if position > at}
        later = line.at
    return history


def newest(history: dict[int, Line], room: float, most: int, budget: int) -> dict[int, Line]:
    """The last whole turns that fit."""
    kept: list[tuple[int, Line]] = []
    for at, line in reversed(history.items()):
        room -= cost(line, budget)
        if room < 0 or len(kept) == most:
            while kept and line.turn and kept[-1][1].turn == line.turn:
                kept.pop()
            break
        kept.append((at, line))
    return dict(reversed(kept))


def fitted(blocks: Sequence[Block], room: float, most: float) -> str:
    """The blocks as text within `room`. The profile and fixed notes may take up to `most`."""
    size = sum(len(block.title) + 5 + _size(block.items) for block in blocks if block.items)
    items = {id(block): block.items for block in blocks}
    for block in sorted(blocks, key=lambda block: block.keep):
        limit, dropped = most if block.keep >= Keep.FIXED else room, 0
        while size > limit and dropped < len(block.items):
            size -= len(block.items[dropped]) + 1
            dropped += 1
        items[id(block)] = block.items[dropped:]
    parts = [(block.title, items[id(block)]) for block in blocks]
    return defused("\n\n".join("\n".join([f"# {title}", *kept]) for title, kept in parts if kept))


def _size(items: Iterable[str]) -> int:
    return sum(len(item) + 1 for item in items)


def _night_between(earlier: datetime, later: datetime, zone: tzinfo) -> bool:
    start, end = earlier.astimezone(zone), later.astimezone(zone)
    return start.date() != end.date() or (start - DAWN).date() != (end - DAWN).date()
