"""What a message calls to mind, and how sure of it she may sound."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.settings.memory import Memory as Rules
from fatfish.core.store import Change
from fatfish.memory import decay, store
from fatfish.memory.record import Memory
from fatfish.search.find import Hit, find

Cue = Literal["mention", "hint", "silent"]
CONTEXT_LINES = 6
MOST_OF_THE_MESSAGE = 0.6


@dataclass(frozen=True)
class Recalled:
    memory: Memory
    relevance: float
    energy: float
    cue: Cue
    is_pointed_at: bool
    """The message itself is about it, and not only the talk before or a word in passing."""

    @classmethod
    def of(cls, memory: Memory, hit: Hit, rules: Rules, now: datetime) -> "Recalled":
        cue: Cue = "mention" if decay.is_sure(memory, rules, now) else "hint"
        # The gate is on relevance alone, so that an old exact answer is never silenced.
        cue = cue if hit.relevance >= rules.mention_score else "silent"
        energy = decay.energy(memory, rules, now)
        return cls(memory, hit.relevance, energy, cue, hit.words >= MOST_OF_THE_MESSAGE)

    @property
    def score(self) -> float:
        return self.relevance * (0.6 + 0.4 * self.energy)

    @property
    def rank(self) -> tuple[float, ...]:
        """Energy is rounded, or the seconds between two writes would decide every tie."""
        score = self.relevance * (0.6 + 0.4 * round(self.energy, 2))
        return self.cue != "silent", score, self.memory.importance, abs(self.memory.emotion)


def passive(
    app: App, scope: Scope, text: str, context: Sequence[str], limit: int, *, in_turn: bool = False
) -> list[Recalled]:
    """What a message calls to mind, best first. It changes nothing.

    The silent ones come last. A turn gets none of those, and waits for nothing to load.
    """
    rules, now = app.settings.memory, clock.now()
    if not rules.enabled:
        return []
    least = rules.mention_score if in_turn else 0
    return [
        one
        for one in _found(
            app, scope, text, context[-CONTEXT_LINES:], limit, least, patient=not in_turn
        )
        # An unknown source must not be able to tell her how to behave.
        if (one.memory.verified or one.memory.kind != "profile")
        and not decay.has_faded(one.memory, rules, now)
    ][:limit]


def deliberate(app: App, scope: Scope, text: str, limit: int) -> list[Recalled]:
    """Looking on purpose: a keyword is enough, and what has faded is found too."""
    least = app.settings.memory.mention_score
    return _found(app, scope, text, (), limit, least, deliberate=True, include_faded=True)[:limit]


def reinforce(app: App, change: Change, memories: Iterable[Memory]) -> None:
    """These were used in a real turn."""
    now = clock.now()
    for memory in memories:
        charge = decay.after_use(decay.energy(memory, app.settings.memory, now))
        memory.patch(change, charge=charge, charged_at=now.timestamp(), hits=memory.hits + 1)


def _found(
    app: App, scope: Scope, text: str, context: Sequence[str], limit: int, least: float, **how: bool
) -> list[Recalled]:
    settings, now = app.settings, clock.now()
    most = 2 * limit if least else max(limit, settings.embeddings.candidate_limit)
    hits = find(
        app, store.corpus(scope), text, context, limit=most, least=least, before=None, **how
    )
    kept = {hit.id: hit for hit in hits}
    found = [
        Recalled.of(memory, kept[memory.token], settings.memory, now)
        for memory in store.load(app, scope, kept)
        if memory.is_recallable
    ]
    return sorted(found, key=lambda one: one.rank, reverse=True)
