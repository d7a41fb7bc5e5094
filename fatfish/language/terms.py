"""Text into words, and a document into the terms that it is filed under.

Chinese is cut only at words in our lexicon. The rest stays single characters, and character pairs
stand in for the words that we do not know, so a name needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import chain, islice
from operator import add, attrgetter

from fatfish.language import MAX_CHARS, answers, dates
from fatfish.language.vocabulary import Role, Word, stem, vocabulary

ABOUT_A_RELATION, ABOUT_THE_SPEAKER, TELLS_AN_ATTRIBUTE = "~relation", "~speaker", "~attribute"
SPEAKER_WORDS = ("我", "主人", "用户")

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_TOKEN = re.compile(
    rf"(?P<date>{dates.DATE})|(?P<number>\d+(?:\.\d+)?)|(?P<run>[{_UNSPACED}]+)"
    rf"|(?P<word>[^\W\d_{_UNSPACED}]+)|(?P<stop>[.!?:\n])"
)
_SPEAKER = re.compile(r"([^\s:：,，。]{1,20}(?: [A-Z]\w{1,20})?): ")
_SUBJECT_WORDS = 6
_IN_COMPANY = frozenset([*"和跟与给陪带被在从帮", "with", "and", "for", "to", "from"])
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d]")
_TEXT = attrgetter("text")


def phrases(text: str) -> Iterator[list[Word]]:
    """The words of `text`. Chinese words that touch each other come in one list."""
    # A comma is the one character of most Chinese lines that would need the slow way through NFKC.
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text[:MAX_CHARS]).replace("，", ","))
    opens_sentence = True
    for token in _TOKEN.finditer(dates.respell(text)):
        match token.lastgroup:
            case "run":
                yield _cut(token[0])
            case "word":
                yield [_spaced_word(token[0], opens_sentence)]
            case "date":
                yield [Word(dates.spelling(token[0]), Role.DATE)]
            case "number":
                yield [Word(token[0], Role.NUMBER)]
        opens_sentence = token.lastgroup == "stop"


def _cut(run: str) -> list[Word]:
    """At each place, the longest word that we know."""
    starting, words, start = vocabulary().starting, [], 0
    while start < len(run):
        for word in starting.get(run[start : start + 2], ()):
            if run.startswith(word.text, start):
                break
        else:
            word = _character(run[start])
        words.append(word)
        start += len(word.text)
    return words


@lru_cache(maxsize=4096)
def _character(text: str) -> Word:
    return vocabulary().words.get(text) or Word(text, Role.TOPIC)


def _spaced_word(written: str, opens_sentence: bool) -> Word:
    known, folded = vocabulary().words, written.casefold()
    if (word := known.get(folded)) and word.role <= Role.ASKING:
        return word
    root = stem(folded[:40])
    if (word := known.get(root)) and word.role > Role.ASKING:
        return word
    return Word(root, Role.NAME if written[0].isupper() and not opens_sentence else Role.TOPIC)


def content_words(text: str) -> list[str]:
    """The words of `text` that carry meaning. Unknown Chinese comes a character at a time."""
    return [word.text for phrase in phrases(text) for word in phrase if word.role > Role.ASKING]


def is_unspaced(word: Word) -> bool:
    return word.text[0] >= "\u3040"


def text_terms(text: str) -> set[str]:
    return _terms(phrases(text))


def _terms(text: Iterable[list[Word]]) -> set[str]:
    terms: set[str] = set()
    for phrase in text:
        if is_unspaced(phrase[0]):
            run = "".join(map(_TEXT, phrase))
            terms.update(map(add, run, run[1:]))
        terms.update(*map(_word_terms, phrase))
    return terms


@lru_cache(maxsize=4096)
def _word_terms(word: Word) -> tuple[str, ...]:
    if word.role <= Role.ASKING:
        return ()
    terms = [word.text]
    if word.sense:
        terms += [word.sense, *(f"<{kind}" for kind in word.kinds)]
    if word.role is Role.ATTRIBUTE:
        terms.append(TELLS_AN_ATTRIBUTE)
    if word.role is Role.DATE:
        terms.append(dates.month_of(word.text) or word.text)
    elif is_unspaced(word) and word.role is not Role.PERSON:
        terms += word.text
    return tuple(terms)


def speaker(text: str) -> str:
    """Who speaks, if `text` is a line of a transcript such as `小林: 明天见`."""
    found = _SPEAKER.match(text)
    return found[1] if found else ""


def relation_told_of(text: list[list[Word]]) -> Word | None:
    """我妈住在苏州 tells of 妈; 我和妈妈住在苏州 is about the speaker."""
    for word in islice(chain.from_iterable(text), _SUBJECT_WORDS):
        if word.role is Role.PERSON:
            return word
        if word.role is Role.ATTRIBUTE or word.text in _IN_COMPANY:
            break
    return None


def document_terms(text: str, cues: Sequence[str], day: date) -> set[str]:
    parsed = list(phrases(text))
    terms = _terms(chain(parsed, phrases("\n".join(cues))) if cues else parsed)
    terms.update(answers.given(text), _source_terms(speaker(text), day))
    if relation_told_of(parsed):
        terms.add(ABOUT_A_RELATION)
    elif text.startswith(SPEAKER_WORDS):
        terms.add(ABOUT_THE_SPEAKER)
    return terms


@lru_cache(maxsize=64)
def _source_terms(name: str, day: date) -> tuple[str, ...]:
    return *(f":{term}" for term in text_terms(name)), *(f"@{one}" for one in dates.spellings(day))
