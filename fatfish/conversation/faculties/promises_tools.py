"""The tools `fish_remind`, `fish_followup` and `fish_tasks`."""

from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from fatfish.conversation import inbox
from fatfish.conversation.tools import Arguments, Call, Tool
from fatfish.core import when
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.promises import actions, hearing, tasks, wording
from fatfish.promises.tasks import Kind, Task

MOST_LISTED = 40

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=tasks.LONGEST_TEXT)]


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
        (one.task, one.line) for one in hearing.outcomes(call.fish, call.scope, lines) if one.task
    ]
    scored = []
    for task, line in heard:
        moment = _moment_or_none(call, asked.when, line)
        # Once amended, a task stands for one call: another must repeat it to count as the same.
        needed = 2 if task.turn else 0 if hearing.names_one_time(lines) else 1
        if (likeness := hearing.same_promise(task, asked.text, moment)) >= needed:
            scored.append((likeness, task, moment))
    if not scored:
        return _create(call, "reminder", asked.text, _moment(call, asked.when, call.line))
    _, task, moment = max(scored, key=lambda one: one[0])
    adds_repeat = moment and moment.repeat and not task.rule
    keeps_time = hearing.is_same_time(task, moment) and not adds_repeat
    task.turn = call.turn
    actions.edit(call.fish, call.change, task, asked.text, None if keeps_time else moment)
    return _report(call, task)


def _follow_up(call: Call, asked: FollowUp) -> str:
    moment = _moment(call, asked.when, call.line) if asked.when else None
    return _create(call, "followup", asked.topic, moment)


def _manage(call: Call, asked: Manage) -> str:
    fish, change = call.fish, call.change
    if asked.action == "list":
        return _listing(call)
    task = Task.load(fish.db, f"{call.scope}:{(asked.id or '').strip('[] ')}")
    if task is None or task.scope != call.scope or task.asker != _asker(call):
        raise BadInput(f"对方名下没有这个编号。\n{_listing(call)}", "id")
    task.turn = call.turn
    match asked.action:
        case "done":
            actions.finish(fish, change, task)
        case "cancel":
            actions.cancel(fish, change, task)
        case "edit":
            moment = _moment(call, asked.when, call.line) if asked.when else None
            actions.edit(fish, change, task, asked.text, moment)
        case "snooze":
            actions.snooze(fish, change, task, timedelta(minutes=asked.minutes))
        case "retry":
            actions.retry(fish, change, task)
    return _report(call, task)


def _create(call: Call, kind: Kind, text: str, moment: when.Moment | None) -> str:
    for task in tasks.open_for(call.fish, call.scope, _asker(call)):
        same_time = hearing.is_same_time(task, moment) if moment else not task.due_at
        same_pace = bool(task.rule) == bool(moment and moment.repeat)
        if same_time and same_pace and (task.text, task.state) == (text, "pending"):
            tasks.save(call.fish, call.change, task, turn=call.turn)
            return _report(call, task)
    made = actions.create(
        call.fish, call.change, call.scope, call.line, text, moment, kind=kind, turn=call.turn
    )
    return _report(call, made)


def _messages(call: Call) -> list[Line]:
    """What the actor has said in this turn: the request need not be the last of it."""
    acted = call.line
    earlier = (letter.line for letter in inbox.waiting(call.fish, call.scope))
    theirs = (line for line in earlier if (line.chat, line.speaker) == (acted.chat, acted.speaker))
    return [*(line for line in theirs if (line.at, line.id) < (acted.at, acted.id)), acted]


def _moment(call: Call, phrase: str, line: Line) -> when.Moment:
    try:
        return when.parse(phrase, line.at, call.fish.settings.zone)
    except when.Unclear as unclear:
        raise BadInput(f"时间不清楚，别猜，问问对方：{unclear.question}", "when") from None


def _moment_or_none(call: Call, phrase: str, line: Line) -> when.Moment | None:
    try:
        return _moment(call, phrase, line)
    except BadInput:
        return None


def _asker(call: Call) -> str:
    return actions.asker_of(call.scope, call.line)


def _report(call: Call, task: Task) -> str:
    return f"[{task.token}] {wording.entry(task, call.fish.settings.zone)}"


def _listing(call: Call) -> str:
    """Open tasks, and the last ones fired, which may yet be snoozed."""
    held = tasks.open_for(call.fish, call.scope, _asker(call))
    closed = tasks.listed(call.fish, call.scope, "closed", tasks.RECENTLY_CLOSED)
    fired = [task for task in closed if task.asker == _asker(call) and task.state == "sent"]
    lines = [_report(call, task) for task in (*held[:MOST_LISTED], *fired[:3])]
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
