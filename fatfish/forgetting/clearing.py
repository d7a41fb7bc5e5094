"""Clearing a whole day, or a whole scope."""

from datetime import date

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.diary import digests
from fatfish.diary.forgetting import drop
from fatfish.diary.keys import corpus, key
from fatfish.forgetting import orders


def clear_day(app: App, scope: Scope, day: date) -> None:
    """Truly delete the day's words, and its digests and notes even if the words are long gone."""
    lines = journal.between(app, scope, *clock.day_bounds(day, app.settings.zone))
    with app.change() as change:
        drop(change, scope, digests.of_day(app, scope, day), {day})
        orders.erase_lines(change, scope, [line.id for line in lines])


def clear_scope(app: App, scope: Scope) -> None:
    """Truly delete the scope's journal, diary, notebooks and memories."""
    with app.change() as change:
        parts = "days", "unnoted", "open", "tail"
        notebooks = app.db.scan_iter(f"ff:notebook:{scope}:*", count=1000)
        change.unlink(*(key(scope, part) for part in parts), *notebooks)
        digests.clear(change, scope)
        corpus(scope).clear(change)
        journal.revise(change, scope)
        orders.erase_scope(change, scope)
