"""Errors that tell the caller what to do."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError
    from pydantic_core import ErrorDetails

_FIELDS_IN_CHINESE = {
    "date": "日期",
    "day": "日期",
    "markdown": "笔记",
    "name": "名字",
    "q": "搜索的词",
    "query": "要找的词",
    "scope": "聊天对象",
    "text": "内容",
    "when": "时间",
}
# By pydantic's type of error, or by that type's first word.
_CHECKS_IN_CHINESE = {
    "missing": "这一项不能空着",
    "extra_forbidden": "没有这一项",
    "greater_than": "要大于 {gt}",
    "greater_than_equal": "不能小于 {ge}",
    "less_than": "要小于 {lt}",
    "less_than_equal": "不能大于 {le}",
    "string_too_short": "至少要 {min_length} 个字",
    "string_too_long": "最多 {max_length} 个字",
    "too_short": "至少要 {min_length} 项",
    "too_long": "最多 {max_length} 项",
    "literal_error": "只能是这几个之一：{expected}",
    "int": "要填一个整数",
    "float": "要填一个数字",
    "finite_number": "要填一个数字",
    "dict": "要填一个 JSON 对象，比如 {{}}",
    "date": "要填一个日期，比如 2026-03-10",
    "datetime": "要填日期和时刻，比如 2026-03-10 08:00",
}


class BadInput(Exception):
    """The request is wrong as it stands. The message names the cause, for a person to read.

    If the console can show it, give the language that the message is not in as `zh` or `en`.
    """

    def __init__(self, message: str, field: str = "", *, zh: str = "", en: str = "") -> None:
        super().__init__(message)
        self.field, self.zh, self.en = field, zh or message, en or message


class BadValue(BadInput, ValueError):
    """For a pydantic validator to raise."""


class TooLarge(BadInput):
    """The input is past a stated limit."""


class NotFound(BadInput):
    """The record does not exist, or not in this scope."""


class Conflict(Exception):
    """Something that a change relied on is no longer true. Nothing was written."""


class TryAgain(Exception):
    """A passing fault. The job is retried with backoff, for as long as it takes."""


class CannotStart(Exception):
    """The installation needs a person: the message says what to fix."""


def explain(error: "ValidationError") -> BadInput:
    """Name each wrong field and why, without quoting its value."""
    faults = []
    found = error.errors(include_input=False, include_url=False)[:5]
    for fault in found:
        reason = fault["msg"].removeprefix("Value error, ")
        field = ".".join(map(str, fault["loc"]))
        faults.append((field, "unknown key" if fault["type"] == "extra_forbidden" else reason))
    message = "; ".join(f"{field}: {reason}" if field else reason for field, reason in faults)
    field, zh = faults[0][0], in_chinese(found[0])
    named = f"{_FIELDS_IN_CHINESE.get(field, field)}：{zh}" if field else zh
    return BadInput(message, field, zh=named)


def in_chinese(fault: "ErrorDetails") -> str:
    facts, kind = fault.get("ctx", {}), fault["type"]
    if isinstance(raised := facts.get("error"), BadValue):
        return raised.zh
    if facts.get("min_length") == 1:
        kind = "missing"
    words = _CHECKS_IN_CHINESE.get(kind) or _CHECKS_IN_CHINESE.get(kind.partition("_")[0])
    plain = {name: str(fact).removesuffix(".0") for name, fact in facts.items()}
    return (words or "这样填不行").format(**plain).replace(" or ", ", ")
