"""Proof that beat, the broker and a worker all work: the time of the last finished sweep."""

from fatfish.core import clock
from fatfish.core.app import App

KEY = "ff:pulse"
EVERY_SECONDS, STALE_SECONDS = 20, 30
SKEW_SECONDS = 5
"""Hosts' clocks may differ by this. A pulse further in the future means that ours stepped back."""


def beat(app: App) -> None:
    app.db.set(KEY, clock.now().timestamp(), ex=STALE_SECONDS)


def is_alive(app: App) -> bool:
    last = app.db.get(KEY)
    return bool(last and abs(clock.now().timestamp() - float(last)) < STALE_SECONDS)


def stepped_back(app: App) -> float:
    """By how many seconds the clock has stepped back since the last sweep."""
    ahead = float(app.db.get(KEY) or 0) - clock.now().timestamp()
    return ahead if ahead > SKEW_SECONDS else 0


def reset(app: App) -> None:
    """At a start, an earlier run's pulse proves nothing. It may still tell of a step."""
    if not stepped_back(app):
        app.db.delete(KEY)
