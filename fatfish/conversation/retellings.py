"""A person's quote of her retelling must not bring a stranger's words back into the prompt."""

import re

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.line import Extra, Line
from fatfish.core.scope import Scope
from fatfish.language import markdown

LOOKS_BACK = 1000
FEWEST_LETTERS, LETTERS_COMPARED = 6, 24


def unquoted(app: App, scope: Scope, line: Line) -> Line:
    """The line, with the address of a retelling in place of each quote of one."""
    if not any(extra.kind == "quote" for extra in line.extras):
        return line
    retold = [one for one in journal.latest(app, scope, LOOKS_BACK)[::-1] if one.is_retold]
    return line.but(extras=tuple(_without(retold, extra) for extra in line.extras))


def _without(retold: list[Line], extra: Extra) -> Extra:
    """It goes by the words, since some platforms do not say which message a quote copies."""
    start = _letters(extra.text.partition("「")[2])[:LETTERS_COMPARED]
    if extra.kind == "quote" and len(start) >= FEWEST_LETTERS:
        for line in retold:
            if start in _letters(markdown.flatten(line.text)):
                return extra.but(text=f"你{line.for_model}")
    return extra


def _letters(text: str) -> str:
    return re.sub(r"\W", "", text)
