"""Times named in passing: 开会到四点, 安静两小时, 每天七点起床."""

import re
from datetime import UTC, datetime, time, timedelta

from fatfish.care.routine import BELIEVED, DAWN, Event, believable
from fatfish.care.speech import OTHERS, Speech
from fatfish.language import when

UNSTATED = timedelta(hours=1)
UNDER_WAY = timedelta(hours=4)  # 两点到四点, said at three, began an hour ago
LONGEST_BUSY = timedelta(hours=14)

_NUMBER = "[0-9零一二两三四五六七八九十]{1,3}"
CLOCK = (
    f"(?:[今明][天晚早])?(?:[早晚]上|[上中下]午|凌晨|傍晚)?"
    f"(?:{_NUMBER}点(?:半|{_NUMBER}分?)?|[0-9]{{1,2}}:[0-9]{{2}})"
)
_LENGTH = f"(?:{_NUMBER}个?半?|半个?)(?:小时|钟头|分钟|天)"
ENGAGED = (
    "开(?:个|一[上下]午的?)?会|会要?开到|有个?会(?!儿)|会议|上课|有课|考试|面试|开车"
    "|加班|(?<![帮急连])忙"
    "|健身|看电影|午睡|午休|手术"
)
_RIGHT_NOW = f"我?(?:正?在|先?去|要去)(?:{ENGAGED}).{{0,2}}|(?:{ENGAGED})(?:中|去|着?呢)了?"
_OVER = "(?:开完会|散会|会开完|下课|[考忙面]完|加完班|不忙|有空|下班)[了啦](?![叫喊提再就])"
_NOT_THEIRS = f"{OTHERS}|你|[昨前明后][天晚早]|周|星期|刚才|[不没别]|取消|完"
_HABITS = {
    Event.WAKE: "起|醒",
    Event.WORK: "上班|到公司",
    Event.LUNCH: "吃[午中]饭",
    Event.OFF_WORK: "下班",
    Event.DINNER: "吃晚饭",
    Event.BED: "睡|入睡|上床",
}
_NOT_A_HABIT = f"周末|休息日|以前|想|打算|计划|(?![他她]){OTHERS}"


def _named(phrase: str, now: datetime) -> datetime | None:
    try:
        return when.parse(phrase, now, now.tzinfo or UTC).at
    except when.Unclear:
        return None


def _end(clause: str, start: datetime) -> datetime | None:
    if until := re.search(f"[到至-]({CLOCK})|({CLOCK})(?:[之以]?前|才?结束|才)", clause):
        return _named(until[1] or until[2], start)
    if day := re.search("(?:下个?)?(?:周|星期)[一二三四五六日天](?=[之以]?前)", clause):
        return _named(day[0], start)
    if length := re.search(f"(?<!了)(?<![0-9十]){_LENGTH}", clause):
        return _named(f"{length[0]}后", start)
    for part, hour in (("上午", 12), ("下午", 18)):
        if (
            re.search(f"(?<!了)[一整]个?{part}|{part}(?:都|一直|先|别|不要)", clause)
            and start.hour < hour
        ):
            return start.replace(hour=hour, minute=0, second=0)
    return None


def end_of_day(now: datetime) -> datetime:
    """Dawn, so that "not today" also covers a bedtime after midnight."""
    day = now.date() + timedelta(days=now.time() >= DAWN)
    return datetime.combine(day, DAWN, now.tzinfo)


def quiet_until(clause: str, now: datetime) -> datetime:
    more_days = {
        "这个?(?:周|星期)": 6 - now.weekday(),
        "这[两三几]天": 2,
        "明[天晚]": 1,
        "今[天晚]": 0,
    }
    if end := _end(re.sub("这[两三]天", "", clause), now):
        return end
    for words, days in more_days.items():
        if re.search(words, clause):
            return end_of_day(now) + timedelta(days=days)
    return now + UNSTATED


def habits(text: str, now: datetime) -> dict[Event, time]:
    """The routine times that a memory states, as in 每天7点起床."""
    if not re.search("每天|每晚|平时|通常|一般|习惯|工作日", text) or re.search(_NOT_A_HABIT, text):
        return {}
    found = {}
    for event, words in _HABITS.items():
        if stated := re.search(f"({CLOCK})(?:左右|钟|多|前后)?[才就去]?(?:{words})", text):
            # 七点 is the first seven o'clock at which the event can be believed.
            opens = datetime.combine(now.date(), BELIEVED[event][0], now.tzinfo)
            at = _named(stated[1], opens - timedelta(minutes=1))
            if at and believable(event, at.time()):
                found[event] = at.time()
    return found


def busy(speech: Speech, now: datetime) -> tuple[datetime, datetime] | None:
    """When the owner says they are tied up. An empty span means that they are free again."""
    clauses = speech.statements
    for index, clause in enumerate(clauses):
        if re.search(f"^我?(?:终于|刚|总算)?{_OVER}", clause):
            return now, now
        if not re.search(ENGAGED, clause) or re.search(_NOT_THEIRS, clause):
            continue
        start = now
        if begins := re.search(f"(?<![到至0-9十午上晚-])({CLOCK})(?![之以]?前|才|结束|半)", clause):
            start = _named(begins[1], now - UNDER_WAY) or now
        end = _end(",".join(clauses[index : index + 2]), start)
        if end is None and (start > now or re.fullmatch(_RIGHT_NOW, clause)):
            end = start + UNSTATED
        if end and now < end <= now + LONGEST_BUSY:
            return start, end
    return None
