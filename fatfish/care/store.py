"""Where care's state and its log of decisions are kept."""

import json
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

from fatfish.care.reactions import Reading
from fatfish.care.reasons import Silence
from fatfish.care.state import NEVER, CareState, OccasionKind, Person
from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.line import Line
from fatfish.core.record import Data, Log
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change, Read

Result = TypeVar("Result")
EntryType = Literal[
    "spoke", "rehearsed", "held", "dropped", "reaction", "deepRead", "reset", "unread"
]

STATE = f"ff:care:{OWNER}:state"

# Two edits within one change must see each other, though neither is in Redis yet.
_open: WeakKeyDictionary[Change, tuple[CareState, str | None]] = WeakKeyDictionary()
_open_people: WeakKeyDictionary[Change, dict[tuple[str, str], Person]] = WeakKeyDictionary()


class Entry(Data):
    """One decision. It names its message by id, so the words live in the journal alone."""

    at: datetime
    type: EntryType
    kind: OccasionKind | None = None
    silence: Silence | None = None
    reading: Reading | None = None
    line: str = ""
    allowance: int


LOG = Log(f"ff:care:{OWNER}:log", Entry, 500)


def _parsed(fields: dict[str, str]) -> CareState:
    members = ",".join(f'"{name}":{value}' for name, value in fields.items() if name != "version")
    return CareState.model_validate_json(f"{{{members}}}")


def _begun(state: CareState) -> CareState:
    if state.began_at == NEVER:
        state.began_at, state.seed = clock.now(), secrets.randbits(32)
    return state


def load(app: App) -> CareState:
    """A copy to look at."""
    return _begun(_parsed(app.db.hgetall(STATE)))


def reads(scope: Scope, lines: Sequence[Line]) -> list[Read]:
    """For `speakers`."""
    if scope.is_owner:
        return [("HGETALL", STATE)]
    return [("HGET", people_key(scope), _field(scope, line)) for line in lines]


def speakers(scope: Scope, replies: list[Any]) -> list[Person]:
    """Who said each line, or just the owner."""
    if scope.is_owner:
        return [_begun(_parsed(dict(zip(replies[0][::2], replies[0][1::2], strict=True))))]
    return [Person.model_validate_json(stored or "{}") for stored in replies]


@contextmanager
def editing(app: App, change: Change, *, guarded: bool = True) -> Iterator[CareState]:
    """The state, to change in place. The fields that differ afterwards join `change`.

    A guarded edit commits only if no other did meanwhile: that is what makes the gate atomic.
    A reply's turn edits unguarded, and only fields of its own, so that it is never run again.
    """
    if change not in _open:
        fields = app.db.hgetall(STATE)
        _open[change] = _parsed(fields), fields.get("version")
    state, version = _open[change]
    before = state.model_dump(mode="json")
    yield _begun(state) if guarded else state
    after = state.model_dump(mode="json")
    changed = {name: json.dumps(value) for name, value in after.items() if value != before[name]}
    if changed and guarded:
        change.require("HGET", STATE, "version", equals=version)
        changed["version"] = secrets.token_hex(6)
    for name, value in changed.items():
        change.hset(STATE, name, value)


def people_key(scope: Scope) -> str:
    """Everyone but the owner in private."""
    return f"ff:care:{scope}:people"


def _field(scope: Scope, line: Line) -> str:
    return line.speaker if scope.is_group else ""


def everyone(app: App, scope: Scope) -> dict[str, Person]:
    """By speaker, which is empty in a private scope."""
    if scope.is_owner:
        return {"": load(app)}
    stored = app.db.hgetall(people_key(scope))
    return {speaker: Person.model_validate_json(one) for speaker, one in stored.items()}


def alone_with(app: App, scope: Scope) -> Person:
    return everyone(app, scope).get("") or Person()


@contextmanager
def editing_person(app: App, change: Change, scope: Scope, line: Line) -> Iterator[Person]:
    """The speaker of `line`, to change in place."""
    if scope.is_owner:
        with editing(app, change) as state:
            yield state
        return
    opened, place = _open_people.setdefault(change, {}), (people_key(scope), _field(scope, line))
    if place not in opened:
        stored = app.db.hget(*place)
        change.require("HGET", *place, equals=stored)
        opened[place] = Person.model_validate_json(stored or "{}")
    person = opened[place]
    yield person
    person.name = (line.name or person.name) if person.requests else ""
    if person.requests or person.concerns or person.settled:
        change.hset(*place, person.dump())
    else:
        change.hdel(*place)


def update(app: App, edit: Callable[[Change, CareState], Result]) -> Result:
    """Commit an edit on its own, starting over if another came first."""

    def attempt() -> Result:
        with app.change() as change, editing(app, change) as state:
            events.emit(change, "state")
            return edit(change, state)

    for _ in range(10):
        with suppress(Conflict):
            return attempt()
    return attempt()


def count_turn(change: Change) -> None:
    change.hincrby(STATE, "turns_today", 1)
    change.hset(STATE, "chatted_at", json.dumps(clock.now().isoformat()))


def note(app: App, change: Change, state: CareState, type: EntryType, **what: object) -> None:
    entry = {"at": clock.now(), "type": type, "allowance": state.allowance(app.settings), **what}
    LOG.add(change, Entry.model_validate(entry))
    events.emit(change, "state")
