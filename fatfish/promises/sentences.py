"""The fixed sentences: what she says about a promise when no model is asked."""

from datetime import datetime, tzinfo

from fatfish.core import clock
from fatfish.core.text import clipped
from fatfish.promises.store import Promise

BARE_CALL = "叫你一声"
NOT_STORED = "等等，这条提醒我其实还没记上。把时间和事情再说一遍好吗？比如“明早8点提醒我带伞”。"
NOT_CANCELLED = "等等，我其实还没取消掉任何提醒。再告诉我一次是哪一条好吗？"

_STATES = {
    "pending": "",
    "sending": "正在发送",
    "failed": "没发出去",
    "sent": "已经提醒过",
    "done": "已完成",
    "cancelled": "已取消",
}


def call(promise: Promise) -> str:
    if promise.kind == "followup":
        return f"之前说好要接着聊「{promise.text}」的，现在有空说说吗？"
    return (
        "⏰ 到点啦，说好这时候叫你的。"
        if promise.text == BARE_CALL
        else f"⏰ 到点啦：{promise.text}"
    )


def apology(due: datetime, zone: tzinfo) -> str:
    return f"\n（抱歉，这条迟到了，本该在{clock.spoken(due, zone)} 送到。）"


def schedule(promise: Promise, zone: tzinfo) -> str:
    """`2026年3月10日 周二 14:30`, with how it repeats."""
    if promise.due is None:
        return "下次聊天时"
    moment = clock.spoken(promise.due, zone)
    if promise.due_at - promise.created_at < 120:
        moment += f":{promise.due:%S}"
    return f"{repeat.spoken()}，下一次是{moment}" if (repeat := promise.repeat) else moment


def confirmation(promise: Promise, zone: tzinfo) -> str:
    return f"记下啦：{schedule(promise, zone)}，{_gist(promise)}。"


def not_yet(problem: str) -> str:
    return f"这条提醒还没记上：{problem}"


def states_the_time(reply: str, promise: Promise, zone: tzinfo) -> bool:
    if promise.due is None:
        return True
    due = promise.due.astimezone(zone)
    return f"{due.month}月{due.day}日" in reply and f"{due:%H:%M}" in reply


def entry(promise: Promise, zone: tzinfo) -> str:
    """A promise as one line of a list."""
    state = _STATES["failed" if promise.error else promise.state]
    return f"{schedule(promise, zone)}：{_gist(promise)}" + (f"（{state}）" if state else "")


def _gist(promise: Promise) -> str:
    text = clipped(" ".join(promise.text.split()), 80)
    if promise.kind == "followup":
        return f"接着聊「{text}」"
    return text if text == BARE_CALL else f"提醒你「{text}」"
