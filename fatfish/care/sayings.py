"""The few things that a rule may read: a message or a memory that says one of them and no more.

These lists only allow. Whatever they do not cover whole is left to the model, in `reading`.
"""

import re
from collections.abc import Iterable
from datetime import datetime, time, timedelta

from fatfish.care.routine import BELIEVED, Event, believable
from fatfish.core.text import plain
from fatfish.language import when

SHORT = 30  # characters
MEAL = "meal"  # eaten, without saying which meal
DAY_OFF = "dayOff"

_LEAD = "(?:我|终于|刚刚?|已经?|先|去|在){0,3}"
_TAIL = "[了啦咯喽啊呀哦呢去]{0,3}"
_GREETING = "早安|早上好|早|晚安|(?:good ?)?morning|good ?night"
_SAID = {
    Event.WAKE: "起床|(?:起来?|睡?醒)(?=[了啦咯])|刚(?:起|睡?醒)|早安|早上好|早|(?:good ?)?morning",
    Event.WORK: "上班(?=[了啦去])|到(?:公司|单位|工位|办公室)|打完?卡",
    Event.LUNCH: "[吃干][午中]?饭",
    Event.OFF_WORK: "下班|收工",
    Event.DINNER: "[吃干]晚?饭",
    Event.BED: "睡觉|睡(?=[了啦咯])|晚安|good ?night",
    MEAL: "吃[过完]饭?",
}
_NOD = "嗯+|哦+|好的?|行|知道|收到|哈哈+|ok"
_PLAIN = re.compile(f"{_LEAD}(?:{'|'.join([*_SAID.values(), _NOD])}){_TAIL}")
_HABITS = {
    Event.WAKE: "起床?",
    Event.WORK: "上班",
    Event.LUNCH: "吃午饭",
    Event.OFF_WORK: "下班",
    Event.DINNER: "吃晚饭",
    Event.BED: "睡觉?",
}
_USUALLY = "(?:我|主人|对方)?(?:每天|每晚|平时|通常|一般|习惯|工作日){1,2}"
_CLOCK = "(?:[早晚]上|[上中下]午|凌晨)?[0-9一二两三四五六七八九十]{1,3}[点:](?:半|[0-9]{1,2}分?)?"


def _clauses(text: str, her_names: Iterable[str] = ()) -> list[str]:
    """Nothing for a long message. A question mark or a quote stays in, so that no rule fits."""
    if len(text) > SHORT:
        return []
    text = plain(text).lower()
    for name in sorted(filter(None, her_names), key=len, reverse=True):
        text = text.replace(name.lower(), ",")
    parts = re.split("[,.!~。…\n\ufe0f\u2600-\u27bf\U0001f300-\U0001faff]|(?<![a-z]) ", text)
    return [re.sub(r"^(.{2,}?)\1+$", r"\1", part) for part in parts if part]  # 睡了睡了


def _says(words: str, clause: str) -> bool:
    return bool(re.fullmatch(f"{_LEAD}(?:{words}){_TAIL}", clause))


def topics(text: str, at: time, her_names: Iterable[str] = ()) -> list[str] | None:
    """What a message such as 下班了 tells, at an hour when that can be believed.

    A bare nod tells nothing. None means that the message says more than these rules can read.
    """
    found: list[str] = []
    for clause in (clauses := _clauses(text, her_names)):
        if not _PLAIN.fullmatch(clause):
            return None
        fits = [
            topic
            for topic, words in _SAID.items()
            if _says(words, clause) and (topic == MEAL or believable(Event(topic), at))
        ]
        if not (fits or _says(_NOD, clause)):
            return None
        found += fits
    return found if clauses else None


def is_greeting(text: str) -> bool:
    return bool(re.search(_GREETING, text.lower()))


def habits(memory: str, now: datetime) -> dict[Event, time]:
    """The routine times that a memory states, as in 每天7点起床."""
    found = {}
    for clause in _clauses(memory):
        for event, words in _HABITS.items():
            if stated := re.fullmatch(f"{_USUALLY} ?({_CLOCK})(?:左右)?[才就]?{words}", clause):
                # 七点 is the first seven o'clock at which the event can be believed.
                opens = datetime.combine(now.date(), BELIEVED[event][0], now.tzinfo)
                at = named(stated[1], opens - timedelta(minutes=1))
                if at and believable(event, at.time()):
                    found[event] = at.time()
    return found


def named(phrase: str, now: datetime) -> datetime | None:
    """The moment that a phrase names, in the zone of `now`."""
    assert now.tzinfo
    try:
        return when.parse(phrase, now, now.tzinfo).at.astimezone(now.tzinfo)
    except when.Unclear:
        return None
