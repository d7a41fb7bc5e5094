"""Where a deleted memory was said in other words: 我保险箱密码多少 → 739184，别再忘啦.

What is erased cannot be had back, so a line is an echo only if all of the fact is there.
"""

import re
from collections.abc import Iterable
from typing import Self

from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.memory import comparing

FEWEST_WORDS, LONGEST_QUESTION = 2, 100


class Fact(Data):
    words: list[str]
    is_negative: bool
    relatives: set[str]

    @classmethod
    def of(cls, text: str) -> Self | None:
        """None if it has too few words to be told from other talk."""
        words = comparing.spelled(text)
        if len(words) < FEWEST_WORDS:
            return None
        negative, relatives = comparing.is_negative(text), comparing.relatives(text)
        return cls(words=words, is_negative=negative, relatives=relatives)

    def is_in(self, text: str) -> bool:
        """我妈也对花生过敏 holds the words of 我对花生过敏, and is another fact."""
        return (
            all(word in text for word in self.words)
            and comparing.is_negative(text) == self.is_negative
            and comparing.relatives(text) == self.relatives
        )


def codes(text: str) -> list[str]:
    """A PIN or a phone number gives it away on its own. A round sum is said of many things."""
    return re.findall(r"(?<![\d.])\d{6,}+(?<!000)", comparing.folded(text))


def repeats(line: Line, question: str, facts: Iterable[Fact]) -> bool:
    """Whether `line` says one of `facts`. Her answer may take some words from the `question`."""
    said = line.text.casefold()
    asked = question.casefold() if len(question) <= LONGEST_QUESTION else ""
    return any(
        fact.is_in(f"{asked} {clause}")
        for fact in facts
        if all(word in said or word in asked for word in fact.words)
        for clause in comparing.clauses(said)
        if any(word in clause and word not in asked for word in fact.words)
    )
