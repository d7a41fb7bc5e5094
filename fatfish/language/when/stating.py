"""Questions about what a text says of time, such as whether it tells one that is known."""

from contextlib import suppress
from datetime import datetime, timedelta, tzinfo

from fatfish.language.when.days import Days, window
from fatfish.language.when.hours import readings
from fatfish.language.when.phrase import DAY, DAY_SLOTS, Phrase, Unclear, has, is_delay, repeats
from fatfish.language.when.repeat import seconds_of
from fatfish.language.when.resolve import moved
from fatfish.language.when.scan import MAX_CHARS, blanked, fold, phrases
from fatfish.language.when.sentence import Moment, time_spans

# She says 半小时后 a little after it was asked for.
NEAR_ENOUGH = timedelta(minutes=2)


def states(text: str, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    """It gives the hour, no other day, and a repeat if and only if there is one."""
    said = phrases(text)
    repeat, now = moment.repeat, now.astimezone(zone)
    if repeat:
        if not any(map(repeats, said)):
            return False
        if repeat.unit == "second":
            return any(phrase.get("every") == (repeat.step, "second") for phrase in said)
    days = [phrase for phrase in said if has(phrase, DAY_SLOTS - {"ahead"})]
    for phrase in said:
        with suppress(Unclear):
            if _gives_hour(phrase, moment, now, zone) and (repeat or not repeats(phrase)):
                named = [phrase] if has(phrase, DAY_SLOTS) else days
                if not named or any(_gives_day(one, phrase, moment, now, zone) for one in named):
                    return True
    return False


def gives_an_hour(text: str) -> bool:
    return any("clock" in one or is_delay(one) for one in phrases(text))


def names_a_time(text: str) -> bool:
    return any("weak" not in one for one in phrases(text))


def names_no_hour(text: str) -> bool:
    """周五 and 3月12日, but neither 周五下午 nor a length such as 三天后."""
    return all(one.keys() <= DAY_SLOTS - {"ahead"} for one in phrases(text))


def with_times_hidden(text: str) -> str:
    """Folded, with ◷ for each character that speaks of time."""
    folded = fold(text[:MAX_CHARS])
    return blanked(folded, time_spans(folded), "◷")


def _gives_hour(phrase: Phrase, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    if "clock" not in phrase:
        ahead = phrase.get("ahead")
        return ahead is not None and abs(moved(now, ahead, zone) - moment.at) <= NEAR_ENOUGH
    times = {seconds_of(moment.at, zone), *(moment.repeat.times if moment.repeat else ())}
    return any((one - reading) % DAY < 60 for one in times for reading in readings(phrase))


def _gives_day(day: Phrase, hour: Phrase, moment: Moment, now: datetime, zone: tzinfo) -> bool:
    if "clock" not in hour or repeats(day) or is_delay(day):
        return True
    # 今晚一点 belongs to the day before its date.
    past_midnight = readings(hour)[0] >= DAY
    date = moment.at.astimezone(zone).date() - timedelta(past_midnight)
    first, last = window(day, now) or (date, date)
    return first <= date <= last and date in Days.of(day)
