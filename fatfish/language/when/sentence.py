"""Picks the time that a sentence is about, and completes it from the rest of the sentence."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from itertools import pairwise

from fatfish.language.when import ending, exclusions, service
from fatfish.language.when.chinese import COUNTED
from fatfish.language.when.exclusions import Exclusion
from fatfish.language.when.hours import PERIODS
from fatfish.language.when.phrase import (
    DAY_SLOTS,
    HOUR_SLOTS,
    OFFSETS,
    Length,
    Phrase,
    Reason,
    Unclear,
    has,
    is_delay,
    merged,
    only,
    repeats,
)
from fatfish.language.when.repeat import Repeat
from fatfish.language.when.resolve import resolve
from fatfish.language.when.scan import AND, MAX_CHARS, TO, Mention, Span, blanked, fold, mentions

_ME = r"(?:我们?|俺|咱们?|人家)"
ASKING = re.compile(
    rf"(?:提醒|叫醒|叫|喊|催催?|通知|告诉|艾特|戳|call)(?:一?下|一声)?{_ME}(?:一下(?!午)|一声)?"
    rf"|(?:跟|和){_ME}说一[声下]|把{_ME}[叫喊](?:醒|起来|起床)|提醒一下|(?<=记得)提醒|^提醒(?=:)"
    r"|(?<=[点后分半\d])提醒(?![你他她了过的,。]|$)"
    r"|(?P<set>(?:[定订设]置?|添加|加|来)一?[个下]?)(?=.{0,20}?(?:闹钟|提醒(?!我)|倒计时))"
    r"|(?:^|(?<=[帮给]我))倒?计时(?=.{1,5}(?:分钟|秒))"
    r"|\b(?:remind|wake|ping) me(?: up)?\b|\bset (?:an? )?(?:reminder|alarm|timer)\b",
    re.ASCII,
)
CLAUSE_END = re.compile(r"[,。;!?\n]|\.(?!\d|m\b)(?<![ap]\.m\.)")
_CORRECTION = re.compile(
    r"(?:不对|说错了|改[成到为]|换[成到]|[推延挪][迟后]?到|提前到|算了,?还是)[, 是]{0,3}$"
)
_OR = re.compile(r" ?(?:或者?是?|还是|or) ?")
_EXCEPT = re.compile(r"除了|除外|不用(?=$|[,。)])|\bexcept\b")
_ALONE = re.compile(r"(?<=[,。; ])(?:[只仅][在限]?)?$")
_FROM = re.compile(r"(?:^|(?<=[,。; ]))从?$")
_ONWARD = re.compile(r"(起|开始)? *(?=$|[,。;!])")
_TIMER = re.compile(r"的?(?:闹钟|提醒|倒?计时|定时)| timer")
# A number that runs into the phrase but was not understood would change its meaning.
_UNREAD = re.compile(r"(?:\d[-/.点]?|[二三四五六七八九十百]|[每隔半闰]|[\d个]月)$")
# So would one where the hour belongs (明天下午4开会, 每天三次): the usual hour is not meant then.
_UNREAD_HOUR_AFTER = re.compile(rf" ?的?(?:\d{{1,4}}(?![a-z#]){COUNTED}|[两三四五2-5]次)")
_UNREAD_HOUR_BEFORE = re.compile(r"(?:^| )\d\d? $")
_REJECTED_BEFORE, _REJECTED_AFTER = re.compile("(?:不是|不要|别)$"), re.compile("不行|不对")
_LISTED = re.compile("[,;、 ]*")
_WEEKLY = frozenset({"weekdays", "working"})
_PRECISE = frozenset({"clock", "ahead", "instant"})
_SCHEDULE = DAY_SLOTS | {"every", "onward", "lasting_days"}


@dataclass(frozen=True)
class Moment:
    at: datetime  # in the zone asked for; a repeat's first occurrence
    repeat: Repeat | None
    spans: tuple[Span, ...] = ()  # the words that said it


def parse(text: str, now: datetime, zone: tzinfo, deed: str = "") -> Moment:
    """The coming time named in a phrase or sentence said at `now`. Raises `Unclear`.

    `deed` is what the time is for, which may tell the half of the day.
    """
    if len(text) > MAX_CHARS:
        raise Unclear(Reason.TOO_LONG)
    folded = fold(text)
    return moment_for(folded, ASKING.search(folded), now.astimezone(zone), deed)


def time_spans(folded: str) -> list[Span]:
    """All the words that speak of time, whether or not they add up to one."""
    text, _, _, spans = _without_limits(folded)
    found, endings = ending.split(text, mentions(text))
    spans += [(one.start, _span(one)[1]) for one in found]
    return [*spans, *((one.start, one.end) for one in endings)]


def moment_for(text: str, verb: re.Match[str] | None, now: datetime, deed: str = "") -> Moment:
    """The time that goes with `verb` (提醒我), or with the whole text. `now` is local."""
    text, left_out, given, spans = _without_limits(text)
    moment = _moment(text, given, verb, now, deed)
    if not moment.repeat and any(one.implies_repeat for one in left_out):
        moment = _moment(text, given | {"every": (1, "day")}, verb, now, deed)
    if moment.repeat and _EXCEPT.search(text):  # 除了下雨天
        raise Unclear(Reason.NO_DAY)
    spans += moment.spans
    if moment.repeat and left_out:
        moment = next_turn(moment.repeat, now, left_out)
    return replace(moment, spans=tuple(sorted(spans)))


def next_turn(repeat: Repeat, now: datetime, left_out: Iterable[Exclusion] = ()) -> Moment:
    for one in left_out:
        repeat = one.cut(repeat, now)
    if (at := repeat.next_after(now, now.tzinfo or UTC)) is None:
        raise Unclear(Reason.IMPOSSIBLE)
    return Moment(at.astimezone(now.tzinfo), repeat)


def _without_limits(text: str) -> tuple[str, list[Exclusion], Phrase, list[Span]]:
    """Blank what a repeat leaves out and its hours of service, so that the rest reads plainly."""
    found = mentions(text)
    left_out = exclusions.find(text, found)
    spans = [(one.start, one.end) for one in left_out]
    text = blanked(text, spans)
    given, hours = service.find(text, mentions(text) if left_out else found)
    return blanked(text, hours), left_out, given, [*spans, *hours]


def _moment(
    text: str, given: Phrase, verb: re.Match[str] | None, now: datetime, deed: str
) -> Moment:
    found, endings = ending.split(text, mentions(text))
    found = [m for m in found if "weak" not in m.phrase or _stands_as_time(text, m, verb)]
    found = [m for m in found if not _is_rejected(text, m, found)]
    if not found:
        raise Unclear(Reason.NO_TIME)
    own = _own(text, found, verb)
    if own and (is_soon(own) or all(set(m.phrase) == {"loose"} for m in own)):
        found = found[found.index(own[0]) :]  # an earlier request's time is no stand-in for 待会
    _refuse_intricate_repeat(found)
    index = found.index(_choose(text, found, verb))
    while index and _gap(text, found[index - 1], found[index], AND, _OR, TO):
        index -= 1
    used, also = _with_following(text, found[index:])
    phrase, apart = merged(mention.phrase for mention in reversed(used)), list[Span]()
    for days in _days_apart(text, [m for m in found if m not in used], endings, phrase):
        phrase = days.phrase | phrase
        apart.append(days.span)
    context, hints = given | _context(found[:index], phrase), f"{deed} {text}"
    if own and _is_before_the_mornings(found[:index], phrase, context):
        del context["period"]

    if _may_mean_tonight(phrase, context) and not _ends_clause(text, found[index - 1]):
        raise Unclear(Reason.NO_DAY)
    _refuse_unread_number(text, used, context | phrase)
    unread = [m for m in found if m not in (*used, *also) and m.span not in apart]
    if any(_is_left_over(text, m, found, used[0], context | phrase) for m in unread):
        raise Unclear(Reason.TWO_SCHEDULES)
    try:
        at, repeat = resolve(context | phrase, hints, now, [m.phrase for m in also])
    except Unclear:
        # 今天好累，8点叫我 said at night: 今天 was only small talk.
        if context.get("day_offset") != 0 or "shift" in phrase:
            raise
        at, repeat = resolve(given | phrase, hints, now, [m.phrase for m in also])
    spans = [*map(_span, used), *apart]
    if also:
        spans.append((used[0].end, also[-1].end))
    for end in endings:
        is_an_earlier_requests = verb and end.end < verb.start() and ASKING.search(text, 0, end.end)
        if repeat and not is_an_earlier_requests:
            repeat = end.bound(repeat, now)
            spans += [(end.start, end.end)] if repeat.last_day or repeat.ends else []
    return Moment(at.astimezone(now.tzinfo), repeat, tuple(spans))


def is_soon(found: Iterable[Mention]) -> bool:
    return any(m.phrase.get("loose") == "soon" for m in found)


def _own(text: str, found: list[Mention], verb: re.Match[str] | None) -> list[Mention]:
    """Of a request that follows another, the times in its own clause, less those of its deed."""
    if not (verb and (earlier := ASKING.search(text, 0, verb.start()))):
        return []
    ends = [one.end() for one in CLAUSE_END.finditer(text, earlier.end(), verb.start())]
    deed = len(text) if verb[0].isascii() else verb.start()  # in English the time comes last
    return [m for m in found if ends and ends[-1] <= m.start < deed]


def _is_before_the_mornings(earlier: list[Mention], phrase: Phrase, context: Phrase) -> bool:
    """Requests tend to come in order, so a 6点 after one for 早上8点 may be in the evening."""
    hours = [m.phrase["clock"].hour for m in earlier if "clock" in m.phrase]
    is_morning = context.get("period") in ("early", "morning")
    return bool(is_morning and hours and "clock" in phrase and phrase["clock"].hour < hours[-1])


def _days_apart(
    text: str, unused: list[Mention], endings: list[ending.Ending], phrase: Phrase
) -> Iterator[Mention]:
    """A repeat's days, in a clause that says nothing else: 每天九点，从周三开始."""
    text = blanked(text, [(one.start, one.end) for one in endings])
    for mention in unused if "every" in phrase else ():
        opens, closes = _FROM.search(text, 0, mention.start), _ONWARD.match(text, mention.end)
        is_days = mention.phrase.keys() <= _SCHEDULE and phrase.keys().isdisjoint(mention.phrase)
        if opens and closes and is_days and not is_past(mention.phrase):
            onward = Phrase(onward=True) if closes[1] else Phrase()
            yield Mention(opens.start(), closes.end(), mention.phrase | onward)


def _is_left_over(
    text: str, other: Mention, found: list[Mention], chosen: Mention, phrase: Phrase
) -> bool:
    """Whether `other` is a time to ring at too, as in 工作日7点，周末9点. It must not be lost."""
    rest = blanked(text, [one.span for one in found])
    opens = not CLAUSE_END.split(rest[: other.start])[-1].strip()
    closes = not CLAUSE_END.split(rest[other.end :])[0].strip()
    has_hour = "clock" in other.phrase
    if other.start > chosen.start:
        if repeats(phrase) and has(other.phrase, _WEEKLY):
            return opens or (has_hour and closes)
        is_apart = opens or (repeats(phrase) and CLAUSE_END.search(text, chosen.end, other.start))
        return bool(has_hour and closes and is_apart)
    if not (has(other.phrase, HOUR_SLOTS) and has(phrase, HOUR_SLOTS)) or "shift" in phrase:
        return False
    if _gap(text, other, chosen, _LISTED):
        return has(chosen.phrase, _SCHEDULE) or (has_hour and opens)
    # In 每天7点叫我，周末改成9点 the weekend is not just the coming one.
    is_any_week = "weekdays" in phrase and "week_offset" not in phrase
    return repeats(other.phrase) and is_any_week and not repeats(phrase)


def _is_rejected(text: str, mention: Mention, found: list[Mention]) -> bool:
    """The 三点 of 不是三点是四点. One that names a day stays, since it may have to lend it."""
    later = [other for other in found if other.start > mention.start]
    is_replaced = "clock" in mention.phrase and any("clock" in other.phrase for other in later)
    return (is_replaced and HOUR_SLOTS.issuperset(mention.phrase)) and bool(
        _REJECTED_BEFORE.search(text, max(mention.start - 2, 0), mention.start)
        or _REJECTED_AFTER.match(text, mention.end)
    )


def _refuse_unread_number(text: str, used: list[Mention], phrase: Phrase) -> None:
    before = text[max(used[0].start - 4, 0) : used[0].start]
    if _UNREAD.search(before):
        raise Unclear(Reason.VAGUE)
    after = any(_UNREAD_HOUR_AFTER.match(text, mention.end) for mention in used)
    if not has(phrase, _PRECISE) and (after or _UNREAD_HOUR_BEFORE.search(before)):
        raise Unclear(Reason.NO_HOUR)


def _refuse_intricate_repeat(found: list[Mention]) -> None:
    """9点和18点每小时 says more than a `Repeat` can hold, and 每天每两小时 too little."""
    units = {m.phrase["every"][1] for m in found if "every" in m.phrase}
    if "second" in units and sum("clock" in m.phrase for m in found) > 1:
        raise Unclear(Reason.SEVERAL)
    if "second" in units and len(units) > 1:
        raise Unclear(Reason.NO_SPAN)


def _span(mention: Mention) -> Span:
    """The 下班 of 5点下班 is the deed, not the time."""
    words = [word for word in mention.words if "loose" not in word.phrase] or mention.words
    return words[0].start, words[-1].end


def _gap(text: str, left: Mention, right: Mention, *patterns: re.Pattern[str]) -> bool:
    return any(pattern.fullmatch(text, left.end, right.start) for pattern in patterns)


def _stands_as_time(text: str, mention: Mention, verb: re.Match[str] | None) -> bool:
    """A bare 30分钟 or 一点 is a time when it stands alone, or right where a time goes."""
    if not has(mention.phrase, DAY_SLOTS | {"clock", "doubt"}):
        return False
    rest = text[: mention.start] + text[mention.end :]
    if re.fullmatch(r"\W*(?:大约|大概|就)?(?:左右|吧|[之以]?后)?\W*", rest):
        return True
    if _TIMER.match(text, mention.end) or text.endswith("timer for ", 0, mention.start):
        return True
    return verb is not None and text[mention.end : verb.start() + 1].strip(" ,再就") == verb[0][0]


def is_past(phrase: Phrase) -> bool:
    offsets = [phrase.get(slot, 0) for slot in OFFSETS]
    return any(n < 0 for n in (*offsets, *phrase.get("ahead", Length())))  # type: ignore[operator]


def _choose(text: str, found: list[Mention], verb: re.Match[str] | None) -> Mention:
    corrected = [m for m in found if _CORRECTION.search(text[max(m.start - 9, 0) : m.start])]
    if corrected and not _is_in_deed(text, corrected[-1]):  # 3点提醒我把会改到5点
        return corrected[-1]

    def rank(mention: Mention) -> tuple[int, ...]:
        phrase = mention.phrase
        empty = not has(phrase, _SCHEDULE | _PRECISE | {"period", "doubt"})
        if verb is None:
            return (empty, is_past(phrase), not has(phrase, _PRECISE | {"doubt"}), mention.start)
        if mention.end <= verb.start():
            gap = text[mention.end : verb.start()]
            near = not CLAUSE_END.search(gap.lstrip(", "))
            return (empty and "loose" not in phrase, 0 if near else 2, -mention.start)
        gap = text[verb.end() : mention.start]
        return (empty, 3 if CLAUSE_END.search(gap) else 1, mention.start)

    # 待会3点 and 下班后六点 are one mention; a lone 待会 yields to a real time anywhere.
    firm = [m for m in found if set(m.phrase) != {"loose"}]
    precise = any(has(m.phrase, _PRECISE) for m in firm)
    return min(firm if precise else found, key=rank)


def _ends_clause(text: str, mention: Mention) -> bool:
    return mention.end == len(text) or bool(CLAUSE_END.match(text, mention.end))


def _with_following(text: str, found: list[Mention]) -> tuple[list[Mention], list[Mention]]:
    """The chosen mention with the later ones that complete it, and the times listed after it."""
    used, also = [found[0]], list[Mention]()
    phrase = found[0].phrase
    for previous, mention in pairwise(found):
        later = mention.phrase
        listed = previous is (also or used)[-1]
        if listed and _gap(text, previous, mention, _OR):
            raise Unclear(Reason.SEVERAL)
        is_next_hour = repeats(phrase) and "clock" in previous.words[-1].phrase and "clock" in later
        joints = (AND, _LISTED) if is_next_hour else (AND,)  # 每天早上8点，晚上8点
        if listed and _gap(text, previous, mention, *joints):
            if not HOUR_SLOTS.issuperset(later):
                raise Unclear(Reason.TWO_SCHEDULES)
            also.append(mention)
        elif _is_afterthought(text, phrase, mention) or (
            _completes(phrase, later) and not _describes_something(text, mention)
        ):
            used.append(mention)
            phrase = later | phrase
    return used, also


def _is_afterthought(text: str, phrase: Phrase, mention: Mention) -> bool:
    """The days in a clause of their own: 八点提醒我吃药，明天; 每天8点，只在工作日."""
    is_alone = _ALONE.search(text, 0, mention.start) and _ends_clause(text, mention)
    names_days = mention.phrase.keys() <= DAY_SLOTS - {"ahead"} and not is_past(mention.phrase)
    return bool(is_alone) and names_days and not has(phrase, DAY_SLOTS)


def _is_in_deed(text: str, mention: Mention) -> bool:
    return bool(ASKING.search(CLAUSE_END.split(text[: mention.start])[-1]))


def _describes_something(text: str, mention: Mention) -> bool:
    """Words of the deed: 明天提醒我买3点的票, 3点提醒我提前十分钟出门."""
    if set(mention.phrase) == {"shift"}:
        is_notice = min(mention.phrase["shift"]) < 0 and _ends_clause(text, mention)
        return _is_in_deed(text, mention) and not is_notice
    return text.startswith("的", mention.end) and not _TIMER.match(text, mention.end)


def _completes(phrase: Phrase, later: Phrase) -> bool:
    if set(later) == {"shift"}:
        return "shift" not in phrase
    if set(later) in ({"every"}, {"lasting_days"}):
        return not has(phrase, frozenset(later) | OFFSETS | {"ahead"}) or "lasting_days" in later
    if "clock" in phrase or is_delay(phrase):
        return False
    if not HOUR_SLOTS.issuperset(later):
        # 下周提醒我周三交表
        day_open = {"week_offset", "month_offset", "every"}.issuperset(phrase)
        return (
            day_open
            and (HOUR_SLOTS | {"weekdays", "monthdays"}).issuperset(later)
            and phrase.get("every") != (1, "day")
        )
    if "period" not in phrase:
        return True
    if "clock" not in later or later.get("period", phrase["period"]) != phrase["period"]:
        return False
    # 晚上提醒我8点吃药 is at 20:00, but 早上提醒我3点开会 is not at 03:00.
    usual = PERIODS[phrase["period"]].default or 3
    return min((later["clock"].hour - usual) % 12, (usual - later["clock"].hour) % 12) <= 3


def _context(earlier: list[Mention], phrase: Phrase) -> Phrase:
    """What earlier words lend: in 明天下午3点开会，2点半提醒我, the day and the afternoon."""
    lenders = [
        m.phrase for m in earlier if not is_past(m.phrase) and has(m.phrase, _SCHEDULE | _PRECISE)
    ]
    if not lenders or has(phrase, _SCHEDULE | {"instant"}):
        return {}
    lender = lenders[-1]
    days = next((only(p, _SCHEDULE) for p in reversed(lenders) if has(p, _SCHEDULE)), Phrase())
    if not has(phrase, HOUR_SLOTS):
        return days | lender
    if is_delay(days):
        return {}
    if (
        "period" in lender
        and "clock" in phrase
        and _completes(only(lender, {"period"}), only(phrase, HOUR_SLOTS))
    ):
        return days | {"period": lender["period"]}
    return days


def _may_mean_tonight(phrase: Phrase, context: Phrase) -> bool:
    """明天出差，晚上提醒我收拾行李 fits either evening."""
    if phrase.get("period") != "evening" or "shift" in phrase or context.get("day_offset") == 0:
        return False
    return has(context, DAY_SLOTS) and not has(context, {"period", "every"})
