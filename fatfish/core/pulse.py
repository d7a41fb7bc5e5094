"""Proof that beat, the broker and a worker all work: the time of the last finished sweep."""

from fatfish.core.fish import Fish

KEY = "ff:pulse"
STALE_SECONDS = 10


def beat(fish: Fish) -> None:
    fish.db.set(KEY, 1, ex=STALE_SECONDS)


def is_alive(fish: Fish) -> bool:
    return bool(fish.db.exists(KEY))
