"""wife-memory's `memory.json`, known only by the names that its README mentions."""

from collections.abc import Iterator
from typing import Any

from fatfish.upkeep.importing.items import Remembered
from fatfish.upkeep.importing.labels import Fault
from fatfish.upkeep.importing.readers import foreign
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import folded

SHELVES: dict[str, dict[str, Any]] = {
    "facts": {},
    "focus": {},
    "emotions": {"kind": "emotion"},
    "observations": {"kind": "event", "confirmed": False},
    "archive": {"state": "faded"},
}


def memories(reading: Reading) -> Iterator[Remembered]:
    document = reading.as_object()
    for name, value in document.items():
        if folded(name) not in (*SHELVES, "version") and value:
            reading.skip(Fault.NOT_UNDERSTOOD, name, getattr(value, "line", None))
    for name, defaults in SHELVES.items():
        rows = reading.rows_in(document.first(name), name)
        yield from foreign.memories(reading, rows, **defaults)
