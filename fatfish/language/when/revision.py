"""A new time for something that has one: what the words leave unsaid stays as it was."""

from datetime import datetime, tzinfo

from fatfish.language.when import exclusions
from fatfish.language.when.hours import readings
from fatfish.language.when.phrase import (
    DAY,
    DAY_SLOTS,
    HOUR_SLOTS,
    OFFSETS,
    Phrase,
    Reason,
    Unclear,
    has,
    is_delay,
    merged,
)
from fatfish.language.when.repeat import Repeat, at_time, seconds_of
from fatfish.language.when.resolve import moved
from fatfish.language.when.scan import MAX_CHARS, Span, blanked, fold, mentions, phrases, words_of
from fatfish.language.when.sentence import Moment, is_soon, next_turn, parse

_NAMES_DAYS = DAY_SLOTS | {"every"}
_DAY_OF = {"week": ("weekdays", "每"), "month": ("monthdays", "每月")}


def revise(text: str, old: Moment, now: datetime, zone: tzinfo, deed: str = "") -> Moment:
    """八点 keeps the day or the repeat, 周五 keeps the hour, and 周末不用 keeps both.

    A single moment (明天九点, 推迟半小时) moves only the next turn of a repeat.
    """
    now, folded = now.astimezone(zone), fold(text[:MAX_CHARS])
    left_out = exclusions.find(folded, mentions(folded))
    found = mentions(blanked(folded, [(one.start, one.end) for one in left_out]))
    said = merged(one.phrase for one in found)
    slots = said.keys() - {"weak"}
    repeat = old.repeat

    if slots == {"shift"}:
        if (at := moved(old.at, said["shift"], zone)) <= now:
            raise Unclear(Reason.PAST)
        return Moment(at.astimezone(zone), repeat and repeat.after(old.at, zone))
    if repeat and (slots <= HOUR_SLOTS if repeat.times else not slots) and (found or left_out):
        if len(found) == 1:
            repeat = repeat.at_times(_one_changed(repeat.times, said), now, zone)
        elif found and (listed := parse(f"每天{folded}", now, zone, deed).repeat):
            repeat = repeat.at_times(listed.times, now, zone)
        return next_turn(repeat, now, left_out)
    usual = seconds_of(old.at, zone)
    if len(found) == 1 and slots <= HOUR_SLOTS and old.at > now:
        at = at_time(old.at.astimezone(zone).date(), _nearest(said, usual), zone)
        if at > now:
            return Moment(at.astimezone(zone), repeat)

    if repeat and repeat.step == 1 and repeat.unit in _DAY_OF:  # 周三 for 每周一 is 每周三
        slot, each = _DAY_OF[repeat.unit]
        text = f"{each}{text}" if slots - HOUR_SLOTS == {slot} else text
    new = parse(text, now, zone, deed)
    keeps_hour = not (is_delay(said) or has(said, HOUR_SLOTS | {"instant"}))
    if new.repeat:
        if keeps_hour and new.repeat.times:
            times = (repeat and repeat.times) or (usual,)
            return next_turn(new.repeat.at_times(times, now, zone), now)
        return new
    at = at_time(new.at.date(), usual, zone) if keeps_hour else new.at
    at = at.astimezone(zone) if at > now else new.at
    if repeat and not is_delay(said):
        repeat = _in_place_of(old.at, at, repeat, zone)
    return Moment(at, repeat)


def completed(message: str, span: Span, answer: str, now: datetime, zone: tzinfo) -> Moment:
    """The time of a request that got a question: 明天6点 and 早上, or 下周 and 周三.

    The request is at `span`. An earlier one in the message may lend it a day.
    """
    earlier, request = message[: span[0]], message[slice(*span)]
    found = mentions(fold(request))
    said = words_of(found)
    given = merged(phrases(answer))
    is_whole = "ahead" in given or ("clock" in given and has(given, OFFSETS))
    unsure = {"doubt", "loose", "weak", *given}
    kept = "".join(request[one.start : one.end] for one in said if not has(one.phrase, unsure))
    if not (is_soon(found) or has(merged(one.phrase for one in found) | given, _NAMES_DAYS)):
        kept = _last_day_in(earlier) + kept
    try:
        return parse(f"{'' if is_whole else kept}{answer.strip()}", now, zone, request)
    except Unclear as unclear:
        if unclear.reason is not Reason.PAST:  # or the rest of the request would be lost
            raise
    return parse(answer, now, zone, request)


def _last_day_in(text: str) -> str:
    for mention in reversed(mentions(fold(text))):
        if words := [one for one in mention.words if has(one.phrase, _NAMES_DAYS)]:
            return "" if is_delay(mention.phrase) else "".join(text[slice(*w.span)] for w in words)
    return ""


def _in_place_of(turn: datetime, at: datetime, repeat: Repeat, zone: tzinfo) -> Repeat | None:
    """What is left of the repeat once its next turn has moved to `at`. No other may be lost."""
    day = turn.astimezone(zone).date()
    if at.date() < day or not repeat.times:
        return repeat
    rest = repeat.after(turn, zone)
    if rest and day < at.date() >= rest.start.astimezone(zone).date():
        raise Unclear(Reason.NOT_NEXT)
    return rest


def _nearest(said: Phrase, usual: int) -> int:
    """八点 for what rang at 07:30 is in the morning."""
    return min(readings(said), key=lambda one: abs(one - usual))


def _one_changed(times: tuple[int, ...], said: Phrase) -> tuple[int, ...]:
    """Of several times a day, the one nearest to the new hour gives way."""
    old = min(times, key=lambda one: abs(_nearest(said, one) - one))
    return tuple(sorted({*times} - {old} | {_nearest(said, old % DAY)}))
