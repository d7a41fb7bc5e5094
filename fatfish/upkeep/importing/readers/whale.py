"""The whale notebook: fixed notes, and numbered summaries of turns, here or in its archive."""

import re
from collections.abc import Iterator
from datetime import UTC

from more_itertools import split_before

from fatfish.diary.notebook import fixed
from fatfish.upkeep.importing.items import Item, Notes, Summary
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers.markdown import Text, outline
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import moment, past, tidy

ROLLING, DETAIL, INDEX = fixed.ROLLING_TITLES
NUMBERED = r"\s*+[-*+•－]?\s*+[RrＲ](\d{1,9})\s*+"


def notebook(reading: Reading) -> Iterator[Item]:
    notes, turns = list[str](), list[Text]()
    for text in outline(reading):
        zone = text.under.get(1, "")
        is_comment = not text.is_code and text.raw.lstrip().startswith((">", "＞"))
        if is_comment or zone.startswith(INDEX):
            continue
        if zone.startswith((ROLLING, DETAIL)):
            turns.append(text)
        elif text.level != 1 or any(notes):  # the first heading is the file's title
            notes.append(text.raw.rstrip())
    yield from _summaries(reading, turns)
    with reading.row(None):
        yield Notes(fixed.parse("\n".join(notes)))


def archive(reading: Reading) -> Iterator[Summary]:
    return _summaries(reading, list(outline(reading)))


def _summaries(reading: Reading, texts: list[Text]) -> Iterator[Summary]:
    """The Detail zone repeats the last few, perhaps at greater length."""
    turns: dict[tuple[int, object], Summary] = {}
    rows = (text for text in texts if text.raw.strip() and not text.level and not text.is_fence)
    for head, *more in split_before(rows, lambda text: re.match(NUMBERED, text.raw)):
        with reading.row(head.number):
            found = re.match(
                rf"{NUMBERED}[\[［【]([^\]］】]*)[\]］】]\s*+(?:摘要\s?[:：])?(.*)", head.raw
            )
            if not found:
                is_numbered = re.match(NUMBERED, head.raw)
                raise Unreadable(Fault.BAD_TIME if is_numbered else Fault.NOT_UNDERSTOOD)
            at = past(moment(found[2], UTC))
            if not (words := tidy(" ".join([found[3], *(text.raw for text in more)]))):
                raise Unreadable(Fault.NO_TEXT)
            known = turns.get(key := (int(found[1]), at))
            if not known or len(words) > len(known.text):
                turns[key] = Summary(at, at, words)
    yield from turns.values()
