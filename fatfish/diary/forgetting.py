"""The diary's and the notebook's share of a true delete."""

from datetime import date

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.diary import days, digesting, digests, following
from fatfish.diary.digests import Digest
from fatfish.diary.notebook import fixed
from fatfish.diary.shelf import corpus, day_of, hold_until_gone, key
from fatfish.memory import deleting


def forget(fish: Fish, erasure: Erasure) -> None:
    """Drop whatever holds the text or was built on the lines. The rest is digested again."""
    scope, zone = erasure.scope, fish.settings.zone
    going = journal.get(fish, scope, erasure.line_ids)
    with fish.change() as change:
        journal.revise(change, scope)  # what a job has read so far can no longer be committed
        if going:
            hold_until_gone(change, scope, going[-1].id)
    touched = [
        digest
        for digest in digests.every(fish, scope)
        if erasure.touches("\n".join([digest.text, *digest.briefs.values()]), digest.line_ids)
    ]
    dates = {day_of(line.at, zone) for line in going} | {day_of(one.start, zone) for one in touched}
    dates |= {
        day.date
        for day in days.every(fish, scope)
        if erasure.holds("\n".join([day.feelings, *day.keywords]))
    }
    with fish.change() as change:
        _drop(change, scope, touched, dates)
        for some in chunked(digests.covered(touched) - erasure.line_ids, journal.PAGE):
            following.to_tail(change, scope, journal.get(fish, scope, some))
        for some in chunked(erasure.line_ids, journal.PAGE):
            following.drop(change, scope, some)
        digesting.owe(change, scope, clock.now())
    fixed.rewrite_all(
        fish, scope, lambda notes: [n for n in notes if not erasure.touches(n.text, [n.line_id])]
    )


def clear_day(fish: Fish, scope: Scope, day: date) -> None:
    """Truly delete the day's words, and its digests and notes even if the words are long gone."""
    lines = journal.between(fish, scope, *clock.day_bounds(day, fish.settings.zone))
    with fish.change() as change:
        _drop(change, scope, digests.of_day(fish, scope, day), {day})
        deleting.erase_lines(change, scope, [line.id for line in lines])


def clear_scope(fish: Fish, scope: Scope) -> None:
    """Truly delete the scope's journal, diary, notebooks and memories."""
    with fish.change() as change:
        parts = "digests", "digest-times", "days", "unnoted", "open", "tail"
        notebooks = fish.db.scan_iter(f"ff:notebook:{scope}:*", count=1000)
        change.unlink(*(key(scope, part) for part in parts), *notebooks)
        corpus(scope).clear(change)
        journal.revise(change, scope)
        deleting.erase_scope(change, scope)


def _drop(change: Change, scope: Scope, written: list[Digest], dates: set[date]) -> None:
    for digest in written:
        digests.remove(change, scope, digest)
    for day in dates:
        days.remove(change, scope, day)
        change.sadd(key(scope, "open"), str(day))
    journal.revise(change, scope)
