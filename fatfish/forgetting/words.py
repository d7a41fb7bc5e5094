"""Looking for words. A match only finds a candidate: it never deletes."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby, pairwise

from fatfish.core.text import folded
from fatfish.memory import comparing

SHORTEST_COPY = 4
"""A shorter sentence turns up in what she says by chance."""
_SPELLED = re.compile(r"[a-z0-9][a-z0-9_@.'-]+[a-z0-9]")


class Words:
    """Any of several words, whatever their case and width. `Al` is not in `also`."""

    def __init__(self, words: Iterable[str]) -> None:
        self.all = sorted({folded(word).strip() for word in words} - {""})

    def count(self, text: str) -> int:
        """How many of them the text mentions."""
        return len(self.found_in(text))

    def found_in(self, text: str) -> list[str]:
        text = folded(text)
        return [word for word, whole in self._patterns if word in text and whole.search(text)]

    @cached_property
    def _patterns(self) -> list[tuple[str, re.Pattern[str]]]:
        return [(word, re.compile(_whole(word))) for word in self.all]


def giving_away(text: str) -> set[str]:
    """The sentence, and each word by which other talk could give it away."""
    found = {*codes(text), *_spelled(text), *_chinese(text)}
    return {comparing.bare(text), *({word for word in found if len(word) > 1} or found)}


def codes(text: str) -> set[str]:
    """A PIN or a phone number means the same with no words around it."""
    return set(re.findall(r"[0-9]{4,}", _undated(text)))


def gist(text: str) -> str:
    """The part of a sentence that stays the same whoever says it."""
    return folded(comparing.bare(comparing.clean(text)))


def recites(said: str, text: str) -> bool:
    """Whether she says the whole sentence, as it stands or with 你 for 我."""
    core = gist(text)
    speaker = "(?:[我你您]|主人)的?" if not folded(text).startswith(core) else ""
    pattern = rf"{speaker}{_whole(core)}(?!\w)"
    return len(text) >= SHORTEST_COPY and bool(re.search(pattern, folded(said)))


def stands_alone(said: str, text: str) -> bool:
    """As an entry of a list does, or words in quotes."""
    return bool(re.search(rf"(?<!\w){re.escape(comparing.clean(text))}(?!\w)", said))


def _undated(text: str) -> str:
    return re.sub(r"(?<![0-9])[0-9]{4}(?:-[0-9]{2}-[0-9]{2}|年)", " ", folded(text))


def _whole(word: str) -> str:
    def kin(character: str) -> str:
        return next((one for one in ("[a-z]", "[0-9]") if re.match(one, character)), "")

    before, after = kin(word[:1]), kin(word[-1:])
    return f"{before and f'(?<!{before})'}{re.escape(word)}{after and f'(?!{after})'}"


def _spelled(text: str) -> Iterator[str]:
    from fatfish.language.terms import content_words

    return filter(content_words, _SPELLED.findall(_undated(text)))


def _chinese(text: str) -> Iterator[str]:
    """What the lexicon lacks comes a character at a time, so pairs stand in for its words."""
    from fatfish.language.terms import is_unspaced, phrases
    from fatfish.language.vocabulary import Role

    loose, things = (Role.COMMON, Role.TOPIC), (Role.TOPIC, Role.PERSON)
    for phrase in phrases(comparing.bare(text)):
        for is_loose, run in groupby(phrase, lambda one: len(one.text) == 1 and one.role in loose):
            words = list(filter(is_unspaced, run))
            yield from (word.text for word in words if word.role in things)
            for one, other in pairwise(words if is_loose else ()):
                if len(words) == 2 or Role.TOPIC in (one.role, other.role):
                    yield one.text + other.text
