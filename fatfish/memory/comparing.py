"""Comparing two sentences by their words. Similar is not same, so each test errs towards "no"."""

import re
import unicodedata
from functools import cache
from itertools import groupby

_ISO_DAY = r"\d{4}-\d\d-\d\d"
_SPEAKER = r"^(?:我(?!们)|本人|主人|用户|对方)的?"
_NEGATION = (
    r"不(?![错少过仅但])|没|无法|从未|讨厌|反感|戒[了掉]|受不了|\b(?:not|no|never|hates?)\b|n't"
)
_RELATIVES = {
    "妈": "妈|母亲|\\bm[ou]m\\b|\\bmother\\b",
    "爸": "爸|父亲|\\bdad\\b|\\bfather\\b",
    "妻": "老婆|妻子|媳妇|太太|\\bwife\\b",
    "夫": "老公|丈夫|\\bhusband\\b",
    "前任": "前任|前[男女]朋?友",
    "对象": "对象|[男女]朋?友|伴侣",
    "儿子": "儿子|\\bson\\b",
    "女儿": "女儿|闺女|\\bdaughter\\b",
    "外婆": "外婆|姥姥",
    "外公": "外公|姥爷",
    "上司": "老板|领导|上司",
    "别人": "奶奶|爷爷|[哥姐弟妹舅姨姑叔]|孩子|同事|同学|朋友|室友|闺蜜|老师|导师|邻居",
}


def clean(text: str) -> str:
    """On one line, without the invisible marks that pasting brings."""
    return " ".join(re.sub("[\ufeff\u200b\x00-\x08]", "", text).split())


def folded(text: str) -> str:
    return unicodedata.normalize("NFKC", clean(text)).casefold()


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
    from fatfish.language.terms import phrases
    from fatfish.language.vocabulary import Role

    least = Role.TOPIC if things else Role.COMMON
    words = (word for phrase in phrases(bare(text)) for word in phrase)
    return {word.sense or word.text for word in words if word.role >= least}


def spelled(text: str) -> list[str]:
    """The words that name things, as they are written, so that they can be looked for."""
    from fatfish.language.terms import phrases
    from fatfish.language.vocabulary import Role

    found, loose = set(), (Role.COMMON, Role.TOPIC)
    for phrase in phrases(bare(text)):
        # What the vocabulary lacks comes a character at a time, and 活检 is not 生活 and 检查.
        for is_loose, run in groupby(phrase, lambda w: len(w.text) == 1 and w.role in loose):
            words = list(run)
            for some in [words] if is_loose else [[word] for word in words]:
                if max(word.role for word in some) > Role.COMMON:
                    found.add("".join(word.text for word in some))
    return sorted(found)


def coverage(part: str, whole: str, *, things: bool = False) -> float:
    """How much of what `part` says is also in `whole`, from 0 to 1."""
    wanted = content(part, things=things) or content(part)
    return len(wanted & content(whole)) / len(wanted) if wanted else 0.0


def is_negative(text: str) -> bool:
    return len(re.findall(_NEGATION, folded(text))) % 2 == 1


def affirmed(text: str) -> str:
    return re.sub(_NEGATION, "", folded(text))


def numbers(text: str) -> set[int]:
    return {int(digits) for digits in re.findall(r"\d{1,18}", folded(text))}


def relatives(text: str) -> set[str]:
    """The people around the speaker whom it names, each under one name."""
    return {
        found[0] if (name := list(_RELATIVES)[(found.lastindex or 1) - 1]) == "别人" else name
        for found in _relatives().finditer(folded(text))
    }


def may_be_the_same(one: str, other: str) -> bool:
    """False if they cannot say the same thing, whatever a model thinks."""
    ours, theirs = numbers(one), numbers(other)
    return (
        is_negative(one) == is_negative(other)
        and relatives(one) == relatives(other)
        and (ours <= theirs or theirs <= ours)
    )


def undated(text: str) -> str:
    return re.sub(_ISO_DAY, " ", text)


@cache
def _relatives() -> re.Pattern[str]:
    return re.compile("|".join(f"({names})" for names in _RELATIVES.values()))
