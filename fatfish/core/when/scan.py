"""Finds the mentions of time in a text, in one pass."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from fatfish.core.when import chinese, english
from fatfish.core.when.phrase import Phrase, Unclear, without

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
_TRUST = frozenset({"weak"})


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    phrase: Phrase
    words: tuple["Mention", ...] = ()


def fold(text: str) -> str:
    """Half-width, lower case and simplified, with titles blanked: 《明天会更好》 is no date."""
    return blank(_TITLE, text.translate(_FOLD))


def blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: "□" * len(match[0]), text)


def mentions(folded: str) -> list[Mention]:
    runs: list[tuple[Phrase, list[Mention]]] = []
    for word in _words(folded):
        if runs and _continues(folded, runs[-1][1], runs[-1][0], word):
            phrase, words = runs[-1]
            runs[-1] = (without(phrase | word.phrase, _TRUST), [*words, word])
        else:
            runs.append((word.phrase, [word]))
    return [Mention(run[0].start, run[-1].end, phrase, tuple(run)) for phrase, run in runs]


def _continues(text: str, run: list[Mention], phrase: Phrase, word: Mention) -> bool:
    gap = text[run[-1].end : word.start]
    if len(run) > 12 or not (_GLUE.fullmatch(gap) or (gap == "," and "onward" in phrase)):
        return False
    # A bare length is how long something takes (每天30分钟), not part of when.
    if any("ahead" in part and "weak" in part for part in (phrase, word.phrase)):
        return False
    return all(phrase.get(slot, value) == value for slot, value in word.phrase.items())


def _words(text: str) -> Iterator[Mention]:
    pattern, rules = _lexicon()
    for match in pattern.finditer(text):
        assert match.lastindex
        meaning, size = rules[match.lastindex]
        groups = [match[match.lastindex + 1 + n] for n in range(size)]
        try:
            phrase = meaning(*groups) if callable(meaning) else meaning
        except Unclear as error:
            phrase = {"doubt": error.reason}
        yield Mention(match.start(), match.end(), phrase)


@cache
def _lexicon() -> tuple[re.Pattern[str], dict[int, tuple[Phrase | Callable[..., Phrase], int]]]:
    """All rules as one pattern, and each rule's meaning and group count by its outer group."""
    rules = [*english.RULES, *chinese.RULES]
    pattern = re.compile("|".join(f"(?P<r{n}>{rule[0]})" for n, rule in enumerate(rules)), re.ASCII)
    starts = [*pattern.groupindex.values(), pattern.groups + 1]
    return pattern, {
        starts[n]: (meaning, starts[n + 1] - starts[n] - 1) for n, (_, meaning) in enumerate(rules)
    }
