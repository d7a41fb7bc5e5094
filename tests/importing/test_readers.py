"""Whatever a file holds, a reader yields what can be stored or lists the row. It never crashes."""

import json
import random
from contextlib import suppress
from io import BytesIO

import pytest

from fatfish.core import clock
from fatfish.core.settings import Settings
from fatfish.upkeep.importing import formats
from fatfish.upkeep.importing.files import File
from fatfish.upkeep.importing.items import Remembered, Said
from fatfish.upkeep.importing.labels import Unreadable
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.report import Report
from tests.importing.samples import EVERYTHING, MARCH_1

ODD_VALUES = [
    *(None, True, -1, 1e308, 10**400, float("nan"), MARCH_1, "", "\ud83d", "好", "daily"),
    *("0001-01-01", "9999-12-31T23:59:59-23:00", "2026-02-30", "99999999", "９" * 13),
    *([], [[1]], ["\ud83d"], {}, {"text": {"text": 1}}, {"\ud83d": 1}),
]
ODD_TEXT = ["", "\n", "#", "```", "99:99", "：", "[", '"', "{", "\\", "R1", "²", "\0", "0000"]


def edited(text, rng):
    at = rng.randrange(len(text))
    return text[:at] + rng.choice(ODD_TEXT) + text[at + rng.randrange(4) :]


def with_odd_values(value, rng):
    if rng.random() < 0.1:
        return rng.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: with_odd_values(inner, rng) for key, inner in value.items()}
    return [with_odd_values(inner, rng) for inner in value] if isinstance(value, list) else value


def spoiled(name, text, rng):
    if name.endswith(".md") or rng.random() < 0.2:
        return edited(edited(text, rng), rng)
    documents = text.splitlines() if name.endswith(".jsonl") else [text]
    return "\n".join(json.dumps(with_odd_values(json.loads(one), rng)) for one in documents)


def file_of(name, text):
    return File(name, len(text), lambda: BytesIO(text.encode()))


@pytest.mark.parametrize("name", EVERYTHING)
def test_a_spoiled_file_never_crashes_its_reader(name):
    rng, settings = random.Random(name), Settings()
    reader = formats.recognise(file_of(name, EVERYTHING[name]), is_alone=False)
    report, items = Report(id="", name=name, at=clock.now()), []

    for _ in range(100):
        file = file_of(name, spoiled(name, EVERYTHING[name], rng))
        with suppress(Unreadable):
            items += reader.read(Reading(file, settings, report, {}, None, None))

    assert items and report.dump()
    assert all(item.line.dump() for item in items if isinstance(item, Said))
    assert all(item.memory.model_dump_json() for item in items if isinstance(item, Remembered))
