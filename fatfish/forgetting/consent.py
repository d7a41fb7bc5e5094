"""What counts as a yes to a list: a whole message, and nothing but the yes."""

import re
from dataclasses import dataclass

from fatfish.core.text import plain

_FIRM = r"确[认定]|删(?:[除掉]了?|了)?|忘掉|confirm|delete"
_YES = rf"{_FIRM}|忘了|同意|可以|没错|[是对好]的?|嗯|行|y|yes|ok|okay|sure"
_ALL = r"全部|全都|所有|[全都](?=[删忘])|all"
_DIGITS = "一二三四五六七八九十"
_NUMBER = (
    rf"第?([0-9]{{1,3}})(?:\s*[-~到至]\s*([0-9]{{1,3}}))?(?![0-9])[条个]?|第([{_DIGITS}])[条个]"
)
_PIECE = re.compile(
    rf"(?:(?P<all>{_ALL})|(?:{_YES})(?![a-z])|只删?(?=\s*[0-9第])|{_NUMBER})[吧呀啊]?"
    r"(?:[\s,、。!~和]|and|\.(?![0-9]))*"
)


@dataclass(frozen=True)
class Consent:
    numbers: frozenset[int]
    to_all: bool = False
    is_firm: bool = True
    """It could not be the answer to anything else, as 好 or 2 could."""


def read(text: str) -> Consent | None:
    """`确认`, `好，删吧`, `1、3`, `2-5` or `全部`."""
    text, at, numbers, to_all = plain(text).casefold(), 0, set[int](), False
    while piece := _PIECE.match(text, at):
        at, (every, first, last, spelled) = piece.end(), piece.groups()
        to_all |= bool(every)
        if first:
            low, high = sorted((int(first), int(last or first)))
            numbers.update(range(low, high + 1))
        elif spelled:
            numbers.add(_DIGITS.index(spelled) + 1)
    is_firm = bool(to_all or re.search(_FIRM, text))
    return Consent(frozenset(numbers), to_all, is_firm) if text and at == len(text) else None
