"""Counts of what happens to memories, from which self-tuning makes its proposals."""

from collections import Counter

from fatfish.core.app import App
from fatfish.core.store import Change
from fatfish.memory.record import Memory

KEY = "ff:memories:evidence"


def note(change: Change, before: Memory, after: Memory) -> None:
    if (before.state, after.state) == ("active", "faded"):
        change.hincrby(KEY, f"faded:{before.kind}")
    elif (before.state, after.state) == ("faded", "active"):
        change.hincrby(KEY, f"revived:{before.kind}")
    if before.text != after.text:
        change.hincrby(KEY, "corrected")


def note_mentions(change: Change, count: int) -> None:
    if count:
        change.hincrby(KEY, "mentioned", count)


def read(app: App) -> Counter[str]:
    return Counter({name: int(count) for name, count in app.db.hgetall(KEY).items()})
