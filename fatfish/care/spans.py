"""Stretches of time named in passing: 开会到四点, 安静两小时."""

import re
from datetime import UTC, datetime, timedelta

from fatfish.care.routine import DAWN
from fatfish.care.speech import OTHERS, Speech
from fatfish.core import when

UNSTATED = timedelta(hours=1)
LONGEST_BUSY = timedelta(hours=14)

_NUMBER = "[0-9零一二两三四五六七八九十]{1,3}"
_CLOCK = (
    f"(?:[今明][天晚早])?(?:[早晚]上|[上中下]午|凌晨|傍晚)?"
    f"(?:{_NUMBER}点(?:半|{_NUMBER}分?)?|[0-9]{{1,2}}:[0-9]{{2}})"
)
_LENGTH = f"(?:{_NUMBER}个?半?|半个?)(?:小时|钟头|分钟|天)"
_ENGAGED = (
    "开个?会|有个?会(?!儿)|会议|上课|有课|考试|面试|开车|加班|(?<![帮急连])忙"
    "|健身|看电影|午睡|午休|手术"
)
_RIGHT_NOW = f"我?(?:正?在|先?去|要去)(?:{_ENGAGED}).{{0,2}}|(?:{_ENGAGED})(?:中|去|着?呢)了?"
_OVER = "(?:开完会|散会|会开完|下课|[考忙面]完|加完班|不忙|有空|下班)[了啦]"
_NOT_THEIRS = f"{OTHERS}|你|[昨前明后][天晚早]|周|星期|刚才|[不没别]|取消|完"


def _named(phrase: str, now: datetime) -> datetime | None:
    try:
        return when.parse(phrase, now, now.tzinfo or UTC).at
    except when.Unclear:
        return None


def _end(clause: str, start: datetime) -> datetime | None:
    if until := re.search(f"[到至-]({_CLOCK})|({_CLOCK})(?:[之以]?前|才?结束|才)", clause):
        return _named(until[1] or until[2], start)
    if length := re.search(_LENGTH, clause):
        return _named(f"{length[0]}后", start)
    return None


def end_of_day(now: datetime) -> datetime:
    """Dawn, so that "not today" also covers a bedtime after midnight."""
    day = now.date() + timedelta(days=now.time() >= DAWN)
    return datetime.combine(day, DAWN, now.tzinfo)


def quiet_until(clause: str, now: datetime) -> datetime:
    if end := _end(clause, now):
        return end
    if re.search("这[两三几]天|这周", clause):
        return end_of_day(now) + timedelta(days=6 - now.weekday() if "周" in clause else 2)
    for part, hour in (("上午", 12), ("下午", 18)):
        if part in clause and now.hour < hour:
            return now.replace(hour=hour, minute=0)
    return end_of_day(now) if re.search("今[天晚]", clause) else now + UNSTATED


def busy(speech: Speech, now: datetime) -> tuple[datetime, datetime] | None:
    """When the owner says they are tied up. An empty span means that they are free again."""
    clauses = speech.statements
    for index, clause in enumerate(clauses):
        if re.search(f"^我?(?:终于|刚|总算)?{_OVER}", clause):
            return now, now
        if not re.search(_ENGAGED, clause) or re.search(_NOT_THEIRS, clause):
            continue
        begins = re.search(f"(?<![到至-])(?<![0-9十午上晚])({_CLOCK})(?![之以]?前|才|结束)", clause)
        start = _named(begins[1], now) if begins else now
        if start is None or start - now > LONGEST_BUSY:
            start = now  # 两点到四点, said at three
        end = _end(",".join(clauses[index : index + 2]), start)
        if end is None and (start > now or re.fullmatch(_RIGHT_NOW, clause)):
            end = start + UNSTATED
        if end and end - now <= LONGEST_BUSY:
            return start, end
    return None
