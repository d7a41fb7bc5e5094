"""The diary's and the notebook's share of a true delete."""

from datetime import date

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.diary import days, digesting, digests, following
from fatfish.diary.digests import Digest
from fatfish.diary.keys import day_of, hold_until_gone, key
from fatfish.diary.notebook import fixed


def forget(app: App, erasure: Erasure) -> None:
    """Drop whatever holds the text or was built on the lines. The rest is digested again."""
    scope, zone = erasure.scope, app.settings.zone
    going = journal.get(app, scope, erasure.line_ids)
    with app.change() as change:
        journal.revise(change, scope)  # what a job has read so far can no longer be committed
        if going:
            hold_until_gone(change, scope, going[-1].id)
    touched = [
        digest
        for digest in digests.every(app, scope)
        if erasure.touches("\n".join([digest.text, *digest.briefs.values()]), digest.line_ids)
    ]
    dates = {day_of(line.at, zone) for line in going} | {day_of(one.start, zone) for one in touched}
    dates |= {
        day.date
        for day in days.every(app, scope)
        if erasure.holds("\n".join([day.feelings, *day.keywords]))
    }
    with app.change() as change:
        drop(change, scope, touched, dates)
        for some in chunked(digests.covered(touched) - erasure.line_ids, journal.PAGE):
            following.to_tail(change, scope, journal.get(app, scope, some))
        for some in chunked(erasure.line_ids, journal.PAGE):
            following.drop(change, scope, some)
        digesting.owe(change, scope, clock.now())
    fixed.rewrite_all(
        app, scope, lambda notes: [n for n in notes if not erasure.touches(n.text, [n.line_id])]
    )


def drop(change: Change, scope: Scope, written: list[Digest], dates: set[date]) -> None:
    for digest in written:
        digests.remove(change, scope, digest)
    for day in dates:
        days.remove(change, scope, day)
        change.sadd(key(scope, "open"), str(day))
    journal.revise(change, scope)
