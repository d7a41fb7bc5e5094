"""Simple English. Lengths in digits (in 10 minutes, 1h30m) share the rules in `chinese`."""

import re

from fatfish.language.when.chinese import clock, every
from fatfish.language.when.numbers import LENGTH, length
from fatfish.language.when.phrase import HOUR, MINUTE, Clock, Length, Phrase, Reason, Rule, Unclear

_ONES = "one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: n for n, word in enumerate(_ONES.split(), 1)} | {
    "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60,
    "ninety": 90, "an": 1, "a": 1,
}  # fmt: skip
_WORD = "|".join(_NUMBERS)
_HOUR = rf"\d\d?|{_ONES.replace(' ', '|')}"
_UNIT = "second|minute|min|hour|day|week|month|year"
_WORD_LENGTH = rf"((?:{_WORD})(?:[ -](?:{_WORD}))?)( and a half)? ({_UNIT})s?( and a half)?"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?\b"
_MONTH = (
    r"(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_ORDINAL = r"(\d\d?)(?:st|nd|rd|th)?\b"
_STEPS = {"next": 1, "this": 0, "last": -1}


def _digits(word: str) -> str:
    return str(_NUMBERS.get(word, word))


def _ahead(words: str, half: str | None, unit: str, half_after: str | None) -> Phrase:
    count = sum(_NUMBERS[word] for word in re.split("[ -]", words))
    return {"ahead": length(f"{count}{'.5' if half or half_after else ''}{unit}")}


def _weekdays(text: str) -> Phrase:
    names = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
    return {"weekdays": tuple(n for n, name in enumerate(names) if name in text)}


def _date(month: str, day: str, year: str | None) -> Phrase:
    number = "janfebmaraprmayjunjulaugsepoctnovdec".index(month[:3]) // 3 + 1
    phrase: Phrase = {"month": number, "monthdays": (int(day),)}
    return phrase | {"year": int(year)} if year else phrase


def _am_pm(hour: str, minute: str | None, second: str | None, half: str) -> Phrase:
    said = clock(_digits(hour), minute, second)["clock"]
    if said.hour > 12 and half == "a":
        raise Unclear(Reason.IMPOSSIBLE)
    return {"clock": Clock(said.hour % 12 + (12 if half == "p" else 0), said.seconds, exact=True)}


def _part_hour(part: str, side: str, hour: str) -> Phrase:
    minutes = (30 if part == "half" else 15) * (1 if side == "past" else -1)
    return {"clock": Clock(int(_digits(hour)), minutes * MINUTE)}


# Each rule begins a word; Chinese characters do not count as part of one.
_RULES: list[Rule] = [
    (rf"(?:at )?({_HOUR})(?:[:.](\d\d)(?::(\d\d))?)? ?([ap])\.?m(?![a-z])\.?", _am_pm),
    (rf"(?:at )?(?:a )?(half|quarter) (past|to) ({_HOUR})\b", _part_hour),
    (rf"(?:at )?({_HOUR}) o'?clock", lambda hour: clock(_digits(hour))),
    (
        rf"at ({_HOUR}) (ten|fifteen|twenty|thirty|forty|fifty)(?:[ -](five))?\b(?! [ap]\.?m)",
        lambda hour, tens, five: clock(_digits(hour), str(_NUMBERS[tens] + 5 * bool(five))),
    ),
    (rf"at ({_HOUR})\b(?![:./-]\d)", lambda hour: clock(_digits(hour))),
    (r"in half an hour|half an hour (?:later|from now)", {"ahead": Length(seconds=HOUR // 2)}),
    (r"in a quarter of an hour", {"ahead": Length(seconds=HOUR // 4)}),
    (rf"in ({LENGTH}) and ({LENGTH})", lambda big, small: {"ahead": length(f"{big} {small}")}),
    (rf"(?:in|after) {_WORD_LENGTH}\b", _ahead),
    (rf"{_WORD_LENGTH} (?:later|from now)", _ahead),
    (r"(?:in a (?:while|bit|few \w+)|later|soon|sometime)\b", {"loose": "soon"}),
    (r"every ?day\b|daily\b|every(?= (?:morning|afternoon|evening|night))", {"every": (1, "day")}),
    (rf"every(?= {_WEEKDAY}| weekend)|weekly\b", {"every": (1, "week")}),
    (r"monthly\b", {"every": (1, "month")}),
    (r"(?:every (?:week|work) ?day|weekdays|workdays)\b", {"working": True}),
    (
        rf"every (other )?({_UNIT})\b",
        lambda other, unit: every(length(f"{2 if other else 1}{unit}")),
    ),
    (rf"every ({LENGTH})", lambda text: every(length(text))),
    (r"(?:the )?day after tomorrow", {"day_offset": 2}),
    (r"(?:the )?day before yesterday", {"day_offset": -2}),
    (r"(?:tomorrow|tmrw?)(?![a-z])", {"day_offset": 1}),
    (r"yesterday\b|last(?= night)", {"day_offset": -1}),
    (r"today\b|this(?= (?:morning|afternoon|evening))", {"day_offset": 0}),
    (r"tonight(?![a-z])", {"day_offset": 0, "period": "evening"}),
    (
        rf"(next|this|last)(?: week\b|(?= {_WEEKDAY}| weekend))",
        lambda word: {"week_offset": _STEPS[word]},
    ),
    (r"(next|this|last) month\b", lambda word: {"month_offset": _STEPS[word]}),
    (r"(next|this|last) year\b", lambda word: {"year_offset": _STEPS[word]}),
    (
        r"(?:end|last day) of (?:(?:the )?month\b|(?=(?:this|next|every) month))",
        {"monthdays": (-1,)},
    ),
    (
        rf"((?:mon|tues|wednes|thurs|fri|satur|sun)days?\b(?:(?:,| and|, and) {_WEEKDAY}){{0,6}})",
        _weekdays,
    ),
    (rf"({_WEEKDAY})", lambda name: _weekdays(name) | {"weak": True}),
    (r"weekends?\b", {"weekdays": (5, 6)}),
    (rf"{_MONTH} {_ORDINAL}(?!:)(?:,? (20\d\d))?", _date),
    (
        rf"{_ORDINAL} (?:of )?{_MONTH}(?:,? (20\d\d))?",
        lambda day, month, year: _date(month, day, year),
    ),
    (r"(?:the |(?<=month ))(\d\d?)(?:st|nd|rd|th)\b", lambda day: {"monthdays": (int(day),)}),
    (r"morning\b", {"period": "early"}),
    (r"(?:noon|midday)\b", {"period": "noon"}),
    (r"afternoon\b", {"period": "afternoon"}),
    (r"(?:evening|night)\b", {"period": "evening"}),
    (r"midnight\b", {"clock": Clock(24, exact=True)}),
]

RULES: list[Rule] = [(rf"(?<![a-z\d:])(?:{pattern})", meaning) for pattern, meaning in _RULES]
