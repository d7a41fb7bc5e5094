"""Finding things in the diary: on purpose, and as they come to mind in a turn."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby, islice
from operator import attrgetter
from typing import Any

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.errors import Conflict, TryAgain
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Read
from fatfish.core.turn import Turn
from fatfish.diary import briefing, corrections, days, digests, following, transcript
from fatfish.diary.digests import Digest
from fatfish.diary.keys import corpus, day_of, key
from fatfish.memory.record import Memory
from fatfish.search.find import find

SNIPPET_CHARS = 160
MOST_RECALLED = 2


@dataclass(frozen=True, slots=True)
class Found:
    id: str
    at: datetime
    chat: Chat
    who: str
    """Empty for a digest."""
    text: str
    retold: str
    """Who said what, in the voice of a prompt."""
    line_ids: tuple[str, ...]
    outdated: bool = False
    """It says something that was corrected later."""

    def spoken(self, settings: Settings) -> str:
        day = day_of(self.at, settings.zone)
        when = f"{day} {days.weekday(day)} {transcript.clock_time(self.at, settings)}"
        warning = "（其中有后来更正过的事）" if self.outdated else ""
        return f"{when} {warning}{self.retold}"


def search(
    app: App, scope: Scope, query: str, most: int, *, in_a_day: int, most_days: int | None = None
) -> list[Found]:
    """The `most` best matches, and what holds the query as it is written. Recent ones first."""
    if app.settings.diary.enabled:
        with suppress(Conflict, TryAgain), app.change() as change:  # then a job is on it
            following.catch_up(app, change, scope)
    found, _ = _loaded(app, scope, query, limit=most, include_faded=True, deliberate=True)
    literal = _literal(app, scope, query.strip(), in_a_day, most_days)
    # Only she is warned of what is outdated, and a list of every day is too long to check.
    found += _checked(app, scope, literal)[0] if most_days else literal
    return sorted({one.id: one for one in found}.values(), key=attrgetter("at"), reverse=True)


def _literal(
    app: App, scope: Scope, text: str, in_a_day: int, most_days: int | None
) -> list[Found]:
    """A day's digests stand in only where none of its lines holds the text."""
    if not text:
        return []
    settings = app.settings
    lines = (line for line in journal.containing(app, scope, text) if line.kind in CONVERSATION)
    said = groupby(lines, lambda line: day_of(line.at, settings.zone))
    found = {
        day: [_of_line(line, text, settings) for line in islice(its, in_a_day)]
        for day, its in islice(said, most_days)
    }
    if len(found) != most_days:
        told = digests.containing(app, scope, text)
        for day, some in groupby(told, lambda one: day_of(one.start, settings.zone)):
            found.setdefault(day, [_of_digest(one) for one in islice(some, in_a_day)])
    return [one for its in islice(found.values(), most_days) for one in its]


def recall(app: App, turn: Turn) -> list[Found]:
    """What the new words call to mind, best first, that the prompt does not hold yet."""
    scope, text, history, shown = turn.scope, turn.text, turn.history, turn.shown
    context = [line.text for line in turn.ongoing[-6:]]
    before = history[0].at if history else None
    found, lines = _loaded(app, scope, text, context=context, limit=6, before=before, patient=False)
    if not found:
        return []
    memories = Memory.load_many(app.db, list(turn.recalled))
    skip = {line.id for line in history} | _already_shown(app, scope, lines, shown)
    skip.update(*(memory.line_ids for memory in memories))
    kept = []
    for one in found:
        is_wrong = one.outdated or corrections.retells(one.text, one.at.timestamp(), memories)
        is_new = skip.isdisjoint(one.line_ids) and one.text not in shown and one.text != text
        if is_new and not is_wrong:
            kept.append(one)
            skip.update(one.line_ids)
    return kept[:MOST_RECALLED]


def older_than(scope: Scope, moment: datetime) -> list[Read]:
    """If all of these give 0, there is no need to load an index or ask the embedder."""
    times = journal.key(scope, "times"), key(scope, "digest-times")
    counts = [("ZCOUNT", one, "-inf", f"({moment.timestamp()}") for one in times]
    return [*counts, ("EXISTS", f"{corpus(scope)}:blocks")]


def _already_shown(app: App, scope: Scope, lines: list[Line], shown: str) -> set[str]:
    """Those of `lines` that the prompt tells, verbatim or in a digest."""
    quoted = {
        line.id
        for line in lines
        if line.role == "user" and f"：{transcript.one_line(line.content[:30], 30)}" in shown
    }
    recent = briefing.first_day(app.today)
    dates = {day for line in lines if (day := day_of(line.at, app.settings.zone)) >= recent}
    written = (one for day in dates for one in digests.of_day(app, scope, day))
    return quoted | digests.covered(one for one in written if one.text in shown)


def _loaded(app: App, scope: Scope, query: str, **how: Any) -> tuple[list[Found], list[Line]]:
    """The hits that are worth saying and still exist, in order; and the lines behind them."""
    settings = app.settings
    hits = find(app, corpus(scope), query, least=settings.memory.mention_score, **how)
    if not hits:
        return [], []
    ids = [hit.id for hit in hits]
    found = {line.id: _of_line(line, query, settings) for line in journal.get(app, scope, ids)}
    for one in digests.get(app, scope, (each.removeprefix(digests.PREFIX) for each in ids)):
        found[digests.PREFIX + one.id] = _of_digest(one)
    return _checked(app, scope, [found[each] for each in ids if each in found])


def _checked(app: App, scope: Scope, found: list[Found]) -> tuple[list[Found], list[Line]]:
    """With `outdated` filled in; and the lines behind them."""
    behind = {line_id for one in found for line_id in one.line_ids}
    lines = journal.get(app, scope, behind)
    wrong = corrections.outdated(app, scope, behind, lines)
    return [replace(one, outdated=not wrong.isdisjoint(one.line_ids)) for one in found], lines


def _of_line(line: Line, query: str, settings: Settings) -> Found:
    who, text = transcript.who(line, settings), _snippet(line.content, query)
    retold = f"{transcript.in_prompt(line, settings)}：{line.for_model if line.is_retold else text}"
    return Found(line.id, line.at, line.chat, who, text, retold, (line.id,))


def _of_digest(one: Digest) -> Found:
    return Found(one.id, one.start, one.chat, "", one.text, f"摘要：{one.retold}", one.line_ids)


def _snippet(text: str, query: str) -> str:
    """The part of a long message where the query's words are thickest."""
    text = transcript.one_line(text, len(text))
    if len(text) <= SNIPPET_CHARS:
        return text
    folded, query = text.lower(), query[:200].lower()
    pairs = {query[at : at + 2] for at in range(max(len(query) - 1, 1))}
    starts = range(0, len(text) - SNIPPET_CHARS // 2, SNIPPET_CHARS // 2)
    start = max(starts, key=lambda at: sum(p in folded[at : at + SNIPPET_CHARS] for p in pairs))
    end = start + SNIPPET_CHARS
    return f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}"
