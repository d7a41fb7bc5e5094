"""People's words made plain, and put into a prompt so that they stay words."""

import re
import unicodedata
from enum import StrEnum
from typing import Self

# Our own tags, and the control tokens of chat templates. `<Context.Provider>` is neither.
_TAG = re.compile(
    r"[<＜](?=[\s/／\u200b-\u200d\u2060\ufeff]{0,64}(?:(?:context|think)(?![.:-][a-z])|[|｜]))",
    re.IGNORECASE,
)
_CONTROL = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LABEL = re.compile(r"(?<![A-Za-z0-9_])\[([^\[\]\n]{0,60}\((?:\d{4,20}|[0-9A-Za-z]{21,80})\))\]")
_BRACKET = re.compile(r"\[[^\[\]]*\]|[\[\]]")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}


class Worded(StrEnum):
    """A code with a sentence for the owner, in both of the console's languages."""

    zh: str
    en: str

    def __new__(cls, code: str, zh: str = "", en: str = "") -> Self:
        member = str.__new__(cls, code)
        member._value_, member.zh, member.en = code, zh, en
        return member

    @property
    def code(self) -> Self:
        return self


def printable(text: str) -> str:
    """Without control characters and colour codes, but for tabs and new lines."""
    return _CONTROL.sub("", text)


def defused(text: str) -> str:
    """The text, unable to open or close a block of ours."""
    return _TAG.sub("‹", text)


def indented(text: str) -> str:
    """The text for use after a speaker's label: nothing in it can pass for a new label."""
    return "\n  ".join(_LABEL.sub(r"‹\1›", defused(text)).splitlines())


def enclosed(text: str) -> str:
    """The text in square brackets that it cannot close."""
    widened = {"[": "［", "]": "］"}
    return f"[{_BRACKET.sub(lambda found: widened.get(found[0], found[0]), text)}]"


def label(name: str) -> str:
    """A nickname that cannot break out of a speaker's label."""
    kept = (" " if _is_bracket(letter) else letter for letter in name)
    return " ".join("".join(kept).split())[:24]


def _is_bracket(letter: str) -> bool:
    """Of any shape: a model reads ﹙主人﹚ as it reads (主人)."""
    return letter in "<>＜＞" or unicodedata.category(letter) in ("Ps", "Pe")


def clipped(text: str, most: int) -> str:
    """At most `most` characters, keeping the start and the end."""
    gap = "…（中间略）…"
    if len(text) <= most:
        return text
    if most <= 4 * len(gap):
        return text[:most]
    tail = most // 4
    return f"{text[: most - tail - len(gap)]}{gap}{text[-tail:]}"


def plain(text: str) -> str:
    """Fold full-width forms, and drop the blanks and invisible marks that pasting brings."""
    return re.sub("[\ufeff\u200b-\u200d]", "", unicodedata.normalize("NFKC", text)).strip()


def folded(text: str) -> str:
    """For matching letter by letter, whatever the case and the width: `ＰＩＮ１` is `pin1`."""
    return text.translate(_NARROW).lower()
