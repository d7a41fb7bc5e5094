"""The notebook's four zones as text."""

from collections.abc import Mapping
from dataclasses import dataclass

from more_itertools import tail

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.diary import days, digests, pages, transcript
from fatfish.diary.digesting import LONG_LINE_CHARS
from fatfish.diary.keys import day_of
from fatfish.diary.notebook import fixed, turns
from fatfish.diary.notebook.fixed import Note
from fatfish.diary.notebook.turns import Archived, Exchange
from fatfish.diary.transcript import one_line, who

ROLLING_CHARS = 300


@dataclass(frozen=True)
class Notebook:
    notes: list[Note]
    rolling: list[str]
    detail: list[str]
    archive: list[Archived]


def read(app: App, scope: Scope, preset: str, settings: Settings) -> Notebook:
    """As the owner sees it. The fixed zone is whole, whatever its size, since it is saved back."""
    limits = settings.notebook
    taken = turns.last(app, scope, preset, limits.turn_limit)
    notes = fixed.read(app, scope, preset)
    briefs = _briefs(app, scope, taken)
    rolling = [_rolling(turn, briefs, settings) for turn in taken]
    detail = [_in_full(turn, settings) for turn in tail(limits.detail_limit, taken)]
    rolling, detail = within(limits.max_chars - sum(len(n.text) for n in notes), rolling, detail)
    has_page = set(days.with_talk(app, scope))
    archive = turns.archived(app, scope, preset, len(rolling) if taken else limits.turn_limit)
    return Notebook(notes, rolling, detail, [one for one in archive if one.date in has_page])


def markdown(notebook: Notebook) -> str:
    zones = (
        "\n".join(map(_as_item, notebook.rolling)),
        "\n\n".join(map(transcript.fenced, notebook.detail)),
        "\n".join(
            f"- {one.date} {one.turns} 轮 → {pages.path(one.date)}" for one in notebook.archive
        ),
    )
    parts = (
        f"\n# {title}\n\n{body}\n" for title, body in zip(fixed.ROLLING_TITLES, zones, strict=True)
    )
    return fixed.markdown(notebook.notes) + "".join(parts)


def _briefs(app: App, scope: Scope, taken: list[Exchange]) -> dict[str, str]:
    """The summaries of long messages, which the digest requests brought along."""
    lines = [line for turn in taken for line in turn.lines]
    long = [line.at for line in lines if len(line.content) > LONG_LINE_CHARS]
    if not long:
        return {}
    since = clock.day_bounds(day_of(min(long), app.settings.zone), app.settings.zone)[0]
    written = digests.newest(app, scope, since, 2 * len(lines))
    return {line_id: brief for digest in written for line_id, brief in digest.briefs.items()}


def _rolling(turn: Exchange, briefs: Mapping[str, str], settings: Settings) -> str:
    parts = (
        f"{who(line, settings)}："
        + (briefs.get(line.id) or one_line(line.for_model, LONG_LINE_CHARS))
        for line in turn.lines
    )
    return f"{_label(turn, settings)} {one_line(' / '.join(parts), ROLLING_CHARS)}"


def _in_full(turn: Exchange, settings: Settings) -> str:
    most = settings.notebook.max_chars
    words = (f"{who(one, settings)}：{one_line(one.for_model, most)}" for one in turn.lines)
    return "\n".join([_label(turn, settings), *words])


def within(room: int, *zones: list[str]) -> list[list[str]]:
    """Drop entries until all fit: the first zone's before the next one's, and the oldest first."""
    over, kept = sum(len(entry) for zone in zones for entry in zone) - room, []
    for zone in zones:
        dropped = 0
        while over > 0 and dropped < len(zone):
            over -= len(zone[dropped])
            dropped += 1
        kept.append(zone[dropped:])
    return kept


def _as_item(rolling: str) -> str:
    label, _, words = rolling.partition("] ")
    return f"- {label}] {transcript.as_text(words)}"


def _label(turn: Exchange, settings: Settings) -> str:
    return f"R{turn.number:04} [{turn.lines[0].at.astimezone(settings.zone):%Y-%m-%d %H:%M}]"
