"""What the diary and the notebook put in a prompt. Each line of talk is told in one place only.

The first that holds a line tells it: the history, a digest, the tail, Detail, then Rolling.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.channel import is_history
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.diary import days, digests, transcript
from fatfish.diary.keys import day_of, key
from fatfish.diary.notebook import fixed, turns, zones
from fatfish.diary.notebook.turns import Exchange
from fatfish.memory import store

MOST_DIGESTS, TAIL_LINES, TAIL_LINE_CHARS = 150, 20, 600
RECENT_LINES, CLOSING_TURNS, DETAIL_CHARS = 300, 3, 2000


@dataclass(frozen=True)
class Briefing:
    fixed: list[str]
    table: list[str]
    rolling: list[str]
    detail: list[str]
    digests: list[str]
    tail: list[str]


def prepare(app: App, scope: Scope, chat: Chat, now: datetime, history: Sequence[Line]) -> Briefing:
    settings, today = app.settings, day_of(now, app.settings.zone)
    told = {line.id for line in history}
    since = clock.from_stamp(float(app.db.get(key(scope, "withheld")) or 0))
    table: list[str] = []
    summed: list[str] = []
    tail: list[str] = []
    if settings.diary.enabled:
        table = days.table(app, scope, today) if settings.diary.inject_table else []
        summed, tail = _today(app, scope, chat, today, since, told)
    rolling, detail = _rolled(app, scope, today, since, told)
    notes = fixed.read(app, scope, settings.persona.preset)
    kept = [
        f"- {title}：" + "\n  ".join(text.splitlines())
        for section, title in fixed.SECTIONS.items()
        for text in fixed.texts(notes, section)
    ]
    rolling, detail, kept = zones.within(settings.notebook.max_chars, rolling, detail, kept)
    return Briefing(kept, table, rolling, detail, summed, tail)


def withhold(change: Change, scope: Scope, before: datetime) -> None:
    """The model service refused a prompt. Retelling earlier talk would get every turn refused."""
    change.set(key(scope, "withheld"), before.timestamp())
    journal.revise(change, scope)


def _today(
    app: App, scope: Scope, chat: Chat, today: date, since: datetime, told: set[str]
) -> tuple[list[str], list[str]]:
    """Today's digests and tail. Adds their lines to `told`."""
    settings = app.settings
    midnight = clock.day_bounds(today, settings.zone)[0]
    own_session = chat if app.channel(chat).keeps_history else None
    written = digests.newest(app, scope, midnight, MOST_DIGESTS)
    whole = [one for one in written if one.chat != own_session and told.isdisjoint(one.line_ids)]
    shown = [one for one in whole if one.start >= since] if settings.diary.inject_today else []
    told |= digests.covered(shown)
    tail = []
    if settings.diary.inject_tail:
        digested = digests.covered(whole)
        recent = journal.since(app, scope, max(midnight, since), RECENT_LINES)
        lines = [line for line in recent if line.id not in told and line.id not in digested]
        tail = [n for n in lines if n.kind in CONVERSATION and n.chat != own_session][-TAIL_LINES:]
        told |= {line.id for line in tail}
    return (
        [f"{transcript.span(one.start, one.end, settings)} {one.text}" for one in shown],
        [transcript.timed(line, settings, TAIL_LINE_CHARS) for line in tail],
    )


def _rolled(
    app: App, scope: Scope, today: date, since: datetime, told: set[str]
) -> tuple[list[str], list[str]]:
    """The notebook's Rolling and Detail zones, without what is told elsewhere."""
    settings = app.settings
    taken = turns.last(app, scope, settings.persona.preset, settings.notebook.turn_limit)
    in_detail = {turn.number for turn in zones.detailed(taken, settings)}
    closing = in_detail | {turn.number for turn in taken[-CLOSING_TURNS:]}
    untold = [
        Exchange(turn.number, lines)
        for turn in taken
        if turn.lines[0].at >= since
        and (lines := [n for n in turn.lines if n.id not in told and is_history(app, n)])
    ]
    outdated = store.outdated(app, scope, [n.id for turn in untold for n in turn.lines])
    briefs, rolling, detail = zones.briefs_for(app, scope, untold), [], []
    for turn in untold:
        is_todays = day_of(turn.lines[0].at, settings.zone) == today
        if any(line.id in outdated for line in turn.lines):
            continue
        if is_todays and turn.number in in_detail:
            detail.append(zones.in_full(turn, settings, DETAIL_CHARS))
        elif is_todays or turn.number not in closing:  # a new day does not open on last night's end
            rolling.append(zones.rolling_line(turn, briefs, settings))
    return rolling, detail
