"""The kind of answer that a question wants, and the kinds that a text could give."""

import re

# For each kind: how a question asks for it, and how Chinese and English give it.
_WHEN = (
    r"什么时候|啥时候|哪[天年]|几[点号月]|何时|多久|\b(?:when|how long|wh\w+ (?:year|month|day))\b",
    r"[\d一二两三四五六七八九十半](?:个?[年月日号点天周:]|个?小时|分钟)|\d[-/]\d|[昨今明前后去][天晚年]"
    r"|[上下每本这]个?(?:周|月|星期)|[周期][一二三四五六日天末]|[寒暑]假|[春夏秋冬每]天|[早晚]上|节",
    r"(?i)\b(?:yesterday|tomorrow|ago|last|next|recently|since|(?:19|20)\d\d|[a-z]{3,6}day"
    r"|week(?:end)?s?|months?|years?)\b",
)
_HOW_MANY = (
    r"多[少大高重]|几|\bhow (?:many|much|old)\b",
    r"[\d@]|[两二三四五六七八九十][十百千万个只条位次岁年天月周块元斤米度楼]",
    r"(?i)\b(?:two|three|four|five|six|seven|eight|nine|ten|twice)\b",
)
_WHICH = r"\b(?:which|who|where|names?)\b", r"[\"“《]", r"[a-z,] [A-Z][a-z]+ [a-zA-Z]"
_KINDS = [
    (tag, re.compile(asks, re.IGNORECASE), re.compile(chinese), re.compile(english))
    for tag, (asks, chinese, english) in [
        ("~when", _WHEN),
        ("~count", _HOW_MANY),
        ("~name", _WHICH),
    ]
]
_LATIN = re.compile("[0-9A-Za-z]")


def wanted(question: str) -> str:
    """A term, or nothing if the question shows no kind."""
    return next((tag for tag, asks, _, _ in _KINDS if asks.search(question)), "")


def given(text: str) -> list[str]:
    has_latin = _LATIN.search(text)
    return [
        tag
        for tag, _, chinese, english in _KINDS
        if chinese.search(text) or (has_latin and english.search(text))
    ]
