"""Text into words, and a document into the terms that it is filed under.

Chinese is cut only at words in our lexicon. The rest stays single characters, and character pairs
stand in for the words that we do not know, so a name needs no dictionary.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from fatfish.search import dates
from fatfish.search.document import MAX_CHARS
from fatfish.search.vocabulary import Role, Word, stem, vocabulary

NAMES_A_PERSON = "~person"

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_TOKEN = re.compile(
    rf"(?P<date>{dates.DATE})|(?P<number>\d+(?:\.\d+)?)|(?P<run>[{_UNSPACED}]+)"
    rf"|(?P<word>[^\W\d_{_UNSPACED}]+)|(?P<stop>[.!?:\n])"
)
_SPEAKER = re.compile(r"([^\s:：,，。]{1,20}(?: [A-Z]\w{1,20})?)(?:: |：)")
_INVISIBLE = re.compile("[\ufeff\u200b-\u200d]")


def phrases(text: str) -> Iterator[list[Word]]:
    """The words of `text`. Chinese words that touch each other come in one list."""
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text[:MAX_CHARS]))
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
                yield [Word(token[0], Role.EXACT)]
        opens_sentence = token.lastgroup == "stop"


def _cut(run: str) -> list[Word]:
    known = vocabulary()
    words, start = [], 0
    while start < len(run):
        end = min(len(run), start + known.longest.get(run[start : start + 2], 1))
        while end > start + 1 and run[start:end] not in known.words:
            end -= 1
        words.append(known.words.get(run[start:end]) or Word(run[start], Role.TOPIC))
        start = end
    return words


def _spaced_word(written: str, opens_sentence: bool) -> Word:
    known, folded = vocabulary().words, written.casefold()
    if (word := known.get(folded)) and word.role <= Role.ASKING:
        return word
    root = stem(folded[:40])
    if (word := known.get(root)) and word.role > Role.ASKING:
        return word
    return Word(root, Role.EXACT if written[0].isupper() and not opens_sentence else Role.TOPIC)


def content_words(text: str) -> list[str]:
    """The words of `text` that carry meaning. Unknown Chinese comes a character at a time."""
    return [word.text for phrase in phrases(text) for word in phrase if word.role > Role.ASKING]


def is_unspaced(word: Word) -> bool:
    return word.text[0] >= "\u3040"


def pairs(text: str) -> list[str]:
    return [first + second for first, second in pairwise(text)]


def text_terms(text: str) -> set[str]:
    terms: set[str] = set()
    for phrase in phrases(text):
        if is_unspaced(phrase[0]):
            terms.update(pairs("".join(word.text for word in phrase)))
        for word in phrase:
            if word.role <= Role.ASKING:
                continue
            terms.add(word.text)
            if word.sense:
                terms.add(word.sense)
                terms.update(f"<{kind}" for kind in word.kinds)
            if word.role is Role.PERSON:
                terms.add(NAMES_A_PERSON)
            elif word.role is Role.DATE:
                terms.add(dates.month_of(word.text) or word.text)
            elif is_unspaced(word):
                terms.update(word.text)
    return terms


def speaker(text: str) -> str:
    """Who speaks, if `text` is a line of a transcript such as `小林: 明天见`."""
    found = _SPEAKER.match(text)
    return found[1] if found else ""


def document_terms(text: str, cues: Sequence[str], day: date) -> set[str]:
    terms = text_terms("\n".join([text, *cues]))
    terms.update(f"@{spelled}" for spelled in dates.spellings(day))
    terms.update(f":{term}" for term in text_terms(speaker(text)))
    return terms
