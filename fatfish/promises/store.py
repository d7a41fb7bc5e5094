"""The promise record, and where promises are kept."""

from datetime import datetime, timedelta
from typing import Literal

from fatfish.core import clock, events, journal
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.record import Record
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.language.when import Repeat

PromiseKind = Literal["reminder", "followup"]
PromiseState = Literal["pending", "sending", "failed", "sent", "done", "cancelled"]
Shelf = Literal["all", "open", "closed"]

FIRE, WORD, REZONE = "delivery.remind", "background.wording", "delivery.rezone"
MOST_OPEN = 200
LONGEST_TEXT = 500
RECENTLY_CLOSED = 20
CLOSED_KEPT = timedelta(days=30)
RUNG_KEPT, MOST_RUNG = timedelta(hours=12), 3
# The wait lets the turn that made a promise reword or drop it first.
WORD_AFTER, WORD_WITHIN = timedelta(seconds=20), timedelta(days=1)

# One index orders a scope's tasks: topics with no time (below zero), then open promises by due
# time, then closed ones, newest first.
_FAR = 10**11
_SHELVES = {"all": ("-inf", "+inf"), "open": ("-inf", f"{_FAR}"), "closed": (f"({_FAR}", "+inf")}


class Promise(Record):
    """Times are in epoch seconds, and 0 stands for none."""

    prefix = "task"

    kind: PromiseKind = "reminder"
    text: str
    chat: Chat
    """Where it was asked for."""
    asker: str
    asker_name: str = ""
    target: str = ""
    """Whom it calls, if not the asker: another member of the group."""
    target_name: str = ""
    state: PromiseState = "pending"
    due_at: float = 0
    rule: str = ""
    """How it repeats, as JSON."""
    zone: str = ""
    """The zone in which a repeat's next turn was worked out."""
    words: str = ""
    """What she will say, one way to a line. The first is next."""
    worded_as: str = ""
    """The preset that was asked for them."""
    warned_year: int = 0
    """The year for which it has said that it lacks the work-day calendar."""
    created_at: float
    closed_at: float = 0
    line_id: str = ""
    """The message that asked for it."""
    turn: str = ""
    """The last turn in which a tool made or changed it."""
    fired_at: float = 0
    reply: str = ""
    """The outbox reply of its last firing."""
    unmarked_due: float = 0
    """That firing's due time, while it is unsent and does not yet say that it is late."""
    refused: bool = False
    """The model service refused the message that asked for it, so prompts leave out its text."""
    error: str = ""
    version: int = 0

    @property
    def is_open(self) -> bool:
        return self.state in ("pending", "sending", "failed")

    @property
    def handle(self) -> str:
        """The id that a model is shown."""
        return self.token[-6:]

    @property
    def called(self) -> str:
        return self.target or self.asker

    @property
    def due(self) -> datetime | None:
        return clock.from_stamp(self.due_at) if self.due_at else None

    @property
    def repeat(self) -> Repeat | None:
        return Repeat.parse(self.rule)

    @property
    def wakes_at(self) -> datetime | None:
        """When its job next has something to do: to fire it, or to clear it away."""
        if not self.is_open:
            return clock.from_stamp(self.closed_at) + CLOSED_KEPT
        return self.due if self.state == "pending" else None


class TooMany(BadInput):
    def __init__(self) -> None:
        super().__init__(
            f"一个人最多同时记 {MOST_OPEN} 件事，先完成或取消几件吧。",
            en=f"one person can have {MOST_OPEN} open promises; finish or cancel some first",
        )


def save(app: App, change: Change, promise: Promise, **fields: str | float) -> None:
    """Write a new task or a change to one, unless someone else has changed it since it was read."""
    was_open = bool(promise.version) and promise.is_open
    change.require("HGET", promise.key(), "version", equals=promise.version or None)
    for name, value in fields.items():
        setattr(promise, name, value)
    promise.version += 1
    held = _open_key(promise.scope, promise.asker)
    if promise.is_open and not was_open:
        if not room(app, promise.scope, promise.asker):
            raise TooMany
        change.require("LINDEX", held, MOST_OPEN - 1, equals=None)
        if not count(app, promise.scope, "all"):  # the slow context says whether there are any
            journal.revise(change, promise.scope)
        change.rpush(held, promise.id)
        change.sadd(journal.SCOPES, promise.scope)
        promise.closed_at = 0
    elif was_open and not promise.is_open:
        change.lrem(held, 0, promise.id)
        promise.closed_at = clock.now().timestamp()
    promise.zone = promise.zone or app.settings.timezone
    promise.put(change)
    place = (
        (promise.due_at or promise.created_at - _FAR)
        if promise.is_open
        else 2 * _FAR - promise.closed_at
    )
    change.zadd(_index_key(promise.scope), {promise.id: place})
    if wake := promise.wakes_at:
        change.owe(FIRE, promise.id, wake)
    if due := wants_words(app, promise):
        change.owe(WORD, promise.id, max(clock.now() + WORD_AFTER, due - WORD_WITHIN))
    if promise.scope.is_owner:
        events.emit(change, "tasks")


def wants_words(app: App, promise: Promise) -> datetime | None:
    """Its due time, if she has yet to word it. One for someone else says who asked instead."""
    is_worded = promise.target or promise.worded_as == app.settings.persona.preset
    return promise.due if promise.state == "pending" and not is_worded else None


def note_rung(change: Change, promise: Promise) -> None:
    key = _rung_key(promise.scope, promise.called)
    change.lrem(key, 0, promise.id)
    change.lpush(key, promise.id)
    change.ltrim(key, 0, MOST_RUNG - 1)
    change.expire(key, RUNG_KEPT)


def remove(change: Change, promise: Promise) -> None:
    change.require("HGET", promise.key(), "version", equals=promise.version)
    change.delete(promise.key())
    change.zrem(_index_key(promise.scope), promise.id)
    change.lrem(_open_key(promise.scope, promise.asker), 0, promise.id)
    change.owe(FIRE, promise.id)  # which finds nothing, and so is owed no more


def room(app: App, scope: Scope, asker: str) -> int:
    return max(MOST_OPEN - app.db.llen(_open_key(scope, asker)), 0)


def open_for(app: App, scope: Scope, asker: str) -> list[Promise]:
    """One person's open promises, soonest first."""
    found = Promise.load_many(app.db, app.db.lrange(_open_key(scope, asker), 0, -1))
    return sorted(found, key=lambda promise: promise.due_at or _FAR)


def in_view(app: App, scope: Scope, person: str) -> list[Promise]:
    """What has lately called the person, the latest first, and then their open promises."""
    pipe = app.db.pipeline(transaction=False)
    rung, held = (
        pipe.lrange(_rung_key(scope, person), 0, -1)
        .lrange(_open_key(scope, person), 0, -1)
        .execute()
    )
    found = Promise.load_many(app.db, dict.fromkeys([*rung, *held]))
    shown = (one for one in found if one.is_open or (one.state == "sent" and has_rung(one)))
    return sorted(shown, key=lambda one: -one.fired_at if has_rung(one) else one.due_at or _FAR)


def has_rung(promise: Promise, within: timedelta = RUNG_KEPT) -> bool:
    return clock.now().timestamp() - promise.fired_at <= within.total_seconds()


def listed(app: App, scope: Scope, shelf: Shelf, most: int = -1, skip: int = 0) -> list[Promise]:
    low, high = _SHELVES[shelf]
    return Promise.load_many(app.db, app.db.zrangebyscore(_index_key(scope), low, high, skip, most))


def count(app: App, scope: Scope, shelf: Shelf) -> int:
    return app.db.zcount(_index_key(scope), *_SHELVES[shelf])


def _index_key(scope: Scope) -> str:
    return f"ff:tasks:{scope}:index"


def _rung_key(scope: Scope, person: str) -> str:
    return f"ff:tasks:{scope}:rung:{person}"


def _open_key(scope: Scope, asker: str) -> str:
    return f"ff:tasks:{scope}:open:{asker}"
