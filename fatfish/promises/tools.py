"""The tools `fish_remind`, `fish_followup` and `fish_tasks`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from fatfish.core import inbox
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.language import when
from fatfish.promises import actions, plain_requests, sentences, store
from fatfish.promises.store import Promise, PromiseKind

MOST_LISTED = 40

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=store.LONGEST_TEXT)]


class Remind(Arguments):
    text: Text = Field(min_length=1, description="提醒什么")
    when: str = Field(description="照抄对方说的时间，如：半小时后、明早8点、每周一9点")


class FollowUp(Arguments):
    topic: Text = Field(min_length=1)
    when: str | None = Field(None, description="不填就是下次聊天时")


class Manage(Arguments):
    action: Literal["list", "done", "cancel", "edit", "snooze", "retry"] = "list"
    id: str | None = Field(None, description="list 给出的编号")
    text: Text | None = None
    when: str | None = Field(None, description="edit 的新时间")
    minutes: int = Field(10, ge=1, le=actions.LONGEST_SNOOZE_MINUTES, description="snooze 多久")


def _remind(call: Call, asked: Remind) -> str:
    lines = _messages(call)
    heard = [
        (one.promise, one.line)
        for one in plain_requests.outcomes(call.app, call.scope, lines)
        if one.promise
    ]
    scored = []
    for promise, line in heard:
        moment = _moment_or_none(call, asked.when, line)
        # Once amended, a promise stands for one call: another must repeat it to count as the same.
        needed = 2 if promise.turn else 0 if plain_requests.names_one_time(lines) else 1
        if (likeness := plain_requests.same_promise(promise, asked.text, moment)) >= needed:
            scored.append((likeness, promise, moment))
    if not scored:
        return _create(call, "reminder", asked.text, _moment(call, asked.when, call.line))
    _, promise, moment = max(scored, key=lambda one: one[0])
    adds_repeat = moment and moment.repeat and not promise.rule
    keeps_time = plain_requests.is_same_time(promise, moment) and not adds_repeat
    promise.turn = call.turn
    actions.edit(call.app, call.change, promise, asked.text, None if keeps_time else moment)
    return _report(call, promise)


def _follow_up(call: Call, asked: FollowUp) -> str:
    moment = _moment(call, asked.when, call.line) if asked.when else None
    return _create(call, "followup", asked.topic, moment)


def _manage(call: Call, asked: Manage) -> str:
    app, change = call.app, call.change
    if asked.action == "list":
        return _listing(call)
    promise = Promise.load(app.db, f"{call.scope}:{(asked.id or '').strip('[] ')}")
    if promise is None or promise.scope != call.scope or promise.asker != _asker(call):
        raise BadInput(f"对方名下没有这个编号。\n{_listing(call)}", "id")
    promise.turn = call.turn
    match asked.action:
        case "done":
            actions.finish(app, change, promise)
        case "cancel":
            actions.cancel(app, change, promise)
        case "edit":
            moment = _moment(call, asked.when, call.line) if asked.when else None
            actions.edit(app, change, promise, asked.text, moment)
        case "snooze":
            actions.snooze(app, change, promise, timedelta(minutes=asked.minutes))
        case "retry":
            actions.retry(app, change, promise)
    return _report(call, promise)


def _create(call: Call, kind: PromiseKind, text: str, moment: when.Moment | None) -> str:
    for promise in store.open_for(call.app, call.scope, _asker(call)):
        same_time = plain_requests.is_same_time(promise, moment) if moment else not promise.due_at
        same_pace = bool(promise.rule) == bool(moment and moment.repeat)
        if same_time and same_pace and (promise.text, promise.state) == (text, "pending"):
            store.save(call.app, call.change, promise, turn=call.turn)
            return _report(call, promise)
    made = actions.create(
        call.app, call.change, call.scope, call.line, text, moment, kind=kind, turn=call.turn
    )
    return _report(call, made)


def _messages(call: Call) -> list[Line]:
    """What the actor has said in this turn: the request need not be the last of it."""
    acted = call.line
    earlier = (item.line for item in inbox.waiting(call.app, call.scope))
    theirs = (line for line in earlier if (line.chat, line.speaker) == (acted.chat, acted.speaker))
    return [*(line for line in theirs if (line.at, line.id) < (acted.at, acted.id)), acted]


def _moment(call: Call, phrase: str, line: Line) -> when.Moment:
    try:
        return when.parse(phrase, line.at, call.app.settings.zone)
    except when.Unclear as unclear:
        raise BadInput(f"时间不清楚，别猜，问问对方：{unclear.question}", "when") from None


def _moment_or_none(call: Call, phrase: str, line: Line) -> when.Moment | None:
    try:
        return _moment(call, phrase, line)
    except BadInput:
        return None


def _asker(call: Call) -> str:
    return actions.asker_of(call.scope, call.line)


def _report(call: Call, promise: Promise) -> str:
    return f"[{promise.token}] {sentences.entry(promise, call.app.settings.zone)}"


def _listing(call: Call) -> str:
    """Open promises, and the last ones fired, which may yet be snoozed."""
    held = store.open_for(call.app, call.scope, _asker(call))
    closed = store.listed(call.app, call.scope, "closed", store.RECENTLY_CLOSED)
    fired = [
        promise for promise in closed if promise.asker == _asker(call) and promise.state == "sent"
    ]
    lines = [_report(call, promise) for promise in (*held[:MOST_LISTED], *fired[:3])]
    if len(held) > MOST_LISTED:
        lines.append(f"还有 {len(held) - MOST_LISTED} 件更晚的。")
    return "\n".join(lines) or "没有待办的提醒。"


TOOLS = (
    Tool(
        "fish_remind",
        "定一个提醒，可以重复。定好后说出具体时间。改已有的用 fish_tasks。",
        Remind,
        _remind,
    ),
    Tool("fish_followup", "记下一个以后要接着聊的话题。", FollowUp, _follow_up),
    Tool(
        "fish_tasks", "查看或改动对方的提醒和话题。done 对重复提醒只算今天这次。", Manage, _manage
    ),
)
