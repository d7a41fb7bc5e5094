"""Finds the mentions of time in a text, in one pass."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import cast

from fatfish.language.when import chinese, english
from fatfish.language.when.phrase import OFFSETS, Phrase, Unclear, merged, without

MAX_CHARS = 2000

# One character for one, so that positions in the folded text hold in the original.
_FOLD = (
    {code: ord(chr(code - 0xFEE0).lower()) for code in range(0xFF01, 0xFF5F)}
    | {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
    | str.maketrans(
        "後週禮點時鐘個兩倆號這過鬧記幫請別農曆歷陰陽節臘閏聖誕國慶勞動親師兒婦樹軍雙萬幾會間裡裏"
        "還與連續從開頭來設訂訴給嗎說麼謝〇○∶—–〜’\u3000\xa0\t",
        "后周礼点时钟个两俩号这过闹记帮请别农历历阴阳节腊闰圣诞国庆劳动亲师儿妇树军双万几会间里里"
        "还与连续从开头来设订诉给吗说么谢零零:--~'   ",
    )
)
_TITLE = re.compile(r"《[^《》]{1,60}》")
# What may stand between two words of one phrase.
_GLUE = re.compile(r"(?:[ ()的在]|[那当这]一?天|大约|大概|都|\b(?:at|on|in|the|of)\b){0,6}")
_RULES = [*english.RULES, *chinese.RULES]
LETTERS = frozenset("".join([_GLUE.pattern, *(pattern for pattern, _ in _RULES)]))
"""All that a mention can be spelled with, and a few more."""
AND = re.compile(r" ?(?:[、和跟及]|还有|以及|and) ?")
TO = re.compile(r" ?(?:[到至~-]|to) ?")

Span = tuple[int, int]


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    phrase: Phrase
    words: tuple["Mention", ...] = ()

    @property
    def span(self) -> Span:
        return self.start, self.end

    @classmethod
    def of(cls, words: Sequence["Mention"]) -> "Mention":
        """Words in company are no longer in doubt as a time."""
        phrase = merged(word.phrase for word in words)
        trusted = without(phrase, {"weak"}) if len(words) > 1 else phrase
        return cls(words[0].start, words[-1].end, trusted, tuple(words))


def fold(text: str) -> str:
    """Half-width, lower case and simplified, with titles blanked: 《明天会更好》 is no date."""
    return blank(_TITLE, text.translate(_FOLD))


def blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "□" * len(match[0]), text)


def blanked(text: str, spans: Iterable[Span], char: str = " ") -> str:
    for start, end in spans:
        text = text[:start] + char * (end - start) + text[end:]
    return text


def phrases(text: str) -> list[Phrase]:
    """What each mention in the text says."""
    return [mention.phrase for mention in mentions(fold(text[:MAX_CHARS]))]


def words_of(found: Iterable[Mention]) -> list[Mention]:
    return [word for mention in found for word in mention.words]


def mentions(folded: str) -> list[Mention]:
    found: list[Mention] = []
    for word in _counted_on(folded, _words(folded)):
        earlier = found.pop().words if found and _continues(folded, found[-1], word) else ()
        found.append(Mention.of([*earlier, word]))
    return found


def _counted_on(text: str, words: Iterable[Mention]) -> list[Mention]:
    """明天的明天 and 下周的下周 count on from the first word, and so are one."""
    joined: list[Mention] = []
    for word in words:
        last = joined[-1] if joined and text[joined[-1].end : word.start] == "的" else None
        if last and last.phrase.keys() == word.phrase.keys() <= OFFSETS:
            first, then = cast(tuple[dict[str, int], ...], (last.phrase, word.phrase))
            total = cast(Phrase, {slot: first[slot] + then[slot] for slot in first})
            joined[-1] = Mention(last.start, word.end, total)
        else:
            joined.append(word)
    return joined


def _continues(text: str, run: Mention, word: Mention) -> bool:
    gap, phrase = text[run.end : word.start], run.phrase
    # A comma parts two times, unless the first is plainly unfinished: 每两周，周五.
    is_open = "onward" in phrase or phrase.keys() == {"every"}
    if len(run.words) > 12 or not (_GLUE.fullmatch(gap) or (gap == "," and is_open)):
        return False
    # A bare length is how long something takes (每天30分钟), not part of when.
    if any("ahead" in part and "weak" in part for part in (phrase, word.phrase)):
        return False
    return all(phrase.get(slot, value) == value for slot, value in word.phrase.items())


def _words(text: str) -> Iterator[Mention]:
    for found in _any_rule().finditer(text):
        assert found.lastindex
        pattern, meaning = _RULES[found.lastindex - 1]
        if callable(meaning):
            match = re.compile(pattern, re.ASCII).match(text, found.start())
            assert match
            try:
                meaning = meaning(*match.groups())
            except Unclear as error:
                meaning = {"doubt": error.reason}
        yield Mention(found.start(), found.end(), meaning)


@cache
def _any_rule() -> re.Pattern[str]:
    """All rules as one pattern, whose only groups are an empty one after each rule.

    Groups are what make a long alternation slow, so the rule that fits is run again for its own.
    """
    plain = (re.sub(r"\((?!\?)", "(?:", pattern) for pattern, _ in _RULES)
    return re.compile("|".join(f"(?:{pattern})()" for pattern in plain), re.ASCII)
