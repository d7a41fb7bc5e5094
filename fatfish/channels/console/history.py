"""The order in which the console shows a conversation, even after the clock has stepped back."""

from collections.abc import Sequence

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope

LOOKED_AT = 500


def page(app: App, scope: Scope, count: int, skip: int, others: Sequence[Line]) -> list[Line]:
    """The last `count` lines before the last `skip`, with `others` among them, oldest first."""
    logged = journal.read(app, scope, 0, LOOKED_AT, newest=True)[0] if skip < LOOKED_AT else {}
    # Her lines get their time as they are logged, except those that a host reports later.
    hers = [line.at for line in logged.values() if line.role == "assistant" and not line.session]
    if (times := [*hers, clock.now()]) == sorted(times):
        return _merged([*others, *journal.latest(app, scope, count, skip)], {})
    places = {line.id: place for place, line in logged.items()}
    every = _merged([*logged.values(), *journal.latest(app, scope, skip + count)], places)
    return _merged([*others, *every[::-1][skip : skip + count][::-1]], places)


def _merged(lines: Sequence[Line], places: dict[str, int]) -> list[Line]:
    """By their places in the log. A line that has none follows the one before it in time."""
    place, placed = -1, []
    for line in sorted({line.id: line for line in lines}.values(), key=lambda line: line.at):
        placed.append((place := places.get(line.id, place), line))
    return [line for _, line in sorted(placed, key=lambda pair: pair[0])]
