"""The daily spending cap: who may still call a model."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.jobs import Waiting
from fatfish.core.scope import Scope
from fatfish.core.store import Change

NOTICE = "delivery.budget-notice"
# Looking again this soon is how work resumes at midnight, or once the cap is raised.
RECHECK = timedelta(minutes=1)
KEPT = timedelta(days=2)
REPLIES = ("chat", "vision")
SAVING_FROM = 0.8

BudgetState = Literal["ok", "saving", "others_spent", "spent"]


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
    def others_wait(self) -> bool:
        return self.state in ("others_spent", "spent")


def allows(cap: int, owner: int, others: int, scope: Scope, purpose: str) -> bool:
    """Given what the owner and everyone else have spent today."""
    spent = (owner + others) / cap
    if scope.is_owner:
        return purpose in REPLIES or spent < (1 if purpose == "extract" else SAVING_FROM)
    is_paused = purpose not in REPLIES and spent >= SAVING_FROM
    return not (is_paused or Budget(cap, owner, others).others_wait)


def today(app: App) -> date:
    return clock.now().astimezone(app.settings.zone).date()


def key(app: App) -> str:
    return f"ff:budget:{today(app)}"


def current(app: App) -> Budget:
    return _budget(app, *app.db.hmget(key(app), "owner", "others"))


def has_room(app: App, scope: Scope, purpose: str) -> bool:
    if scope.is_owner and purpose in REPLIES:
        return True
    now = current(app)
    return allows(now.cap, now.owner, now.others, scope, purpose)


def admit(app: App, scope: Scope, purpose: str) -> None:
    if not has_room(app, scope, purpose):
        _announce(app)  # the cap may have been lowered since anything was spent
        raise Waiting("budget", clock.now() + RECHECK)


def spend(app: App, change: Change, scope: Scope, weight: int) -> None:
    """Commits the change, so that counting and learning the total are one round trip."""
    day = key(app)
    change.hincrby(day, "owner" if scope.is_owner else "others", weight)
    change.expire(day, KEPT)
    change.hmget(day, "owner", "others")
    if _budget(app, *change.commit()[-1]).state != "ok":
        _announce(app)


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
