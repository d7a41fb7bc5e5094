"""How alike two stored sentences are."""

from itertools import pairwise

from fatfish.language.terms import is_unspaced, phrases
from fatfish.language.vocabulary import Role, Word
from fatfish.search.query import WEIGHT

# Function words that still change what a sentence claims.
_DECISIVE = ("不", "没", "别", "无", "未", "非", "他", "她", "你", "以前", "曾经")
_DECISIVE_ENGLISH = frozenset({"not", "no", "never", "t", "he", "she", "you"})


def _is_decisive(word: Word) -> bool:
    if word.role > Role.ASKING:
        return word.role >= Role.PERSON
    return word.text in _DECISIVE_ENGLISH or (
        word.text.startswith(_DECISIVE) and word.text != "非常"
    )


def gist(text: str) -> list[Word]:
    words = (word for phrase in phrases(text) for word in phrase)
    return [word for word in words if word.role > Role.ASKING or _is_decisive(word)]


def repeats(one: list[Word], other: list[Word]) -> bool:
    """Whether one gist is the other with at most a few harmless words more.

    Similar is not same: another person, number or order, or a "not", keeps two sentences apart.
    """
    short, long = sorted((one, other), key=len)
    if len(short) < 0.75 * len(long):
        return False
    matched = 0
    for word in long:
        if matched < len(short) and short[matched].text == word.text:
            matched += 1
        elif _is_decisive(word):
            return False
    return matched == len(short)


def keeps_to(text: str, old: str, new: str) -> bool:
    """Whether `text` has wording of `old` that `new` gave up: 苏州, when 住苏州 became 住成都."""
    return not _wording(text).isdisjoint(_wording(old) - _wording(new))


def _wording(text: str) -> set[str]:
    """Its words, with pairs in place of single characters that are no word of ours."""
    words = gist(text)
    pairs = {first.text[-1] + second.text[0] for first, second in pairwise(words)}
    whole = (word for word in words if word.sense or len(word.text) > 1 or not is_unspaced(word))
    return {word.text for word in whole} | {pair for pair in pairs if not pair.isascii()}


def likeness(one: list[Word], other: list[Word]) -> float:
    """From 0 to 1: the share of their words that two gists have in common."""
    first, second = _weights(one), _weights(other)
    shared = sum(min(weight, second.get(sense, 0)) for sense, weight in first.items())
    return 2 * shared / (sum(first.values()) + sum(second.values())) if shared else 0.0


def _weights(words: list[Word]) -> dict[str, float]:
    return {
        word.sense or word.text: WEIGHT.get(word.role, 0.5)
        * (0.5 if is_unspaced(word) and len(word.text) == 1 and not word.sense else 1)
        for word in words
    }
