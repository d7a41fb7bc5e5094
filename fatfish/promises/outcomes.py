"""What came of a message, by rule or by tool: promises that got a time, or a question."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.promises.store import Promise

# As long as a message may wait for a model that is away.
KEPT = timedelta(days=30)
_PROBLEM = "?"


@dataclass(frozen=True)
class Outcome:
    line: Line
    promise: Promise | None = None
    problem: str = ""
    """What she has to ask or admit. It is one of our fixed sentences."""


def add(change: Change, scope: Scope, line: Line, outcome: Promise | str) -> None:
    entry = outcome.id if isinstance(outcome, Promise) else _PROBLEM + outcome
    change.lrem(key(scope, line), 0, entry)
    change.rpush(key(scope, line), entry)
    change.expire(key(scope, line), KEPT)


def of(app: App, scope: Scope, lines: Sequence[Line]) -> list[Outcome]:
    """A promise comes once, with the last line that gave it a time."""
    found: dict[str, Outcome] = {}
    for line in lines:
        for entry in app.db.lrange(key(scope, line), 0, -1):
            if entry.startswith(_PROBLEM):
                found[entry + line.speaker] = Outcome(line, problem=entry.removeprefix(_PROBLEM))
            elif promise := Promise.load(app.db, entry):
                found[entry] = Outcome(line, promise)
    came = list(found.values())
    return [one for one in came if one.promise or not any(_settles(by, one) for by in came)]


def _settles(outcome: Outcome, question: Outcome) -> bool:
    """The answer to a question does, and so does a tool that found the time after all."""
    promise, line = outcome.promise, outcome.line
    if not promise or line.speaker != question.line.speaker:
        return False
    return bool(promise.turn) or line.id not in (promise.line_id, question.line.id)


def key(scope: Scope, line: Line) -> str:
    return f"ff:tasks:{scope}:of:{line.id}"
