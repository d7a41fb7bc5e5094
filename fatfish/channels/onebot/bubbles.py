"""Cutting a reply into the messages that a person would send."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from more_itertools import divide

from fatfish.core.channel import Part
from fatfish.language.markdown import Piece

LONGEST_TEXT = 4000
MOST_BUBBLES = 4
LONGEST_CHAT, LONGEST_BREATH = 240, 20
LONGEST_PAUSE_SECONDS = 4

_LIST = re.compile(r"^ *(?:[-*+·] |\d+[.、)])", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"(?<=\n\n)(?=\S)")
_SENTENCE_END = re.compile(r"(?<=[。！？])(?=\w)(?![^“「（《]*[”」）》])")


def whole(pieces: Sequence[Piece]) -> list[Part]:
    """One message, as far as QQ allows, and then its images."""
    text = "".join(piece.text for piece in pieces if piece.kind != "image")
    images = (Part(image=piece.target) for piece in pieces if piece.kind == "image")
    return [*map(Part, _fitted(text)), *images]


def paced(pieces: Sequence[Piece], rng: Random) -> list[Part]:
    """A few bubbles, each after the time that it takes to type."""
    contents: list[tuple[str, str]] = []
    for are_images, run in groupby(pieces, lambda piece: piece.kind == "image"):
        if are_images:
            contents += [("", piece.target) for piece in run]
        else:
            for some in divide(MOST_BUBBLES, _thoughts(list(run))):
                contents += [(text, "") for text in _fitted("".join(some))]
    return [
        Part(text, image, pause=_typing_seconds(text, rng) if number else 0)
        for number, (text, image) in enumerate(contents)
    ]


def _thoughts(pieces: Sequence[Piece]) -> list[str]:
    """The text, cut wherever a bubble may end. Chat breaks at a sentence, work at a paragraph."""
    text = "".join(piece.text for piece in pieces)
    is_work = any(piece.kind == "verbatim" for piece in pieces) or _LIST.search(text)
    if is_work or len(text) > LONGEST_CHAT:
        cut = [
            some
            for piece in pieces
            for some in (
                _PARAGRAPH_END.split(piece.text) if piece.kind == "prose" else [piece.text]
            )
        ]
    else:
        cut = [
            some
            for line in text.splitlines(keepends=True)
            for some in (_SENTENCE_END.split(line) if len(line) > LONGEST_BREATH else [line])
        ]
    thoughts: list[str] = []
    for some in cut:
        if thoughts and not some.strip():
            thoughts[-1] += some
        elif some.strip():
            thoughts.append(some)
    return thoughts


def _fitted(text: str) -> Iterator[str]:
    """Past QQ's limit it has to be cut: at the end of a line or a sentence, if one is near."""
    while text := text.strip():
        end = len(text)
        if end > LONGEST_TEXT:
            ends = (text.rfind(mark, LONGEST_TEXT // 2, LONGEST_TEXT) + 1 for mark in "\n。 ")
            end = next(filter(None, ends), LONGEST_TEXT)
        yield text[:end].rstrip()
        text = text[end:]


def _typing_seconds(text: str, rng: Random) -> float:
    return round(min(0.8 + 0.08 * len(text), LONGEST_PAUSE_SECONDS) * rng.uniform(0.8, 1.1), 2)
