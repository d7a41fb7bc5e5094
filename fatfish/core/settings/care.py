"""Settings for her mood, her day and her care."""

import re
from datetime import time
from typing import Annotated, Any, Literal

from pydantic import (
    BeforeValidator,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
    field_validator,
)

from fatfish.core.clock import WEEKDAYS
from fatfish.core.errors import BadValue
from fatfish.core.settings.fields import Section, TimeOfDay, setting, split_words, time_of_day
from fatfish.core.text import plain

DASH = r"[-–—~至到]+"
_DAY_NAMES = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
# The hour that settles whether a typed 7点 is in the morning or in the evening.
_USUAL_HOURS = {"wake": 9, "work": 10, "lunch": 12, "off_work": 19, "dinner": 19, "bed": 1}
_USUAL_HOURS |= {"sleep_start": 1, "sleep_end": 9}


def _two_ends(value: Any) -> Any:
    if isinstance(value, dict) and value.keys() == {"start", "end"}:
        return value["start"], value["end"]
    ends = re.split(DASH, plain(value)) if isinstance(value, str) else value
    if ends in (None, [], [""]):
        return None
    if not isinstance(ends, list | tuple) or len(ends) != 2:
        raise BadValue(
            "expected two times, such as 23:30-07:30", zh="要填两个时刻，比如 23:30-07:30"
        )
    return time_of_day(ends[0], near=23), time_of_day(ends[1], near=7)


def _weekday(word: str) -> int:
    word = re.sub("^(周|星期|礼拜)", "", word.lower()).replace("天", "日")[:3]
    for number, names in enumerate(zip(WEEKDAYS, _DAY_NAMES, strict=True), 1):
        if word in (str(number), *names):
            return number
    raise BadValue(
        "expected days of the week from 1 (Monday) to 7, such as 1-5 or 1,3,6",
        zh="填 1（周一）到 7，比如 1-5 或 1,3,6",
    )


def weekdays(value: Any) -> list[int]:
    days: set[int] = set()
    for item in split_words(value):
        ends = [_weekday(word) for word in re.split(DASH, item, maxsplit=1)]
        days.update((ends[0] + step - 1) % 7 + 1 for step in range((ends[-1] - ends[0]) % 7 + 1))
    return sorted(days)


class _WithTimes(Section):
    @field_validator(*_USUAL_HOURS, mode="before", check_fields=False)
    @classmethod
    def _as_meant(cls, value: Any, info: ValidationInfo) -> time | None:
        near = _USUAL_HOURS[info.field_name or ""]
        return None if value in ("", None) else time_of_day(value, near)


Hours = Annotated[
    tuple[TimeOfDay, TimeOfDay] | None,
    BeforeValidator(_two_ends),
    PlainSerializer(lambda ends: "-".join(f"{at:%H:%M}" for at in ends or ()), when_used="json"),
    WithJsonSchema({"type": "string"}),
]
Weekdays = Annotated[list[int], BeforeValidator(weekdays)]
TimeOrUnset = TimeOfDay | None


class Mood(Section):
    enabled: bool = setting(True, "有自己的心情", "Have moods", common=True)
    baseline: float = setting(70, "平常的心情", "Her usual mood", common=True, ge=0, le=100)
    decay_half_hours: float = setting(
        12, "几小时平复一半", "Hours to get halfway back to it", gt=0, le=720
    )
    sig_mood: float = setting(
        1,
        "心情离平常多远才流露",
        "Distance from her usual mood that shows in a reply",
        ge=0,
        le=100,
    )
    sig_dim: float = setting(
        2, "某种感受多强才流露", "Rise of one feeling that shows in a reply", ge=0, le=100
    )
    inject_confidence: float = setting(
        0.55, "模型多有把握才算数", "Confidence that a verdict needs to move her", ge=0, le=1
    )
    inject_per_day: int = setting(
        1000, "一天最多流露几次", "Times a day it may show", ge=0, le=1000
    )


class Schedule(_WithTimes):
    enabled: bool = setting(True, "主动找你说话", "Speak first", common=True)
    sleep_start: TimeOfDay = setting(
        time(1, 30),
        "她几点睡：睡着时也会迷迷糊糊地回你；和起床时间相同就是不睡",
        "She sleeps at: asleep, she still answers; the same time as waking means never",
        common=True,
    )
    sleep_end: TimeOfDay = setting(time(9), "她几点起", "She wakes at", common=True)
    energy_bias: float = setting(0, "精力加减", "Added to her energy", ge=-40, le=40)
    wake_greeting: bool = setting(True, "醒来时打招呼", "Greet you on waking")
    proactive_frequency: Literal["quiet", "normal", "chatty"] = setting(
        "normal",
        "没事也想找你聊：一天最多 1、2 或 4 次",
        "Passing thoughts: at most 1, 2 or 4 a day",
        common=True,
    )
    poke_chance: float = setting(
        0.35,
        "想起你的几率：0 表示完全不主动找你",
        "Chance of a passing thought: 0 stops all speaking first",
        ge=0,
        le=1,
    )
    max_pokes_per_day: int = setting(
        6, "一天最多主动找你几次", "Most times a day she speaks first", common=True, ge=0, le=10
    )
    poke_min_gap_minutes: int = setting(
        45, "两次主动之间至少隔几分钟", "Minutes between two of them", ge=0, le=1440
    )
    poke_min_idle_minutes: int = setting(
        20, "聊完至少过几分钟才主动", "Minutes after a chat before she speaks first", ge=0, le=1440
    )
    proactive_channel: Literal["auto", "qq"] = setting(
        "auto",
        "在哪里找你：auto 依次选 QQ、DSH、控制台",
        "Where she speaks first: auto tries QQ, then DSH, then the console",
    )


class Routine(_WithTimes):
    wake: TimeOrUnset = setting(None, "起床", "Wake up", common=True)
    work: TimeOrUnset = setting(None, "上班", "Start work", common=True)
    lunch: TimeOrUnset = setting(None, "午饭", "Lunch", common=True)
    off_work: TimeOrUnset = setting(None, "下班", "Leave work", common=True)
    dinner: TimeOrUnset = setting(None, "晚饭", "Dinner", common=True)
    bed: TimeOrUnset = setting(None, "睡觉", "Bed", common=True)


class RestRoutine(_WithTimes):
    wake: TimeOrUnset = setting(None, "休息日起床", "Wake up on a rest day")
    lunch: TimeOrUnset = setting(None, "休息日午饭", "Lunch on a rest day")
    dinner: TimeOrUnset = setting(None, "休息日晚饭", "Dinner on a rest day")
    bed: TimeOrUnset = setting(None, "休息日睡觉", "Bed on a rest day")


class Occasions(Section):
    morning: bool = setting(True, "早安", "Good morning", common=True)
    before_work: bool = setting(True, "上班前", "Before work", common=True)
    lunch: bool = setting(True, "午饭", "Lunch", common=True)
    off_work: bool = setting(True, "下班", "Off work", common=True)
    dinner: bool = setting(True, "晚饭", "Dinner", common=True)
    bedtime: bool = setting(True, "睡前", "Bedtime", common=True)
    long_silence: bool = setting(True, "一整天没你的消息", "A long silence", common=True)
    comfort: bool = setting(True, "你难受之后", "Comfort after a bad moment", common=True)
    dates: bool = setting(True, "生日和纪念日", "Birthdays and dates", common=True)
    before_event: bool = setting(True, "你有事之前", "Before an event in your life", common=True)
    after_event: bool = setting(True, "事后问问结果", "Asking how it went", common=True)


class Care(Section):
    silence: Hours = setting(
        (time(23, 30), time(7, 30)),
        "夜里不打扰：比如 23:30-07:30，只有睡前那一句和担心你时的问候例外；留空表示不设",
        "Night silence: such as 23:30-07:30; only bedtime and a check-in cross it; empty is none",
        common=True,
    )
    occasions: Occasions = setting(Occasions, "什么时候关心你", "Occasions")
    routine: Routine = setting(
        Routine, "你的作息：留空的她会自己学", "Your routine: she learns what you leave empty"
    )
    rest_routine: RestRoutine = setting(
        RestRoutine, "休息日的作息：和平时不一样才填", "Your rest days: only where they differ"
    )
    learn_schedule: bool = setting(True, "从你的话里学作息", "Learn your routine from what you say")
    workdays: Weekdays = setting(
        list,
        "每周哪几天上班：比如 1-5；留空就按法定节假日和调休",
        "Work days: such as 1-5; empty follows China's official calendar",
    )
    in_chat: bool = setting(True, "聊天时顺口关心", "Care inside a reply", common=True)
    in_chat_per_hour: int = setting(2, "一小时最多顺口关心几次", "Hints an hour", ge=0, le=60)
    in_chat_gap_minutes: int = setting(
        25, "两次之间隔几分钟", "Minutes between hints", ge=0, le=1440
    )
    in_chat_repeat_hours: float = setting(
        6, "同一件事几小时内不再提", "Hours before the same hint again", ge=0, le=48
    )
    in_chat_late_from: TimeOfDay = setting(time(23, 30), "几点以后算熬夜", "Chatting is late from")
    in_chat_long_turns: int = setting(
        9, "一天聊到第几轮算聊了很久", "Turn of the day from which a chat is long", ge=1, le=1000
    )
    in_chat_night_strong_only: bool = setting(
        True, "夜里只关心要紧的", "Only strong hints during night silence"
    )
    adapt: bool = setting(
        True,
        "看你的反应调整分寸：你明说的要求不管开不开都照办",
        "Adapt to your reactions: a plain request is obeyed either way",
    )
    learn_style: bool = setting(True, "记住你要的说话方式", "Remember how you ask her to talk")
    deep_read: Literal["off", "ambiguous", "always"] = setting(
        "ambiguous",
        "请模型读你的反应：off 是不读，另外两个值没有区别",
        "Have the model read your reactions: off stops it; the other two values are alike",
    )
    dry_run: bool = setting(False, "只记录，不发送", "Record without sending")
