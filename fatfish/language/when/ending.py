"""Where a repeat stops: 直到月底, 到20号为止, 从明天到周五每天, 持续一周."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise, takewhile

from fatfish.language.when.phrase import (
    DAY_SLOTS,
    HOUR_SLOTS,
    OFFSETS,
    Phrase,
    Reason,
    Unclear,
    has,
    is_delay,
    repeats,
)
from fatfish.language.when.repeat import Repeat
from fatfish.language.when.resolve import day_of, resolve
from fatfish.language.when.scan import TO, Mention

_UNTIL = re.compile(r"(?:一?直到|持续到|截[止至]到?|(?<=,)到|\b(?:until|till|through) (?:the )?)$")
_TO = re.compile(r" ?[到至~-] ?$")
_STOPS = re.compile(r"为?止|结束|截止")
_BEFORE = re.compile(r"[之以]?前[, ]?(?=每|天天)")
_LASTS = re.compile(r"(?:持续|坚持|一?共|为期|连?[吃喝服]|(?<=起)|(?<=开始)|\bfor )$")


@dataclass(frozen=True)
class Ending:
    start: int
    end: int
    phrase: Phrase
    is_length: bool = False

    def bound(self, repeat: Repeat, now: datetime) -> Repeat:
        """`repeat` with its last day. `now` is local."""
        first, length = repeat.start.astimezone(now.tzinfo), self.phrase.get("ahead")
        if not has(self.phrase, DAY_SLOTS) or is_delay(self.phrase):
            if repeat.unit != "second":
                return repeat  # 每天8点提醒我看书直到10点 tells how long the deed takes
            ends = resolve(self.phrase, "", now)[0]
            if ends < first:
                raise Unclear(Reason.PAST)
            return repeat.but(ends=ends.astimezone(now.tzinfo))
        if length and self.is_length:
            last = length.date_from(first.date()) - timedelta(1)
        else:
            last = day_of(self.phrase, now if length or has(self.phrase, OFFSETS) else first)
        if last < first.date():
            raise Unclear(Reason.PAST)
        return repeat.but(last_day=last)


def split(text: str, found: list[Mention]) -> tuple[list[Mention], list[Ending]]:
    """Take out of `found` the words that end a repeat."""
    if not any(map(_repeats, found)):
        found = _daily(text, found)
    if not any(map(_repeats, found)):
        return found, []
    kept, endings = list[Mention](), list[Ending]()
    for mention in found:
        # In 到周五每天8点 the ending and the repeat are one mention.
        words = list(takewhile(lambda word: not _repeats(word), mention.words))
        rest = list(mention.words[len(words) :])
        to = _TO.search(text, max(mention.start - 3, 0), mention.start)
        is_range = bool(to and kept and kept[-1].end == to.start() and _is_a_day(kept[-1]))
        ending = _ending(text, Mention.of(words), is_range) if words else None
        if ending is None:
            kept.append(mention)
            continue
        endings.append(ending)
        if is_range:
            onward = Mention(ending.start, ending.end, {"onward": True})
            rest = [*kept.pop().words, onward, *rest]
        kept += [Mention.of(rest)] if rest else []
    return kept, endings


def _daily(text: str, found: list[Mention]) -> list[Mention]:
    """A run of days with an hour means each of them: 明天到周五，晚上九点."""
    for index, (first, last) in enumerate(pairwise(found), 1):
        if not (_is_a_day(first) and TO.fullmatch(text, first.end, last.start)):
            continue
        days = list(takewhile(_is_a_day, last.words))
        hour, rest = list(last.words[len(days) :]), found[index + 1 :]
        if not hour and rest and text[last.end : rest[0].start] in (",", " ", ", "):
            hour, rest = list(rest[0].words), rest[1:]
        phrase = Mention.of(hour).phrase if hour else Phrase()
        if days and "clock" in phrase and HOUR_SLOTS.issuperset(phrase):
            every = Mention(days[-1].end, hour[0].start, {"every": (1, "day")})
            return [*found[:index], Mention.of([*days, every, *hour]), *rest]
    return found


def _repeats(mention: Mention) -> bool:
    return repeats(mention.phrase)


def _is_a_day(mention: Mention) -> bool:
    return DAY_SLOTS.issuperset(mention.phrase.keys() - {"onward"})


def _ending(text: str, mention: Mention, is_range: bool) -> Ending | None:
    start, end, phrase = mention.start, mention.end, mention.phrase
    near = text, max(start - 12, 0), start
    stops = _STOPS.match(text, end)
    if "ahead" in phrase and "weak" in phrase and (lasts := _LASTS.search(*near)):
        return None if text[end : end + 1].isalnum() else Ending(lasts.start(), end, phrase, True)
    lead = _UNTIL.search(*near) or (_TO.search(*near) if stops or is_range else None)
    # In 每天提醒我，到8点 the hour is when it rings.
    if lead and (lead[0] != "到" or stops or _is_a_day(mention)):
        return Ending(lead.start(), stops.end() if stops else end, phrase)
    before = _BEFORE.match(text, end) if _is_a_day(mention) else None
    return Ending(start, before.end(), phrase) if before else None
