"""The job of one task: fire it when it is due, and follow the message until it has left.

Firing and queueing the message are one write, so a task fires once however often the job runs.
"""

from datetime import datetime, timedelta

from fatfish.channels.channel import Part
from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.quoting import label
from fatfish.core.scope import WEB, Chat
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.outbox import post
from fatfish.outbox.rows import Row
from fatfish.promises import actions, tasks, wording
from fatfish.promises.tasks import State, Task

LATE_AFTER = timedelta(seconds=10)


def attend(fish: Fish, job: Job) -> datetime | None:
    """The job `delivery.remind`, whose key is a task's id."""
    task, now = Task.load(fish.db, job.key), clock.now()
    if task is None:
        return None
    with job.change() as change:
        wake = task.wakes_at
        if wake and wake <= now and not task.is_open:
            tasks.remove(change, task)
            return None
        if wake and wake <= now:
            _fire(fish, change, task, wake, now)
        elif task.reply:
            _follow(fish, change, task, now)
    look = now + LATE_AFTER if task.unmarked_due else None
    return min(filter(None, [task.wakes_at, look]), default=None)


def destination(task: Task, settings: Settings) -> Chat:
    """The QQ chat where it was asked. The owner's go only to a number that is still theirs."""
    if not task.scope.is_owner:
        return task.chat
    on_qq = task.chat.channel == "qq" and settings.qq.enabled
    if on_qq and task.chat.peer in settings.identity.owner_qq:
        return task.chat
    return settings.owner_qq_chat or WEB


def _fire(fish: Fish, change: Change, task: Task, due: datetime, now: datetime) -> None:
    zone, chat = fish.settings.zone, destination(task, fish.settings)
    is_late = now - due >= LATE_AFTER
    text = wording.call(task) + (wording.apology(due, zone) if is_late else "")
    mention = task.asker.partition(":")[2] if chat.is_group else ""
    named = f"@{label(task.asker_name)} {text}" if mention else text
    line = Line.new(
        chat, role="assistant", kind="reminder", text=named, preset=fish.settings.persona.preset
    )
    # However long QQ is away, a repeat waits there as one message.
    actions.withdraw(fish, change, task, "the next one is due")
    task.reply = post.say(
        fish,
        change,
        task.scope,
        line,
        "reminder",
        parts=[Part(text)],
        mention=mention,
        notify=(tasks.FIRE, task.id),
    )
    task.fired_at, task.unmarked_due = now.timestamp(), 0 if is_late else task.due_at
    if (repeat := task.repeat) and (following := repeat.next_after(now, zone)):
        tasks.save(fish, change, task, due_at=following.timestamp())
    else:
        tasks.save(fish, change, task, state="sending", rule="")


def _follow(fish: Fish, change: Change, task: Task, now: datetime) -> None:
    """Bring the task into line with its outbox row."""
    row = Row.load(fish.db, f"{task.reply}-000")
    if row is None:  # cleared away with the old rows
        tasks.save(fish, change, task, reply="", unmarked_due=0)
        return
    if row.state in ("queued", "failed") and _is_overdue(task, now):
        change.require("HGET", row.key(), "state", equals=row.state)
        apology = wording.apology(clock.from_stamp(task.unmarked_due), fish.settings.zone)
        row.patch(change, text=row.text + apology)
        task.unmarked_due = 0
    elif row.state in ("queued", "sending") and not task.error:
        return
    state: State
    if row.state in ("sent", "dropped"):
        task.reply, task.error, task.unmarked_due = "", "", 0
        state = "sent" if row.state == "sent" else "cancelled"
    elif row.state == "failed" or (row.state == "unknown" and row.repeated):
        task.error, state = row.error or row.state, "failed"
        if row.state == "unknown":
            task.unmarked_due = 0
    else:
        task.error, state = "", "sending"
    tasks.save(fish, change, task, state="pending" if task.rule else state)


def _is_overdue(task: Task, now: datetime) -> bool:
    return bool(task.unmarked_due) and now - clock.from_stamp(task.unmarked_due) >= LATE_AFTER
