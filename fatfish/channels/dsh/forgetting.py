"""DSH's share of a true delete. A turn is reported only at its end, maybe long after the delete."""

from datetime import timedelta

from fatfish.channels.dsh import outbound
from fatfish.core import clock
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish

LAST_ERASURE = "ff:dsh:erased"
LATEST_REPORT = timedelta(days=30)


def forget(fish: Fish, erasure: Erasure) -> None:
    if erasure.scope.is_owner:
        fish.db.set(LAST_ERASURE, clock.now().timestamp())
        outbound.forget(fish, erasure)


def has_erased_since(fish: Fish, stamp: float) -> bool:
    return 0 < stamp <= float(fish.db.get(LAST_ERASURE) or 0)


def put_off_record(fish: Fish, turn: str) -> None:
    fish.db.set(_key(turn), 1, ex=LATEST_REPORT)


def is_off_record(fish: Fish, turn: str) -> bool:
    return bool(fish.db.exists(_key(turn)))


def _key(turn: str) -> str:
    return f"ff:dsh:off-record:{turn}"
