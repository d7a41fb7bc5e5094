"""What a backup had yet to say. It may have been said since, so a restore says none of it.

Inboxes, send queues and owed jobs are restored under other names, where no worker sees them.
`settle` then deals with each. Every step may run twice.
"""

from collections.abc import Iterator
from contextlib import suppress

from more_itertools import chunked

from fatfish.channels.bili import stop
from fatfish.conversation import inbox
from fatfish.core import clock, events, journal
from fatfish.core.errors import Conflict
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.scope import Scope
from fatfish.core.store import due_key
from fatfish.intake import commands
from fatfish.models import budget
from fatfish.outbox import rows
from fatfish.outbox.rows import Row
from fatfish.promises import tasks
from fatfish.promises.tasks import Task
from fatfish.upkeep.backup import shelf
from fatfish.upkeep.backup.snapshot import Entry
from fatfish.upkeep.importing import uploads

SETTLE = "delivery.settle-restore"
HELD = "ff:restored:"
NOT_OWED_AGAIN = (shelf.MAKE, budget.NOTICE, stop.TELL, uploads.JOB)
REASON = "it came due between a backup and its restore"
_INBOXES, _QUEUES, _JOBS, _LEASES = "ff:inbox:", "ff:outbox:queue:", "ff:jobs:due:", "ff:jobs:lease"


def held(entry: Entry) -> Iterator[Entry]:
    """What to restore in the place of this entry."""
    if entry.key == commands.QUEUE or (entry.key.startswith(_INBOXES) and entry.type != "hash"):
        return
    if entry.key == _LEASES:  # these were running
        entry.values[1::2] = ["1"] * (len(entry.values) // 2)
    if entry.key.startswith((_INBOXES, _QUEUES, _JOBS, _LEASES)):
        entry.key = HELD + entry.key
    yield entry


def owed() -> Entry:
    """The job that settles it all, should the restoring process die first."""
    due = str(clock.now().timestamp() + 60)
    return Entry(key=due_key(SETTLE), type="zset", values=[f"{SETTLE} all", due])


def work(fish: Fish, job: Job) -> None:
    """The job `delivery.settle-restore`."""
    settle(fish)


def settle(fish: Fish) -> list[Task]:
    """Returns the reminders that will not be sent."""
    missed: dict[str, Task] = {}
    while True:
        with suppress(Conflict):
            for key in _held(fish, _INBOXES):
                _journal_unanswered(fish, key)
            for key in _held(fish, "ff:jobs:"):
                missed |= {task.id: task for task in _release_jobs(fish, key)}
            # Last, since closing a row wakes its task, which must not be overdue by then.
            for key in _held(fish, _QUEUES):
                missed |= {task.id: task for task in _close_unsent(fish, key)}
            return list(missed.values())


def _held(fish: Fish, prefix: str) -> set[str]:
    return set(fish.db.scan_iter(f"{HELD}{prefix}*", count=10_000))


def _journal_unanswered(fish: Fish, key: str) -> None:
    with fish.change() as change:
        change.require("EXISTS", key, equals=1)
        change.delete(key)
        for letter in inbox.parsed(fish.db.hvals(key)):
            if not letter.is_thought:
                journal.append(change, Scope(key.removeprefix(HELD + _INBOXES)), letter.line)


def _close_unsent(fish: Fish, key: str) -> Iterator[Task]:
    reminded = []
    with fish.change() as change:
        change.require("EXISTS", key, equals=1)
        change.delete(key)
        for row in Row.load_many(fish.db, fish.db.zrange(key, 0, -1)):
            # A failed reminder waits for the owner, who can send it after all.
            rows.close(change, row, "failed" if row.kind == "reminder" else "dropped", error=REASON)
            if row.notify.startswith(tasks.FIRE):
                reminded.append(row.notify.partition(" ")[2])
    yield from Task.load_many(fish.db, reminded)


def _release_jobs(fish: Fish, key: str) -> Iterator[Task]:
    now = clock.now()
    for some in chunked(fish.db.zrange(key, 0, -1, withscores=True), 200):
        jobs = [(*name.partition(" ")[::2], due) for name, due in some]
        fired = Task.load_many(fish.db, (id for kind, id, _ in jobs if kind == tasks.FIRE))
        missed = [one for one in fired if one.state == "pending" and one.due and one.due <= now]
        with fish.change() as change:
            for task in missed:
                fields: dict[str, str | float] = {"state": "failed", "rule": ""}
                if task.repeat and (following := task.repeat.next_after(now, fish.settings.zone)):
                    fields = {"due_at": following.timestamp(), "fired_at": task.due_at}
                tasks.save(fish, change, task, error=REASON, **fields)
            for kind, job_key, due in jobs:
                if kind not in NOT_OWED_AGAIN:
                    change.owe(kind, job_key, clock.from_stamp(due))
            change.zrem(key, *(name for name, _ in some))
            events.emit(change, "state")
        yield from missed
