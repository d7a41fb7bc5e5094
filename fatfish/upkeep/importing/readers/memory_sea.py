"""memory-sea: `longterm.jsonl`, and the half-lives in `memory_config.json`."""

from collections.abc import Iterator

from fatfish.upkeep.importing.items import NewSettings, Remembered
from fatfish.upkeep.importing.readers import foreign
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row, folded


def memories(reading: Reading) -> Iterator[Remembered]:
    return foreign.memories(reading, reading.records())


def config(reading: Reading) -> Iterator[NewSettings]:
    """Its thresholds belong to its own scores, so they are listed as skipped."""
    values = {}
    for name, value in reading.as_object().items():
        if folded(name) == "halflife" and isinstance(value, Row):
            for tier, days in value.items():
                values[f"memory.halfLifeDays.{foreign.KIND_OF.get(folded(tier), tier)}"] = days
        else:
            values[f"memory-sea.{name}"] = value
    yield NewSettings(values)
