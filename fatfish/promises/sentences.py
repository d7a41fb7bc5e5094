"""The fixed sentences: what she says about a promise when no model is asked."""

from datetime import datetime, tzinfo

from fatfish.core import clock
from fatfish.core.text import clipped, label
from fatfish.language import when
from fatfish.promises import store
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
        # One that a model made is its own note, and was never meant to be read out.
        topic = "" if promise.turn else f"「{promise.text}」"
        return f"之前说好要接着聊{topic}的，现在有空说说吗？"
    if promise.target:
        return f"⏰ {label(promise.asker_name) or '有人'}让我提醒你：{promise.text}"
    if promise.text == BARE_CALL:
        return "⏰ 到点啦，说好这时候叫你的。"
    return f"⏰ 到点啦：{promise.text}"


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


def no_way(place: str, *, is_owner: bool) -> str:
    warning = f"先说一声：到时候{place}可能不让我先开口，那这条提醒就没法准时送到。"
    advice = "想稳妥的话，在控制台的「设置」里加一个通知地址，或者再连一个渠道。"
    return warning + (advice if is_owner else "")


def not_yet(problem: str) -> str:
    return f"这条提醒还没记上：{problem}"


def year_without_calendar(promise: Promise, zone: tzinfo) -> int | None:
    """The year of its next turn, if that goes by work days and their calendar is not known."""
    if not (promise.due and (repeat := promise.repeat) and repeat.follows_work_days):
        return None
    year = promise.due.astimezone(zone).year
    return None if when.has_calendar(year) else year


def no_calendar(year: int) -> str:
    return (
        f"我还没有 {year} 年的调休安排，工作日先按周一到周五、避开法定节日来算，"
        "放假和补班那几天可能不准。等安排公布后，升级一下我就好。"
    )


def entry(promise: Promise, zone: tzinfo) -> str:
    """A promise as one line of a list."""
    state = _state(promise)
    return f"{schedule(promise, zone)}：{_gist(promise)}" + (f"（{state}）" if state else "")


def for_model(promise: Promise, zone: tzinfo) -> str:
    """With its id. In a prompt 你 is she, so the deed is only quoted."""
    span = clock.now() - clock.from_stamp(promise.fired_at)
    rung = f"{clock.spoken_span(span)}前响过" if store.has_rung(promise) else ""
    whom = f"叫的是{label(promise.target_name) or '被 @ 的那位'}" if promise.target else ""
    remarks = "，".join(
        filter(None, [whom, rung, "" if rung and promise.state == "sent" else _state(promise)])
    )
    what = "到点叫对方" if promise.text == BARE_CALL else f"「{_short(promise)}」"
    what = "（内容不便显示）" if promise.refused else what
    kind = "话题" if promise.kind == "followup" else ""
    return f"[{promise.handle}] {kind}{what} {schedule(promise, zone)}" + (
        f"（{remarks}）" if remarks else ""
    )


def listing(promises: list[Promise], zone: tzinfo, most: int) -> list[str]:
    rest = [f"还有 {len(promises) - most} 件更晚的。"] if len(promises) > most else []
    return [*(for_model(one, zone) for one in promises[:most]), *rest]


def _state(promise: Promise) -> str:
    return _STATES["failed" if promise.error else promise.state]


def _short(promise: Promise) -> str:
    return clipped(" ".join(promise.text.split()), 80)


def _gist(promise: Promise) -> str:
    text = _short(promise)
    if promise.kind == "followup":
        return f"接着聊「{text}」"
    if promise.target:
        return f"提醒{label(promise.target_name) or '这位群友'}「{text}」"
    return text if text == BARE_CALL else f"提醒你「{text}」"
