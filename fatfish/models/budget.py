"""The daily spending cap: who may still call a model."""

from datetime import timedelta

from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.core.jobs import Waiting
from fatfish.core.scope import Scope
from fatfish.models import usage

# Looking again this soon is how work resumes at midnight, or once the cap is raised.
RECHECK = timedelta(minutes=1)
REPLIES = ("chat", "vision")


def allows(cap: int, owner: int, others: int, scope: Scope, purpose: str) -> bool:
    """Given what the owner and everyone else have spent today."""
    spent = (owner + others) / cap
    if scope.is_owner:
        return purpose in REPLIES or spent < (1 if purpose == "extract" else 0.8)
    return others < cap / 2 and spent < (1 if purpose in REPLIES else 0.8)


def has_room(fish: Fish, scope: Scope, purpose: str) -> bool:
    if scope.is_owner and purpose in REPLIES:
        return True
    owner, others = fish.db.hmget(usage.key(usage.today(fish)), "owner", "others")
    cap = fish.settings.limits.daily_tokens
    return allows(cap, int(owner or 0), int(others or 0), scope, purpose)


def admit(fish: Fish, scope: Scope, purpose: str) -> None:
    if not has_room(fish, scope, purpose):
        raise Waiting("budget", clock.now() + RECHECK)
