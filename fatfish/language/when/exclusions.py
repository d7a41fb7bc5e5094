"""What a repeat leaves out: 除了周三, 周末不用, 10号到15号除外, 12点除外."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import pairwise

from fatfish.language.when.days import Days, window
from fatfish.language.when.hours import time_after, times_of_day
from fatfish.language.when.phrase import (
    DAY,
    DAY_SLOTS,
    HOUR_SLOTS,
    OFFSETS,
    Phrase,
    Reason,
    Unclear,
    has,
)
from fatfish.language.when.repeat import Repeat
from fatfish.language.when.resolve import day_of
from fatfish.language.when.scan import AND, TO, Mention, words_of

_OPENS = re.compile(
    r"(?:(?:除[了去]?|不包?[括含]|跳过|避开)(?:每个?)? ?|\b(?:except|but not) (?:on |for )?)$"
)
_CLOSES = re.compile(
    r"[之以]?外| ?除外| ?[就都]?(?:不[用要必算]?|别|算了|休息|跳过)(?:提醒|叫|喊|催|响)?我?[了啦]?"
    r"(?=$|[,。;!~ )])"
)


@dataclass(frozen=True)
class Exclusion:
    start: int
    end: int
    ranges: tuple[tuple[Phrase, Phrase | None], ...]
    """Each thing left out, and where it stops if it is a stretch."""
    implies_repeat: bool
    """除了周三7点叫我 means every other day; 明天不用，后天叫我 does not."""

    def cut(self, repeat: Repeat, now: datetime) -> Repeat:
        """`repeat` without these days or hours. `now` is local."""
        for first, last in self.ranges:
            if has(first, HOUR_SLOTS):
                repeat = repeat.but(times=_without_hours(repeat, first, last))
            elif last or has(first, OFFSETS):
                repeat = repeat.but(days_off=(*repeat.days_off, *_dates(first, last, now)))
            else:
                repeat = repeat.but(skips=(*repeat.skips, Days.of(first)))
        return repeat


def find(text: str, found: list[Mention]) -> list[Exclusion]:
    words = words_of(found)
    exclusions: list[Exclusion] = []
    for at, word in enumerate(words):
        if not _kind(word) or (exclusions and word.start < exclusions[-1].end):
            continue
        if opens := _OPENS.search(text, max(word.start - 12, 0), word.start):
            run = _run(text, words[at:])
        elif (closes := _CLOSES.match(text, word.end)) and closes[0] != "外":
            run = _run(text, words[at::-1])[::-1]
        else:
            continue
        closes = _CLOSES.match(text, run[-1].end)
        start = opens.start() if opens else run[0].start
        end = closes.end() if closes else run[-1].end
        implied = bool(opens) or text[end - 1] == "外"
        exclusions.append(Exclusion(start, end, tuple(_ranges(text, run)), implied))
    return exclusions


def _kind(word: Mention) -> frozenset[str] | None:
    slots = word.phrase.keys() - {"weak"}
    return next((kind for kind in (DAY_SLOTS - {"ahead"}, HOUR_SLOTS) if slots <= kind), None)


def _run(text: str, words: Sequence[Mention]) -> list[Mention]:
    """The first word, and the neighbours that are left out with it."""
    run = [words[0]]
    for word in words[1:]:
        left, right = sorted((run[-1], word), key=lambda one: one.start)
        gap, slots = text[left.end : right.start], left.phrase.keys() | right.phrase.keys()
        # 下周三 is one thing. 工作日周三不用 is a repeat, and then what it leaves out.
        is_one = not gap and "working" not in slots and left.phrase.keys().isdisjoint(right.phrase)
        if _kind(word) != _kind(run[0]) or not (is_one or AND.fullmatch(gap) or TO.fullmatch(gap)):
            break
        run.append(word)
    return run


def _ranges(text: str, run: list[Mention]) -> Iterator[tuple[Phrase, Phrase | None]]:
    first, last = run[0].phrase, None
    for left, word in pairwise(run):
        gap = text[left.end : word.start]
        if AND.fullmatch(gap):
            yield first, last
            first, last = word.phrase, None
        elif gap or last:
            last = (last or Phrase()) | word.phrase
        else:
            first = first | word.phrase
    yield first, last


def _dates(first: Phrase, last: Phrase | None, now: datetime) -> Iterator[date]:
    if last is None:
        begins, ends = window(first, now) or (now.date(), now.date())
        return Days.of(first).between(begins, begins if "day_offset" in first else ends)
    begins = day_of(first, now)
    since = now if has(last, OFFSETS) else datetime.combine(begins, now.timetz())
    return Days().between(begins, day_of(last, since))


def _without_hours(repeat: Repeat, first: Phrase, last: Phrase | None) -> tuple[int, ...]:
    if not repeat.times or "clock" not in first or (last and "clock" not in last):
        raise Unclear(Reason.NO_SPAN)
    since = times_of_day(first, "", day_named=True)[0]
    until = time_after(since, last) if last else since + 1
    if not (kept := tuple(one for one in repeat.times if (one - since) % DAY >= until - since)):
        raise Unclear(Reason.IMPOSSIBLE)
    return kept
