"""The daily spending cap: who may still call a model."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.jobs import Waiting
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change

NOTICE = "delivery.budget-notice"
# Looking again this soon is how work resumes at midnight, or once the cap is raised.
RECHECK = timedelta(minutes=1)
KEPT = timedelta(days=2)
LAST_TO_STOP = ("chat", "vision", "concern")
SAVING_FROM = 0.8

BudgetState = Literal["ok", "saving", "others_spent", "spent"]

_member: ContextVar[str] = ContextVar("member", default="")


@dataclass(frozen=True)
class Budget:
    """One day's cap, and what the owner and everyone else have used of it."""

    cap: int
    owner: int
    others: int

    @property
    def spent(self) -> int:
        return self.owner + self.others

    @property
    def state(self) -> BudgetState:
        if self.spent >= self.cap:
            return "spent"
        if self.others >= self.cap / 2:
            return "others_spent"
        return "saving" if self.spent >= self.cap * SAVING_FROM else "ok"

    @property
    def left_for_others(self) -> float:
        """Nobody may go on who has used more than this, so nobody can leave the rest nothing."""
        return self.cap / 2 - self.others

    @property
    def others_wait(self) -> bool:
        return self.state in ("others_spent", "spent")


def allows(cap: int, owner: int, others: int, scope: Scope, purpose: str) -> bool:
    """Given what the owner and everyone else have spent today."""
    spent = (owner + others) / cap
    if scope.is_owner:
        return purpose in LAST_TO_STOP or spent < (1 if purpose == "extract" else SAVING_FROM)
    is_paused = purpose not in LAST_TO_STOP and spent >= SAVING_FROM
    return not (is_paused or Budget(cap, owner, others).others_wait)


def key(app: App) -> str:
    return f"ff:budget:{app.today}"


def current(app: App) -> Budget:
    return _budget(app, *app.db.hmget(key(app), "owner", "others"))


def has_room(app: App, scope: Scope, purpose: str) -> bool:
    if _is_for_owner(scope) and purpose in LAST_TO_STOP:
        return True
    owner, others, own = app.db.hmget(key(app), "owner", "others", f"by {scope}")
    now = _budget(app, owner, others)
    if not (scope.is_owner or int(own or 0) < now.left_for_others):
        if not now.others_wait:
            _name(app, scope)
        return False
    return allows(now.cap, now.owner, now.others, scope, purpose)


def admit(app: App, scope: Scope, purpose: str) -> None:
    if not has_room(app, scope, purpose):
        _announce(app)  # the cap may have been lowered since anything was spent
        raise Waiting("budget", clock.now() + RECHECK)


def spent_out(app: App, scope: Scope, lines: Sequence[Line]) -> list[Line]:
    """The lines of members who have had their share, which ends before their group's does."""
    members = [line for line in lines if not app.settings.is_owner(line.speaker)]
    fields = (f"by {line.speaker} in {scope}" for line in members)
    owner, others, *own = app.db.hmget(key(app), ["owner", "others", *fields])
    share = _budget(app, owner, others).left_for_others / 2
    out = [line for line, used in zip(members, own, strict=True) if used and int(used) >= share]
    for line in out:
        _name(app, f"{line.speaker} in {scope}")
    return out


@contextmanager
def spending_on(app: App, lines: Sequence[Line]) -> Iterator[None]:
    """A group's turn is the owner's if the owner spoke in it, and else its longest writer's."""
    longest = max(lines, key=lambda line: len(line.content), default=None)
    is_owners = any(app.settings.is_owner(line.speaker) for line in lines)
    before = _member.set(OWNER_SPEAKER if is_owners else longest.speaker if longest else "")
    try:
        yield
    finally:
        _member.reset(before)


def spend(app: App, change: Change, scope: Scope, weight: int) -> None:
    """Commits the change, so that counting and learning the total are one round trip."""
    day = key(app)
    if _is_for_owner(scope):
        change.hincrby(day, "owner", weight)
    else:
        change.hincrby(day, "others", weight)
        change.hincrby(day, f"by {scope}", weight)
        if member := _member.get():
            change.hincrby(day, f"by {member} in {scope}", weight)
    change.expire(day, KEPT)
    change.hmget(day, "owner", "others")
    if _budget(app, *change.commit()[-1]).state != "ok":
        _announce(app)


def spenders(app: App) -> dict[str, int]:
    """What each other person, group and member has used today, the most first."""
    fields = app.db.hgetall(key(app))
    used = {name[3:]: int(value) for name, value in fields.items() if name.startswith("by ")}
    return dict(sorted(used.items(), key=lambda one: -one[1]))


def _is_for_owner(scope: Scope) -> bool:
    return scope.is_owner or _member.get() == OWNER_SPEAKER


def _name(app: App, spender: str) -> None:
    if app.db.hsetnx(key(app), f"out {spender}", 1):
        with app.change() as change:
            change.owe(NOTICE, spender)


def _announce(app: App) -> None:
    day = key(app)
    owner, others, announced = app.db.hmget(day, "owner", "others", "announced")
    if (state := _budget(app, owner, others).state) != announced:
        with app.change() as change:
            change.hset(day, "announced", state)
            change.expire(day, KEPT)
            change.owe(NOTICE, "owner")
            events.emit(change, "state")


def _budget(app: App, owner: str | None, others: str | None) -> Budget:
    return Budget(app.settings.limits.daily_tokens, int(owner or 0), int(others or 0))
