"""What the diary and the notebook put in a prompt. Each line of talk is told in one place only.

The first that holds a line tells it: the history, a digest, then the tail.
"""

from collections.abc import Sequence
from datetime import date, datetime, timedelta

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Block, Keep, Turn
from fatfish.diary import corrections, days, digests, transcript
from fatfish.diary.keys import day_of, key
from fatfish.diary.notebook import fixed, zones

MOST_DIGESTS, RECENT_LINES, TAIL_LINES, LINE_CHARS = 150, 300, 40, 300


def blocks(app: App, turn: Turn) -> list[Block]:
    diary, today = app.settings.diary, day_of(turn.now, app.settings.zone)
    notebook = Block(fixed.IN_PROMPT, _notes(app, turn.scope), Keep.NOTES)
    if not diary.enabled:
        return [notebook]
    table = days.table(app, turn.scope, today) if diary.inject_table else []
    summed, tail = _lately(app, turn)
    return [
        notebook,
        Block("日记目录（想看哪天就用 diary 翻）", table, Keep.TABLE),
        Block("这几天还聊过的（摘要）", summed if diary.inject_today else [], Keep.DIGESTS),
        Block("这几天还聊过的（原话）", tail if diary.inject_tail else [], Keep.TAIL),
    ]


def first_day(today: date) -> date:
    """The earliest day whose digests a prompt holds."""
    return today - timedelta(days=2)


def withhold(change: Change, scope: Scope, before: datetime) -> None:
    """The model service refused a prompt. Retelling earlier talk would get every turn refused."""
    change.set(key(scope, "withheld"), before.timestamp())
    journal.revise(change, scope)


def left_out(notes: list[fixed.Note], room: int) -> list[fixed.Note]:
    """Those that a prompt has no room for. Goals and constraints are the last to go."""
    ordered = _in_order(notes)
    kept = zones.within(room, list(map(_item, ordered)))[0]
    return ordered[: len(ordered) - len(kept)]


def _notes(app: App, scope: Scope) -> list[str]:
    notes = _in_order(fixed.read(app, scope, app.settings.persona.preset))
    return zones.within(app.settings.notebook.max_chars, list(map(_item, notes)))[0]


def _in_order(notes: list[fixed.Note]) -> list[fixed.Note]:
    """The first section last, since a block loses its first items first."""
    return sorted(notes, key=lambda note: -list(fixed.SECTIONS).index(note.section))


def _item(note: fixed.Note) -> str:
    return f"- {fixed.SECTIONS[note.section]}：" + "\n  ".join(note.text.splitlines())


def _lately(app: App, turn: Turn) -> tuple[list[str], list[str]]:
    """The last days' digests, and the lines that have none, without what the history holds."""
    settings, scope = app.settings, turn.scope
    today = day_of(turn.now, settings.zone)
    midnight = clock.day_bounds(today, settings.zone)[0]
    withheld = clock.from_stamp(float(app.db.get(key(scope, "withheld")) or 0))
    start = max(clock.day_bounds(first_day(today), settings.zone)[0], withheld)
    own_session = turn.chat if app.channel(turn.chat).keeps_history else None
    told = {line.id for line in turn.history}
    written = [
        one
        for one in digests.newest(app, scope, start, MOST_DIGESTS)
        if one.chat != own_session and told.isdisjoint(one.line_ids)
    ]
    told |= digests.covered(written)
    tail = [
        line
        for line in journal.since(app, scope, start, RECENT_LINES)
        if line.id not in told and line.kind in CONVERSATION and line.chat != own_session
        if line.text or line.role == "user"
    ][-TAIL_LINES:]
    wrong = _corrected(app, scope, written, tail, midnight)
    return (
        [
            f"{transcript.dated(one.start, settings)} {one.retold}"
            for one in written
            if wrong.isdisjoint(one.line_ids)
        ],
        [
            f"{transcript.dated(one.at, settings)} {transcript.told(one, settings, LINE_CHARS)}"
            for one in tail
            if one.id not in wrong
        ],
    )


def _corrected(
    app: App, scope: Scope, written: Sequence[digests.Digest], tail: Sequence[Line], until: datetime
) -> set[str]:
    earlier = [line for line in tail if line.at < until]
    ids = digests.covered(one for one in written if one.start < until)
    return corrections.outdated(app, scope, ids | {line.id for line in earlier}, earlier)
