"""The macros of the card format. All but `{{char}}` and `{{user}}` are worked out or removed."""

import re

DEEPEST, LONGEST_VALUE = 8, 2000
# These stand in for the two names meanwhile, so that a macro around a name is still innermost.
_NAMES = {"{{char}}": "\ufdd0", "{{user}}": "\ufdd1"}
_CHAR, _USER = _NAMES.values()
_FIXED = {"char": _CHAR, "charifnotgroup": _CHAR, "user": _USER, "newline": "\n", "space": " "}
_INNERMOST = re.compile(r"\{\{((?:[^{}]|\{[^{}]*\})*+)\}\}")
_PARTS = re.compile(r"\s*(\w*)\s*:{0,2}(.*)", re.DOTALL)
# Decorators, the mark between examples, and the scripts of the template extension.
_MARKUP = re.compile(r"(?im)^@@.*\n?|<start>\n?|<%(?s:(?!<%|%>).)*+%>")


def resolved(text: str, variables: dict[str, str] | None = None) -> str:
    """The same text every time, so a choice takes its first option. `setvar` fills `variables`."""
    known = {} if variables is None else variables
    text = _MARKUP.sub("", text.replace("\r\n", "\n"))
    text = re.sub(r"(?i)<(char|bot|user)>", lambda tag: _FIXED.get(tag[1].lower(), _CHAR), text)
    for _ in range(DEEPEST):
        text = _INNERMOST.sub(lambda macro: _value(macro[1], known), text)
    for name, mark in _NAMES.items():
        text = text.replace(mark, name)
    return text.strip()


def _value(macro: str, variables: dict[str, str]) -> str:
    name, rest = _PARTS.findall(macro)[0]
    first, _, second = rest.partition("::")
    match name.lower():
        case "random" | "pick":
            option = first if second else re.split(r"(?<!\\),", rest)[0]
            return str(option).replace("\\,", ",").strip()
        case "setvar" | "setglobalvar":
            variables.setdefault(first.strip(), second[:LONGEST_VALUE])
        case "getvar" | "getglobalvar":
            return variables.get(first.strip(), "")
        case "reverse":
            return str(rest[::-1])
    return _FIXED.get(name.lower(), "")
