"""The diary's and the notebook's share of a delete, and writing those days again."""

from collections.abc import Iterator
from datetime import date, datetime, timedelta
from hashlib import blake2b

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.jobs import Job
from fatfish.core.line import CONVERSATION
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.diary import days, digesting, digests, following
from fatfish.diary.digests import PREFIX
from fatfish.diary.keys import corpus, day_of, guard, key, said_on
from fatfish.diary.notebook import fixed
from fatfish.diary.notebook.fixed import Note
from fatfish.models import budget

REDO = "background.diary-redo"
BETWEEN_DAYS = timedelta(minutes=20)
"""A delete may touch a thousand days, and each costs a few requests."""
DAY = "day-"
DAYS_IN_A_CHANGE = 50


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
    dates = {day_of(line.at, zone) for line in lines if line.kind in CONVERSATION}
    dates |= {day_of(digest.start, zone) for digest in digests.get(app, scope, named)}
    dates |= {date.fromisoformat(id[len(DAY) :]) for id in erasure.item_ids if id.startswith(DAY)}
    for together in chunked(sorted(dates), DAYS_IN_A_CHANGE):
        with app.change() as change:
            for day in together:
                _unwrite(app, change, erasure, day)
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


def _unwrite(app: App, change: Change, erasure: Erasure, day: date) -> None:
    """The day keeps its other digests and its place in the table, and loses its notes."""
    scope, written = erasure.scope, digests.of_day(app, erasure.scope, day)
    # After a change of time zone, a digest may run on from the day before.
    near = [*digests.of_day(app, scope, day - timedelta(days=1)), *written]
    gone = {
        one.id: one
        for one in near
        if erasure.takes(PREFIX + one.id, *one.line_ids) or erasure.edited & set(one.line_ids)
    }
    lines = [line for line in said_on(app, scope, day) if line.id not in erasure.line_ids]
    left = days.measured(day, lines, [one for one in written if one.id not in gone], None)
    for digest in gone.values():
        digests.remove(change, scope, digest)
    days.remove(change, scope, day)
    if left is None:
        change.srem(key(scope, "open"), str(day))
        change.srem(key(scope, "redo"), str(day))
    else:
        change.sadd(key(scope, "redo"), str(day))
        if days.stored(app, scope, day):
            days.put(change, scope, left.model_copy(update={"sealed": True}))


def _id(note: Note) -> str:
    """Notes are stored without ids. The same words in two notebooks are one note here."""
    return f"note-{blake2b(note.text.encode(), digest_size=8).hexdigest()}"
