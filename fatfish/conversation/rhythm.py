"""Judging by counting whether a person has more to say, and how soon it would come.

Everyone starts with the same figures. Their own recent lines then outweigh those.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from enum import Enum
from math import exp, log, sqrt
from statistics import NormalDist
from typing import NamedTuple

from fatfish.core.line import Line

RISK = 0.08
"""She waits until the chance that more is still on its way has fallen to this."""
USUAL_GAP_SECONDS, USUAL_SPREAD = 4.5, 0.45
"""Between two messages of one burst: the median, and the deviation of its logarithm."""
USUAL_WEIGHT = 4
"""How many of a person's own lines the starting figures count for."""
LONGEST_GAP_SECONDS = 25
NOTICING_SECONDS, SECONDS_A_WORD = 2, 0.3
FRAGMENT_WORDS, SENTENCE_WORDS = 6, 14

_WORD = re.compile(r"[A-Za-z0-9']+|[^\W_]")


class Shape(Enum):
    """How a message ends. The value is the usual chance that another follows."""

    TRAILING = 0.9
    PICTURE = 0.6
    FRAGMENT = 0.55
    PLAIN = 0.3
    LONG = 0.2
    CLOSED = 0.12


class Sample(NamedTuple):
    shape: Shape
    gap: float | None
    """Seconds until they went on, if they did."""


def shape_of(line: Line) -> Shape:
    if not (text := line.text.rstrip("”’」』\"'\ufe0f \n")):
        return Shape.PICTURE if any(one.kind != "poke" for one in line.extras) else Shape.PLAIN
    last = unicodedata.normalize("NFKC", text[-1])
    if last in ",、:;(—":
        return Shape.TRAILING
    if (last in "。.!?~〜" and not text.endswith(("..", "。。"))) or _is_emoji(text[-1]):
        return Shape.CLOSED
    if (words := _words(line)) <= FRAGMENT_WORDS:
        return Shape.FRAGMENT
    return Shape.PLAIN if words < SENTENCE_WORDS else Shape.LONG


def quiet_seconds(line: Line, earlier: Sequence[Line]) -> float:
    """How long a silence after `line` shows that its speaker has finished."""
    samples = list(_samples(line.speaker, [*earlier, line]))
    chance = _chance_of_more(shape_of(line), samples)
    return exp(_log_gaps(samples).inv_cdf(1 - RISK / chance)) if chance > RISK else 0


def _chance_of_more(shape: Shape, samples: list[Sample]) -> float:
    """Someone who seldom goes on after one shape is taken to do so seldom after the others."""
    went_on = [one for one in samples if one.gap is not None]
    habit = (len(went_on) + 2) / (sum(one.shape.value for one in samples) + 2)
    expected = min(shape.value * habit, Shape.TRAILING.value)
    followed, seen = (sum(one.shape is shape for one in some) for some in (went_on, samples))
    return (expected * USUAL_WEIGHT + followed) / (USUAL_WEIGHT + seen)


def _log_gaps(samples: list[Sample]) -> NormalDist:
    # What comes within a second was pasted or sent together, and says nothing of their typing.
    logs = [log(one.gap) for one in samples if one.gap and one.gap >= 1]
    weight = USUAL_WEIGHT + len(logs)
    mean = (log(USUAL_GAP_SECONDS) * USUAL_WEIGHT + sum(logs)) / weight
    squares = USUAL_SPREAD**2 * USUAL_WEIGHT + sum((one - mean) ** 2 for one in logs)
    return NormalDist(mean, sqrt(squares / weight))


def _samples(speaker: str, lines: Sequence[Line]) -> Iterator[Sample]:
    theirs = other = None
    for line in lines:
        if line.role == "user" and line.speaker == speaker:
            if theirs:
                gap = (line.at - theirs.at).total_seconds()
                went_on = gap <= LONGEST_GAP_SECONDS and not _answers(line, other, theirs)
                yield Sample(shape_of(theirs), gap if went_on else None)
            theirs, other = line, None
        else:
            other = other or line


def _answers(line: Line, other: Line | None, before: Line) -> bool:
    """A line too quick to be an answer was being typed already: she had cut in."""
    if other is None:
        return False
    needed = NOTICING_SECONDS + SECONDS_A_WORD * _words(line)
    return shape_of(before) is Shape.CLOSED or (line.at - other.at).total_seconds() >= needed


def _words(line: Line) -> int:
    """A Chinese character counts as one."""
    return len(_WORD.findall(line.text[:200]))


def _is_emoji(char: str) -> bool:
    return unicodedata.category(char) in ("So", "Sk") and not char.isascii()
