"""What is known about words before any document is read: the lists in `lexicon/`.

A new user's store is too small to show which words are rare, so that knowledge ships with us.
"""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from Stemmer import Stemmer


class Role(IntEnum):
    FUNCTION = 0
    ASKING = 1
    COMMON = 2
    ATTRIBUTE = 3
    TOPIC = 4
    PERSON = 5
    NAME = 6  # known by its capital letter
    NUMBER = 7
    DATE = 8


class Word(NamedTuple):
    text: str
    role: Role
    sense: str = ""  # shared by synonyms
    kinds: tuple[str, ...] = ()  # the senses of more general words


@dataclass(frozen=True)
class Vocabulary:
    words: dict[str, Word]
    starting: dict[str, list[Word]]  # by their first two characters, longest first
    surnames: frozenset[str]


_stemmer = Stemmer("english", 0)
_stemming = threading.Lock()  # a stemmer keeps state between calls


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


def _lines(name: str) -> Iterator[str]:
    text = files(__package__).joinpath("lexicon", f"{name}.txt").read_text("utf-8")
    return (line for line in text.splitlines() if not line.startswith("#"))


def _stems(line: str) -> list[str]:
    return [stem(word) if word.isascii() else word for word in line.split()]


@cache
def vocabulary() -> Vocabulary:
    words: dict[str, Word] = {}

    def add_synonyms(group: list[str], role: Role) -> str:
        words.update({text: Word(text, role, f"={group[0]}") for text in group})
        return f"={group[0]}"

    for line in _lines("common"):
        words.update({text: Word(text, Role.COMMON) for text in _stems(line)})
    for name, role in ("function", Role.FUNCTION), ("asking", Role.ASKING):
        words.update({text: Word(text, role) for line in _lines(name) for text in line.split()})
    for name, role in (
        ("synonyms", Role.TOPIC),
        ("attributes", Role.ATTRIBUTE),
        ("people", Role.PERSON),
    ):
        for line in _lines(name):
            add_synonyms(_stems(line), role)

    def sense_of(group: list[str]) -> str:
        known = words.get(group[0])
        return known.sense if known and known.sense else add_synonyms(group, Role.TOPIC)

    kinds: dict[str, tuple[str, ...]] = {}
    for line in _lines("kinds"):
        general, particulars = map(_stems, line.split(":"))
        kind = sense_of(general)
        for sense in (sense_of([text]) for text in particulars):
            kinds[sense] = (*kinds.get(sense, ()), kind)

    starting: dict[str, list[Word]] = {}
    for text in sorted(words, key=len, reverse=True):
        words[text] = words[text]._replace(kinds=kinds.get(words[text].sense, ()))
        if len(text) > 1:
            starting.setdefault(text[:2], []).append(words[text])
    return Vocabulary(words, starting, frozenset("".join(_lines("surnames"))))
