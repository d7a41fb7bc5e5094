"""What is stored of each sealed day, and the table of days."""

import datetime as dt
from collections.abc import Iterable, Sequence
from typing import Literal

from fatfish.core.app import App
from fatfish.core.clock import WEEKDAYS
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.diary import digests, following, transcript
from fatfish.diary.digests import Digest
from fatfish.diary.keys import day_of, key, said_on

NotesState = Literal["", "waiting", "failed", "done"]


class Day(Data):
    date: dt.date
    start: dt.datetime
    end: dt.datetime
    messages: int
    keywords: tuple[str, ...] = ()
    feelings: str = ""
    notes: NotesState = ""
    """How far the model has got with the keywords and feelings. Empty if they are not wanted."""
    tries: int = 0
    cause: str = ""
    """Why the last try failed."""
    sealed: bool = True


def put(change: Change, scope: Scope, day: Day) -> None:
    change.hset(key(scope, "days"), str(day.date), day.dump())


def remove(change: Change, scope: Scope, date: dt.date) -> None:
    change.hdel(key(scope, "days"), str(date))
    change.zrem(key(scope, "unnoted"), str(date))


def stored(app: App, scope: Scope, date: dt.date) -> Day | None:
    return Day.parse(app.db.hget(key(scope, "days"), str(date)))


def every(app: App, scope: Scope) -> list[Day]:
    return [Day.model_validate_json(one) for one in app.db.hvals(key(scope, "days"))]


def opened(app: App, scope: Scope) -> set[dt.date]:
    """The days that have changed since they were sealed, or never were."""
    return set(map(dt.date.fromisoformat, app.db.smembers(key(scope, "open"))))


def with_talk(app: App, scope: Scope) -> list[dt.date]:
    """Newest first."""
    sealed = map(dt.date.fromisoformat, app.db.hkeys(key(scope, "days")))
    new = (day_of(line.at, app.settings.zone) for line in following.unread(app, scope))
    return sorted({*sealed, *opened(app, scope), *new}, reverse=True)


def measured(
    date: dt.date, lines: Sequence[Line], written: Sequence[Digest], before: Day | None
) -> Day | None:
    """The day as it stands, unsealed. Digests count for lines that are no longer kept."""
    times = [line.at for line in lines] + [at for one in written for at in (one.start, one.end)]
    if not times:
        return None
    messages = len({line.id for line in lines} | digests.covered(written))
    day = Day(date=date, start=min(times), end=max(times), messages=messages, sealed=False)
    notes = {"keywords", "feelings", "notes", "tries", "cause"}
    return day.but(**before.model_dump(include=notes)) if before else day


def get(app: App, scope: Scope, dates: Iterable[dt.date]) -> list[Day]:
    """Those of these days that have any talk. An open one is measured from the journal."""
    if not (wanted := list(dates)):
        return []
    changed, found = opened(app, scope), []
    for date, one in zip(
        wanted, app.db.hmget(key(scope, "days"), list(map(str, wanted))), strict=True
    ):
        day = Day.parse(one)
        if date in changed or day is None:
            day = measured(date, said_on(app, scope, date), digests.of_day(app, scope, date), day)
        found.append(day)
    return [day for day in found if day]


def table(app: App, scope: Scope, today: dt.date) -> list[str]:
    """A row for each of the days before today that has any talk, oldest first."""
    recent = [today - dt.timedelta(back) for back in range(app.settings.diary.table_days, 0, -1)]
    sealed, changed = app.db.hmget(key(scope, "days"), list(map(str, recent))), opened(app, scope)
    known = [date for date, one in zip(recent, sealed, strict=True) if one or date in changed]
    return [row(day, app.settings) for day in get(app, scope, known)]


def row(day: Day, settings: Settings) -> str:
    hours = transcript.span(day.start, day.end, settings)
    return f"{day.date:%m-%d} {weekday(day.date)} {hours} {'/'.join(day.keywords)}".rstrip()


def weekday(date: dt.date) -> str:
    return f"周{WEEKDAYS[date.weekday()]}"
