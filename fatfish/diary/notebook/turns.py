"""Which turns each preset took. Only ids are kept: the words are read from the journal."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, tzinfo

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, read_all
from fatfish.diary.keys import day_of


@dataclass(frozen=True)
class Exchange:
    number: int
    lines: list[Line]


@dataclass(frozen=True)
class Archived:
    date: date
    turns: int


def key(scope: Scope, preset: str, part: str = "turns") -> str:
    return f"ff:notebook:{scope}:{part}:{preset}"


def add(change: Change, scope: Scope, lines: Sequence[Line], zone: tzinfo) -> None:
    if lines:
        preset = lines[0].preset
        change.rpush(key(scope, preset), " ".join(line.id for line in lines))
        change.hincrby(key(scope, preset, "days"), str(day_of(lines[0].at, zone)), 1)


def last(app: App, scope: Scope, preset: str, most: int) -> list[Exchange]:
    """Oldest first. A deleted turn leaves a gap in the numbers."""
    name = key(scope, preset)
    total, entries = read_all(app.db, [("LLEN", name), ("LRANGE", name, str(-most), "-1")])
    kept = {line.id: line for line in journal.get(app, scope, " ".join(entries).split())}
    turns = (
        Exchange(number, [kept[line_id] for line_id in entry.split() if line_id in kept])
        for number, entry in enumerate(entries, total - len(entries) + 1)
    )
    return [turn for turn in turns if turn.lines]


def archived(app: App, scope: Scope, preset: str, rolling: int) -> list[Archived]:
    """The days of the turns before the last `rolling`, oldest first."""
    counts = app.db.hgetall(key(scope, preset, "days"))
    left, found = sum(map(int, counts.values())) - rolling, []
    for day, count in sorted(counts.items()):
        if left > 0:
            found.append(Archived(date.fromisoformat(day), min(left, int(count))))
        left -= int(count)
    return found
