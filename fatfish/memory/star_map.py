"""The star map: a place for each memory, so that near means similar."""

from dataclasses import dataclass

from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.memory import store
from fatfish.memory.record import Memory
from fatfish.search.find import vectors

LAY_OUT = "background.star-map"
MOST_STARS = 400


@dataclass(frozen=True)
class Star:
    memory: Memory
    x: float
    y: float


def owe(change: Change, scope: Scope) -> None:
    change.owe(LAY_OUT, scope)


def read(app: App, scope: Scope) -> tuple[list[Star], int]:
    """The stars, and how many have no place yet. If any, a layout is asked for."""
    places, tokens = app.db.hgetall(store.key(scope, "stars")), _shown(app, scope)
    placed = store.load(app, scope, (token for token in tokens if token in places))
    if pending := sum(token not in places for token in tokens):
        with app.change() as change:
            owe(change, scope)
    return [Star(one, *map(float, places[one.token].split())) for one in placed], pending


def lay_out(app: App, job: Job) -> None:
    """The job `background.star-map`. Its key is a scope."""
    scope, places = Scope(job.key), {}
    if shown := _shown(app, scope):
        from fatfish.memory.layout import flatten

        tokens, rows = vectors(app, store.corpus(scope), shown)
        points = flatten(rows) if tokens else ()
        places = {token: f"{x:.4f} {y:.4f}" for token, (x, y) in zip(tokens, points, strict=True)}
    with job.change() as change:
        change.delete(store.key(scope, "stars"))
        for token, place in places.items():
            change.hset(store.key(scope, "stars"), token, place)


def _shown(app: App, scope: Scope) -> list[str]:
    """The weightiest and the latest, as many as the eye can tell apart."""
    weighty = app.db.zrevrange(store.key(scope, "portrait"), 0, MOST_STARS // 4 - 1)
    latest = app.db.zrevrange(store.key(scope, "active"), 0, MOST_STARS - 1)
    return sorted(list(dict.fromkeys([*weighty, *latest]))[:MOST_STARS])
