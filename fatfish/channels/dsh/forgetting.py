"""DSH's share of a true delete. A turn is reported only at its end, maybe long after the delete."""

from datetime import timedelta

from fatfish.channels.dsh import outbound
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.erasure import Erasure

LAST_ERASURE = "ff:dsh:erased"
LATEST_REPORT = timedelta(days=30)


def forget(app: App, erasure: Erasure) -> None:
    if erasure.scope.is_owner:
        app.db.set(LAST_ERASURE, clock.now().timestamp())
        outbound.forget(app, erasure)


def has_erased_since(app: App, stamp: float) -> bool:
    return 0 < stamp <= float(app.db.get(LAST_ERASURE) or 0)


def put_off_record(app: App, turn: str) -> None:
    app.db.set(_key(turn), 1, ex=LATEST_REPORT)


def is_off_record(app: App, turn: str) -> bool:
    return bool(app.db.exists(_key(turn)))


def _key(turn: str) -> str:
    return f"ff:dsh:off-record:{turn}"
