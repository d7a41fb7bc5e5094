"""The diary's and the notebook's share of a delete, and writing those days again."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from hashlib import blake2b

from more_itertools import chunked, map_reduce, split_when

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.diary import days, digesting, digests, following
from fatfish.diary.days import Day
from fatfish.diary.digests import PREFIX, Digest
from fatfish.diary.keys import corpus, day_of, guard, key, said_on
from fatfish.diary.notebook import fixed
from fatfish.diary.notebook.fixed import Note
from fatfish.models import budget

REDO = "background.diary-redo"
BETWEEN_DAYS = timedelta(minutes=20)
"""A delete may touch a thousand days, and each costs a few requests."""
DAY = "day-"
DAYS_IN_A_CHANGE = 50
READ_ACROSS = timedelta(days=30)
"""Days this near each other have their digests read in one go."""


def kept(app: App, scope: Scope, since: datetime) -> Iterator[Item]:
    for preset in app.db.hkeys(fixed.key(scope)):
        for note in fixed.read(app, scope, preset):
            yield Item("note", _id(note), note.text, lines=(note.line_id,) if note.line_id else ())
    for one in digests.every(app, scope, since):
        text = "\n".join([one.text, *one.briefs.values()])
        yield Item("digest", PREFIX + one.id, text, one.start, one.line_ids, is_derived=True)
    for day in days.every(app, scope):
        if day.end >= since:
            text = " ".join([*day.keywords, day.feelings]).strip()
            yield Item("day", f"{DAY}{day.date}", text, day.start, is_derived=True)


def forget(app: App, erasure: Erasure) -> None:
    """Only the days that lose something are touched."""
    scope, zone = erasure.scope, app.settings.zone
    lines = journal.get(app, scope, erasure.line_ids | erasure.edited)
    named = (id.removeprefix(PREFIX) for id in erasure.item_ids if id.startswith(PREFIX))
    talk = map_reduce(
        (one for one in lines if one.kind in CONVERSATION), lambda one: day_of(one.at, zone)
    )
    dates = {*talk, *(day_of(digest.start, zone) for digest in digests.get(app, scope, named))}
    dates |= {date.fromisoformat(id[len(DAY) :]) for id in erasure.item_ids if id.startswith(DAY)}
    for run in split_when(sorted(dates), lambda one, other: other - one > READ_ACROSS):
        for together in chunked(run, DAYS_IN_A_CHANGE):
            _unwrite(app, erasure, {day: talk.get(day, []) for day in together})
    for some in chunked(erasure.line_ids, journal.PAGE):
        with app.change() as change:
            following.drop(change, scope, some)
    with app.change() as change:
        edited = (one for one in lines if one.id in erasure.edited and one.kind in CONVERSATION)
        corpus(scope).remove(change, *erasure.edited)  # an old line's signature has its old words
        corpus(scope).put(change, *map(following.document, edited))
        if dates:
            change.owe(REDO, scope)
        if erasure.everything:
            for name in app.db.scan_iter(f"ff:notebook:{scope}:*:*", count=1000):
                change.unlink(name)
    fixed.rewrite_all(app, scope, lambda notes: [n for n in notes if not erasure.takes(_id(n))])


def redo(app: App, job: Job) -> datetime | None:
    """The job `background.diary-redo`: hand the newest such day back to digesting and sealing."""
    scope, now = Scope(job.key), clock.now()
    if not (waiting := app.db.smembers(key(scope, "redo"))):
        return None
    budget.admit(app, scope, "digest")
    day = date.fromisoformat(max(waiting))
    with job.change() as change:
        guard(app, change, scope)
        done = digests.covered(digests.of_day(app, scope, day))
        undigested = (line for line in said_on(app, scope, day) if line.id not in done)
        for some in chunked(undigested, journal.PAGE):
            following.to_tail(change, scope, some)
        days.remove(change, scope, day)
        change.sadd(key(scope, "open"), str(day))
        change.srem(key(scope, "redo"), str(day))
        digesting.owe(change, scope, now)
    return now + BETWEEN_DAYS if len(waiting) > 1 else None


def _unwrite(app: App, erasure: Erasure, talk: dict[date, list[Line]]) -> None:
    """Each day keeps its other digests and its place in the table, and loses its notes."""
    scope, zone = erasure.scope, app.settings.zone
    sealed = dict(zip(talk, app.db.hmget(key(scope, "days"), list(map(str, talk))), strict=True))
    staying: dict[date, list[Digest]] = {day: [] for day in talk}
    with app.change() as change:
        # After a change of time zone, a digest may run on from the day before.
        for one in digests.of_days(app, scope, min(talk) - timedelta(days=1), max(talk)):
            if erasure.takes(PREFIX + one.id, *one.line_ids) or erasure.edited & set(one.line_ids):
                digests.remove(change, scope, one)
            elif (day := day_of(one.start, zone)) in staying:
                staying[day].append(one)
        for day, stored in sealed.items():
            lost = [line for line in talk[day] if line.id in erasure.line_ids]
            left = _shortened(Day.model_validate_json(stored), lost) if stored else None
            if left is None:
                lines = [one for one in said_on(app, scope, day) if one.id not in erasure.line_ids]
                left = days.measured(day, lines, staying[day], None)
            days.remove(change, scope, day)
            if left is None:
                change.srem(key(scope, "open"), str(day))
                change.srem(key(scope, "redo"), str(day))
            else:
                change.sadd(key(scope, "redo"), str(day))
                if stored:
                    days.put(change, scope, left.but(sealed=True))


def _shortened(day: Day, lost: list[Line]) -> Day | None:
    """A day that keeps its first and last message need not be read to be measured."""
    if lost and all(day.start < line.at < day.end for line in lost) and day.messages > len(lost):
        return Day(date=day.date, start=day.start, end=day.end, messages=day.messages - len(lost))
    return None


def _id(note: Note) -> str:
    """Notes are stored without ids. The same words in two notebooks are one note here."""
    return f"note-{blake2b(note.text.encode(), digest_size=8).hexdigest()}"
