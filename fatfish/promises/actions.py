"""What a person can do with a task, from chat or from the console."""

from datetime import timedelta

from fatfish.core import clock
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.fish import Fish
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import WEB, Scope, qq_chat
from fatfish.core.store import Change
from fatfish.core.when import Moment
from fatfish.outbox import post
from fatfish.promises import tasks
from fatfish.promises.tasks import Kind, Task

# Other people must not be able to make her flood a chat.
SHORTEST_GUEST_REPEAT_MINUTES = 10
LONGEST_SNOOZE_MINUTES = 30 * 24 * 60
JUST_FIRED = timedelta(hours=1)


def asker_of(scope: Scope, line: Line) -> str:
    return OWNER_SPEAKER if scope.is_owner else line.speaker


def on_behalf_of(scope: Scope) -> Line:
    """Stands for the request when a task is made in the console."""
    if scope.is_commenter:
        raise BadInput("scope: a reminder cannot be sent to a Bilibili commenter", "scope")
    if scope.is_owner:
        return Line.new(WEB)
    peer = scope.rpartition(":")[2]
    speaker = OWNER_SPEAKER if scope.is_group else f"qq:{peer}"
    return Line.new(qq_chat(peer, group=scope.is_group), speaker=speaker)


def create(
    fish: Fish,
    change: Change,
    scope: Scope,
    line: Line,
    text: str,
    moment: Moment | None,
    *,
    kind: Kind = "reminder",
    token: str = "",
    turn: str = "",
) -> Task:
    task = Task.new(
        scope,
        token,
        kind=kind,
        text=text,
        chat=line.chat,
        asker=asker_of(scope, line),
        asker_name=line.name,
        created_at=line.at.timestamp(),
        line_id=line.id,
        turn=turn,
    )
    if moment:
        task.due_at, task.rule = moment.at.timestamp(), _rule(scope, moment)
    tasks.save(fish, change, task)
    return task


def edit(fish: Fish, change: Change, task: Task, text: str | None, moment: Moment | None) -> None:
    """A new time opens a closed task again."""
    task.text = text or task.text
    if moment is None:
        tasks.save(fish, change, task)
    else:
        task.rule = _rule(task.scope, moment)
        _reschedule(fish, change, task, moment.at.timestamp())


def snooze(fish: Fish, change: Change, task: Task, delay: timedelta) -> None:
    """Again after `delay`, or put off by it if still to come. A repeat then goes on as before."""
    now = clock.now().timestamp()
    is_to_come = task.state == "pending" and now - task.fired_at > JUST_FIRED.total_seconds()
    start = max(task.due_at, now) if is_to_come else now
    _reschedule(fish, change, task, start + delay.total_seconds())


def finish(fish: Fish, change: Change, task: Task) -> None:
    """Of a repeat, only today's turn is done: if it has not fired yet today, it is skipped."""
    repeat, due, zone = task.repeat, task.due, fish.settings.zone
    if repeat and due and task.state == "pending":
        today = clock.now().astimezone(zone).date()
        fired = clock.from_stamp(task.fired_at).astimezone(zone).date()
        if fired != today == due.astimezone(zone).date():
            due = repeat.next_after(due, zone)
        if due:
            _reschedule(fish, change, task, due.timestamp())
            return
    withdraw(fish, change, task, "done already")
    tasks.save(fish, change, task, state="done")


def cancel(fish: Fish, change: Change, task: Task) -> None:
    withdraw(fish, change, task, "cancelled")
    tasks.save(fish, change, task, state="cancelled")


def retry(fish: Fish, change: Change, task: Task) -> None:
    """Fire the failed reminder afresh. It says that it is late."""
    if not task.error:
        raise BadInput("这条提醒没有发送失败，不用重试。", "id")
    _reschedule(fish, change, task, task.fired_at if task.rule else task.due_at)


def delete(fish: Fish, change: Change, task: Task) -> None:
    withdraw(fish, change, task, "deleted")
    tasks.remove(change, task)


def forget(fish: Fish, erasure: Erasure) -> None:
    with fish.change() as change:
        for task in tasks.listed(fish, erasure.scope, "all"):
            if erasure.touches(task.text, [task.line_id, task.turn]):
                delete(fish, change, task)


def withdraw(fish: Fish, change: Change, task: Task, reason: str) -> None:
    """Take back the task's last firing if it has not left. The caller saves the task."""
    if task.reply:
        post.withdraw(fish, change, task.reply, reason)
    task.reply, task.error, task.unmarked_due = "", "", 0


def check_pace(scope: Scope, moment: Moment) -> None:
    repeat, shortest = moment.repeat, SHORTEST_GUEST_REPEAT_MINUTES
    if repeat and repeat.unit == "second" and repeat.step < shortest * 60 and not scope.is_owner:
        raise BadInput(f"重复的提醒至少要隔 {shortest} 分钟。", "when")


def _rule(scope: Scope, moment: Moment) -> str:
    check_pace(scope, moment)
    return moment.repeat.model_dump_json(exclude_defaults=True) if moment.repeat else ""


def _reschedule(fish: Fish, change: Change, task: Task, due_at: float) -> None:
    withdraw(fish, change, task, "rescheduled")
    tasks.save(fish, change, task, state="pending", due_at=due_at)
