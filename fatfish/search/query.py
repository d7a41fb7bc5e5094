"""A message and the lines before it, as a list of things that a document could match."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache
from itertools import takewhile
from operator import add

from fatfish.language import answers, dates
from fatfish.language.terms import (
    SPEAKER_WORDS,
    content_words,
    is_unspaced,
    phrases,
    relation_told_of,
)
from fatfish.language.vocabulary import Role, Word, vocabulary

CONTEXT_LINES = 6
_MESSAGE_CHARS = 400
_LINE_CHARS = 120

# How much a word of each role says about the topic, before the store's own counts.
WEIGHT = {
    Role.COMMON: 0.5,
    Role.ATTRIBUTE: 0.7,
    Role.TOPIC: 1.0,
    Role.PERSON: 1.0,
    Role.NAME: 1.0,
    Role.NUMBER: 1.0,
    Role.DATE: 1.0,
}
# How well a word is matched by something other than itself.
MATCH = {
    "synonym": 0.8,
    "particular": 0.8,
    "general": 0.4,
    "pair with a known word": 0.7,
    "lone character": 0.8,
    "character": 0.3,
    "said that day": 0.8,
    "said soon after": 0.5,
    "same month": 0.2,
}
# A character is about half a word, unless it stands alone.
_CHARACTER, _LONE_CHARACTER = 0.5, 0.7
_DAYS_AWAY = {
    "前天": -2,
    "昨天": -1,
    "昨晚": -1,
    "今天": 0,
    "今晚": 0,
    "明天": 1,
    "明晚": 1,
    "后天": 2,
}

_SENTENCE = re.compile(r"[^。！？!?\n]+[。！？!?\n]*")
_ASKING_ATTRIBUTE = re.compile("[什啥哪几谁]|多[大高重少]")
_CARRIES_ON = re.compile(
    r"[他她它]|[那这](?:[里儿边是事天次呢样]|么(?![，,]))|还是|也"
    r"|^\W*(?:可|但|不过|因为|所以|而且|如果|然后|还有|其实|[对是][啊呀的，,！!]|没有|好像|那(?:我们|你))"
    r"|\b(?:he|she|it|they|that|him|her|them)\b|^(?:but|and|so|because|yes|yeah)\b",
    re.IGNORECASE,
)
_STANDS_ALONE = re.compile(r"我|来着|那[个位名]|[a-z]", re.IGNORECASE)
_TESTS_MEMORY = re.compile(r"你还?(?:记得|知道|记不记得|知不知道)|告诉我|^我的\w{2,4}[?？]?$")
_SECOND_PERSON = re.compile(r"你(?!还?(?:记|知))|\byour?\b(?! remember| know)", re.IGNORECASE)
_FIRST_PERSON = re.compile(r"我(?!们)|主人|\b(?:I|[Mm]y)\b")


@dataclass
class Need:
    """One word of the query, and the terms that would satisfy it, each to a degree."""

    role: Role
    ways: dict[str, float]
    in_message: float = 0.0
    in_context: float = 0.0


@dataclass(frozen=True)
class Query:
    needs: list[Need]
    continues: bool
    """It carries on from the earlier lines: by a pronoun, a "but", or a word that they share."""
    is_direct: bool
    """It asks for a particular fact, and can be understood without the earlier lines."""
    about_self: bool
    """It asks for something that anyone has, such as a birthday, and means the speaker's."""
    about_her: bool
    answer_kind: str
    subject: tuple[str, ...]
    """If it asks about someone else, such as 我妈 or 李思源: the terms that stand for them."""

    @property
    def is_small_talk(self) -> bool:
        return not (self.continues or any(need.in_message for need in self.needs))


def clipped(text: str, context: Sequence[str]) -> tuple[str, list[str]]:
    """What is searched for. In a long message, the point is usually at one end."""
    if len(text) > _MESSAGE_CHARS:
        text = f"{text[: _MESSAGE_CHARS // 2]}\n{text[-_MESSAGE_CHARS // 2 :]}"
    return text, [line[:_LINE_CHARS] for line in context[-CONTEXT_LINES:]]


def without_address(text: str, names: Sequence[str]) -> str:
    """Calling her by name says nothing about the topic."""
    for name in sorted(names, key=len, reverse=True):
        if text.startswith(name):
            return text.removeprefix(name) or text
    return text


def parse(text: str, context: Sequence[str], today: date) -> Query:
    whole, lines = clipped(text, context)
    return _parsed(whole, tuple(lines), today)


@lru_cache(maxsize=16)  # a turn searches memory and then the diary
def _parsed(whole: str, context: tuple[str, ...], today: date) -> Query:
    needs: dict[tuple[str, ...], Need] = {}
    asks, text, asides = _question(whole)
    message = list(phrases(text))
    for role, weight, ways in _wanted(message, today, MATCH["lone character"]):
        needs.setdefault(tuple(ways), Need(role, ways)).in_message = weight
    for line in (*context, *asides):
        for role, weight, ways in _earlier(line, today):
            needs.setdefault(tuple(ways), Need(role, ways)).in_context += weight
    earlier = [need for need in needs.values() if need.in_context]
    continues = bool(earlier) and (
        bool(_CARRIES_ON.search(whole))
        or any(need.in_message and need.role > Role.ATTRIBUTE for need in earlier)
    )
    words = [word for phrase in message for word in phrase]
    asks = asks or bool(_TESTS_MEMORY.search(text))
    general = asks and all(word.role <= Role.ATTRIBUTE for word in words)
    first_person = bool(_FIRST_PERSON.search(text))
    return Query(
        list(needs.values()),
        continues=continues,
        is_direct=asks and not continues,
        about_self=general and first_person,
        about_her=general and not first_person and bool(_SECOND_PERSON.search(text)),
        answer_kind=answers.wanted(text),
        subject=_subject(message, today) if asks and not continues else (),
    )


@lru_cache(maxsize=64)  # a line is context for several turns
def _earlier(line: str, today: date) -> list[tuple[Role, float, dict[str, float]]]:
    """Over several lines, some lone character would match by chance."""
    return list(_wanted(list(phrases(line)), today, MATCH["character"]))


def _question(text: str) -> tuple[bool, str, list[str]]:
    """Whether `text` asks for a fact, the part that counts most, and the sentences around that."""
    sentences = _SENTENCE.findall(text)
    asking = [
        sentence
        for sentence in sentences
        if any(_asks(word) for phrase in phrases(sentence) for word in phrase)
    ]
    question, asides = "".join(asking), [each for each in sentences if each not in asking]
    if not content_words("".join(asides)):
        return bool(asking), text, []
    if _STANDS_ALONE.search(question) and content_words(question):
        return True, question, asides
    return False, text, []  # as in 我买了花生酥。配什么好？ the topic is not in the question


def _subject(message: list[list[Word]], today: date) -> tuple[str, ...]:
    words = [word for phrase in message for word in phrase if is_unspaced(word)]
    start = next((at for at, word in enumerate(words) if word.role > Role.ASKING), len(words))
    if any(word.text in SPEAKER_WORDS for word in words[start:]):  # 我妈给我起的小名是什么
        return ()
    if name := _name([word for word in words[start:] if word.role is not Role.PERSON][:3]):
        return name
    relation = relation_told_of(message)
    return tuple(_ways(relation, today)) if relation else ()


def _name(opening: list[Word]) -> tuple[str, ...]:
    """The ways to write the name that these words start with, if they do."""
    letters = [word.text for word in takewhile(_is_loose, opening)]
    surnames = vocabulary().surnames
    if len(letters) >= 2 and letters[0] in "小老阿" and letters[1] in surnames:
        return (letters[1],)
    is_unusual = any(word.role is Role.TOPIC for word in opening[:2])
    if len(letters) >= 2 and letters[0] in surnames and is_unusual:
        return *map(add, letters, letters[1:]), f"小{letters[0]}", f"老{letters[0]}"
    return ()


def _asks(word: Word) -> bool:
    if word.role is Role.ATTRIBUTE:
        return bool(_ASKING_ATTRIBUTE.search(word.text))
    return word.role is Role.ASKING


def _wanted(
    line: list[list[Word]], today: date, lone_match: float
) -> Iterator[tuple[Role, float, dict[str, float]]]:
    """`lone_match` is the worth of an unknown character that stands between known words."""
    for phrase in line:
        for place, word in enumerate(phrase):
            if word.role <= Role.ASKING:
                continue
            weight, ways = WEIGHT[word.role], _ways(word, today)
            if is_unspaced(word) and len(word.text) == 1 and word.role is not Role.PERSON:
                before, after = phrase[max(0, place - 1) : place], phrase[place + 1 : place + 2]
                pairs = {each.text[-1] + word.text: _is_loose(each) for each in before}
                pairs |= {word.text + each.text[0]: _is_loose(each) for each in after}
                alone = word.sense or not any(pairs.values())
                weight *= _LONE_CHARACTER if alone else _CHARACTER
                match = lone_match if alone else MATCH["character"]
                ways[word.text] = MATCH["lone character"] if word.sense else match
                for pair, loose in pairs.items():
                    ways[pair] = 1.0 if loose else MATCH["pair with a known word"]
            yield word.role, weight, ways


def _is_loose(word: Word) -> bool:
    """A single character, which may be part of a word that we do not know."""
    return len(word.text) == 1 and word.role > Role.ASKING


def _ways(word: Word, today: date) -> dict[str, float]:
    if word.role is Role.DATE:
        return _date_ways(word.text)
    ways = {word.text: 1.0}
    if word.role is Role.PERSON:  # the bare text would find 姐姐 in 表姐姐夫
        ways = {word.sense: 1.0}
    elif word.sense:
        ways[word.sense] = MATCH["synonym"]
    elif word.text in _DAYS_AWAY:
        ways = {dates.spellings(today + timedelta(_DAYS_AWAY[word.text]))[0]: 1.0}
    elif word.text.isdecimal() and len(word.text) == 4:
        ways |= _date_ways(f"{word.text}年")
    if word.sense:
        ways[f"<{word.sense}"] = MATCH["particular"]
        for kind in word.kinds:
            ways[kind] = MATCH["general"]
            if word.role is Role.ATTRIBUTE:  # a job says something about the employer
                ways[f"<{kind}"] = MATCH["general"]
    if is_unspaced(word) and len(word.text) == 2 and word.role is Role.TOPIC:
        ways |= dict.fromkeys(word.text, MATCH["character"])
    return ways


def _date_ways(spelled: str) -> dict[str, float]:
    ways = {spelled: 1.0, f"@{spelled}": MATCH["said that day"]}
    if spelled.endswith("日"):
        month, day = map(int, spelled[:-1].split("月"))
        ways[f"@{month}月"] = MATCH["same month"]
        for later in range(1, 4):
            then = date(2024, month, 1) + timedelta(day - 1 + later)
            ways[f"@{dates.spellings(then)[0]}"] = MATCH["said soon after"]
    return ways
