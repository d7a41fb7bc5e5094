"""Hours of service: 每天9点到18点每小时 is a daily repeat with ten times."""

import re

from fatfish.language.when.numbers import NUMBER
from fatfish.language.when.phrase import HOUR_SLOTS, Phrase, has, only
from fatfish.language.when.scan import Mention, Span, mentions, words_of

_UNTIL = re.compile(r" ?(?:一?直?到|[至~-]|\b(?:to|until|till)) ?$")
_WITHIN_ONE_WORD = re.compile(rf"[到至~-]({NUMBER} ?[点时].*)")  # 9到18点
_BETWEEN = re.compile("(?:之间|期间)?")


def find(text: str, found: list[Mention]) -> tuple[Phrase, list[Span]]:
    """The pace and the closing hour, and their words. What is left names the days and opening."""
    words = words_of(found)
    pace = next((word for word in words if "second" in word.phrase.get("every", ())), None)
    clocks = [word for word in words if "clock" in word.phrase and "weak" not in word.phrase]
    if pace is None or not clocks:
        return {}, []
    step, opening, closing = pace.phrase["every"][0], clocks[0], clocks[-1]
    spans = [pace.span]
    if inner := _WITHIN_ONE_WORD.search(text, opening.start, opening.end):
        return {"service": (step, mentions(inner[1])[0].phrase)}, spans
    before = words[words.index(closing) - 1]
    if before.end == closing.start and "period" in before.phrase:
        closing = Mention.of([before, closing])
    until = _UNTIL.search(text, max(closing.start - 8, 0), closing.start)
    if opening is clocks[-1] or not until:
        return {}, []
    phrase: Phrase = {"service": (step, only(closing.phrase, HOUR_SLOTS))}
    others = (word.phrase for word in words if word is not pace)
    is_daily = any(has(one, {"every", "working", "weekdays"}) for one in others)
    if until.start() != opening.end and not is_daily:  # 从3点开始每小时，直到6点
        phrase["lasting_days"] = 1
    between = _BETWEEN.match(text, closing.end)
    return phrase, [*spans, (until.start(), between.end() if between else closing.end)]
