"""Comparing two sentences by their words. Similar is not same, so each test errs towards "no"."""

import re

from fatfish.core.text import plain, printable
from fatfish.language.terms import phrases, relation_told_of
from fatfish.language.vocabulary import Role, Word

_SPEAKER = r"^(?:我(?!们)|本人|主人|用户|对方)的?"
_NEGATION = r"不(?![错少过仅但])|没|无法|从未|讨厌|\b(?:not|no|never)\b|n't"


def clean(text: str) -> str:
    """On one line, without the invisible marks that pasting brings."""
    return " ".join(re.sub("[\ufeff\u200b]", "", printable(text)).split())


def folded(text: str) -> str:
    return plain(clean(text)).casefold()


def bare(text: str) -> str:
    """Without the speaker in front or the full stop behind: 我对花生过敏。 becomes 对花生过敏."""
    return re.sub(_SPEAKER, "", text).strip().rstrip("。.!！~～ ")


def canonical(text: str) -> str:
    """The same for two texts that differ only in how they were typed."""
    return re.sub(r"[\s,。、;!~“”\"'「」]", "", bare(folded(text)))


def clauses(text: str) -> list[str]:
    return [part.strip() for part in re.split(r"[，,。；;！!？?\n]", text) if part.strip()]


def content(text: str, *, things: bool = False) -> set[str]:
    """The words that carry its meaning, with synonyms as one; or only those that name `things`."""
    least = Role.TOPIC if things else Role.COMMON
    return {word.sense or word.text for word in _words(text) if word.role >= least}


def coverage(part: str, whole: str, *, things: bool = False) -> float:
    """How much of what `part` says is also in `whole`, from 0 to 1."""
    wanted = content(part, things=things) or content(part)
    return len(wanted & content(whole)) / len(wanted) if wanted else 0.0


def asks(text: str) -> bool:
    return any(word.role is Role.ASKING for word in _words(text))


def is_negative(text: str) -> bool:
    return len(re.findall(_NEGATION, folded(text))) % 2 == 1


def affirmed(text: str) -> str:
    return re.sub(_NEGATION, "", folded(text))


def numbers(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"\d{1,18}", folded(text))}


def relatives(text: str) -> set[str]:
    """The people around the speaker whom it names, each under one name."""
    return {word.sense for word in _words(text) if word.role is Role.PERSON}


def tells_of_a_relative(text: str) -> bool:
    """Whether it tells of someone around the speaker, as 我妈住在苏州 does."""
    return relation_told_of([_words(text)]) is not None


def may_be_the_same(one: str, other: str) -> bool:
    """False if they cannot say the same thing, whatever a model thinks."""
    ours, theirs = numbers(one), numbers(other)
    return (
        is_negative(one) == is_negative(other)
        and relatives(one) == relatives(other)
        and (ours <= theirs or theirs <= ours)
    )


def _words(text: str) -> list[Word]:
    return [word for phrase in phrases(bare(text)) for word in phrase]
