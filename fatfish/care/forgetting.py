"""Care's share of a true delete."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from fatfish.care import openers, store, wishes
from fatfish.care.reasons import Silence
from fatfish.care.state import NEVER, CareState, Person, Remembered
from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB, Scope
from fatfish.core.store import Change

_STOP = "wish-stop"


def kept(app: App, scope: Scope, since: datetime) -> Iterator[Item]:
    for speaker, person in store.everyone(app, scope).items():
        if isinstance(person, CareState) and person.stopped:
            yield Item("wish", _STOP, "别再主动找我")
        for asked in person.requests:
            yield Item("wish", asked.id, wishes.spoken(asked), lines=(asked.line,), speaker=speaker)


def forget(app: App, erasure: Erasure) -> None:
    """Unlearn what the erased lines taught. A wish stands, unless it was itself chosen."""
    if erasure.scope.is_owner:
        _forget_owners(app, erasure)
        return
    with app.change() as change:
        for speaker in store.everyone(app, erasure.scope):
            someone = Line.new(WEB, speaker=speaker)
            with store.editing_person(app, change, erasure.scope, someone) as person:
                _unlearn(person, erasure)
                person.settled = person.settled if person.requests else {}
    if erasure.takes(*store.load(app).concerns):  # the owner said it in this group
        store.update(app, lambda _, state: _unlearn(state, replace(erasure, everything=False)))


def _unlearn(person: Person, erasure: Erasure) -> None:
    if erasure.everything:  # also what came of a message that was never journaled
        person.requests, person.concerns = [], {}
    person.requests = [asked for asked in person.requests if not erasure.takes(asked.id)]
    person.concerns = {line: at for line, at in person.concerns.items() if not erasure.takes(line)}


def _forget_owners(app: App, erasure: Erasure) -> None:
    times = {line.at for line in journal.get(app, OWNER, erasure.line_ids) if line.role == "user"}
    local = (at.astimezone(app.settings.zone) for at in times)
    minutes = {(at.date(), at.time().replace(second=0, microsecond=0)) for at in local}
    minutes |= {(day - timedelta(days=1), at) for day, at in minutes if at.hour <= 4}

    def unlearn(change: Change, state: CareState) -> None:
        openers.settle(app, change, state, Silence.FORGOTTEN)
        store.LOG.remove(app.db, change, lambda entry: entry.line in erasure.line_ids)
        _unlearn(state, erasure)
        state.stopped &= not erasure.takes(_STOP)
        state.remembered = Remembered()
        state.low_at = NEVER if state.low_at in times else state.low_at
        if state.hurt_at in times or state.hurt_line in erasure.line_ids:
            state.hurt_at, state.hurt_line = NEVER, ""
        state.samples = {
            series: dict(sample for sample in days.items() if sample not in minutes)
            for series, days in state.samples.items()
        }

    store.update(app, unlearn)
