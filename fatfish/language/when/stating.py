"""Whether a text tells a time that is already known, in whatever words."""

from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

from fatfish.language.when.days import Days
from fatfish.language.when.hours import times_of_day
from fatfish.language.when.phrase import DAY, DAY_SLOTS, Phrase, Unclear, has, only
from fatfish.language.when.repeat import seconds_of
from fatfish.language.when.resolve import moved
from fatfish.language.when.scan import blanked, fold, mentions
from fatfish.language.when.sentence import MAX_CHARS, Moment, time_spans
from fatfish.language.when.window import window

# She says 半小时后 a little after it was asked for.
NEAR_ENOUGH = timedelta(minutes=2)


def states(text: str, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    """It gives the hour, no other day, and a repeat if and only if there is one."""
    said = [mention.phrase for mention in mentions(fold(text[:MAX_CHARS]))]
    repeat, now = moment.repeat, now.astimezone(zone)
    if repeat:
        if not any(_repeats(phrase) or "lasting_days" in phrase for phrase in said):
            return False
        if repeat.unit == "second":
            return any(phrase.get("every") == (repeat.step, "second") for phrase in said)
    days = [phrase for phrase in said if has(phrase, DAY_SLOTS - {"ahead"})]
    for phrase in said:
        with suppress(Unclear):
            if _gives_hour(phrase, moment, now, zone) and (repeat or not _repeats(phrase)):
                named = [phrase] if has(phrase, DAY_SLOTS) else days
                if not named or any(_gives_day(one, phrase, moment, now, zone) for one in named):
                    return True
    return False


def gives_an_hour(text: str) -> bool:
    said = (mention.phrase for mention in mentions(fold(text[:MAX_CHARS])))
    return any("clock" in one or ("ahead" in one and one["ahead"].seconds) for one in said)


def with_times_hidden(text: str) -> str:
    """Folded, with ◷ for each character that speaks of time."""
    folded = fold(text[:MAX_CHARS])
    return blanked(folded, time_spans(folded), "◷")


def _repeats(phrase: Phrase) -> bool:
    return has(phrase, frozenset({"every", "working"})) or len(phrase.get("weekdays", ())) > 1


def _gives_hour(phrase: Phrase, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    if "clock" not in phrase:
        ahead = phrase.get("ahead")
        return ahead is not None and abs(moved(now, ahead, zone) - moment.at) <= NEAR_ENOUGH
    times = {seconds_of(moment.at, zone), *(moment.repeat.times if moment.repeat else ())}
    readings = times_of_day(phrase, "", day_named=False)
    return any((one - reading) % DAY < 60 for one in times for reading in readings)


def _gives_day(day: Phrase, hour: Phrase, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    if "clock" not in hour or _repeats(day) or ("ahead" in day and day["ahead"].seconds):
        return True
    # 今晚一点 belongs to the day before its date.
    past_midnight = times_of_day(hour, "", day_named=False)[0] >= DAY
    date = moment.at.astimezone(zone).date() - timedelta(past_midnight)
    first, last = window(day, now) or (date, date)
    return first <= date <= last and date in Days.of(only(day, DAY_SLOTS))
