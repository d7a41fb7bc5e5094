"""The nightly move to the archive: what has faded, and feelings that have passed."""

from collections.abc import Sequence
from datetime import timedelta

from more_itertools import chunked

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.memory import comparing, decay, revising, store, tuning
from fatfish.memory.record import Memory

MOST_FEELINGS = 200
FEELING_LASTS = timedelta(hours=1)
SAME_MATTER = 0.25


def archive_faded(app: App, scope: Scope) -> int:
    rules, now, count = app.settings.memory, clock.now(), 0
    for memories in chunked(store.every(app, scope, "active"), 200):
        with app.change() as change:
            for memory in memories:
                if decay.has_faded(memory, rules, now):
                    tuning.save_counted(change, memory.but(state="faded"), memory)
                    count += 1
                elif memory.days:
                    store.refile(change, memory)
    return count


def settle_emotions(app: App, scope: Scope) -> int:
    feelings = store.ranked(app, scope, "active:emotion", MOST_FEELINGS)
    passed = [memory for memory in feelings if has_passed(memory, feelings)]
    with app.change() as change:
        for memory in passed:
            store.save(change, memory.but(state="faded"), memory)
    return len(passed)


def has_passed(feeling: Memory, others: Sequence[Memory]) -> bool:
    """The person has since felt the other way about the same matter: dread, then relief."""
    words = f"{feeling.text} {feeling.stored_cues}"
    return not feeling.pinned and any(
        later.emotion * feeling.emotion < 0
        and later.last_seen - feeling.last_seen >= FEELING_LASTS.total_seconds()
        and later.verified
        and revising.is_about_the_same(later, feeling)
        and comparing.coverage(words, f"{later.text} {later.stored_cues}") >= SAME_MATTER
        for later in others
    )
