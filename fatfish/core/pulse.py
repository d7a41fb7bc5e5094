"""Proof that beat, the broker and a worker all work: the time of the last finished sweep."""

from fatfish.core.app import App

KEY = "ff:pulse"
STALE_SECONDS = 10


def beat(app: App) -> None:
    app.db.set(KEY, 1, ex=STALE_SECONDS)


def is_alive(app: App) -> bool:
    return bool(app.db.exists(KEY))
