"""What a backup had yet to say. It may have been said since, so a restore says none of it.

Inboxes, send queues and owed jobs are restored under other names, where no worker sees them.
`settle` then deals with each. Every step may run twice.
"""

from collections.abc import Iterator
from contextlib import suppress

from more_itertools import chunked

from fatfish.conversation import commands
from fatfish.core import clock, events, inbox, journal
from fatfish.core.app import App
from fatfish.core.channel import reason
from fatfish.core.errors import Conflict
from fatfish.core.jobs import Job
from fatfish.core.scope import Scope
from fatfish.core.store import due_key
from fatfish.models import budget
from fatfish.outbox import rows
from fatfish.outbox.rows import Row
from fatfish.promises import store
from fatfish.promises.store import Promise
from fatfish.upkeep.backup import stored
from fatfish.upkeep.backup.snapshot import Entry
from fatfish.upkeep.importing import uploads
from fatfish.wiring import CHANNELS

SETTLE = "delivery.settle-restore"
HELD = "ff:restored:"
NOT_OWED_AGAIN = (
    stored.MAKE,
    budget.NOTICE,
    uploads.JOB,
    *(kind for one in CHANNELS for kind in one.jobs),
)
REASON = reason("恢复备份时已经过时了", "it came due between a backup and its restore")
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


def work(app: App, job: Job) -> None:
    """The job `delivery.settle-restore`."""
    settle(app)


def settle(app: App) -> list[Promise]:
    """Returns the reminders that will not be sent."""
    missed: dict[str, Promise] = {}
    while True:
        with suppress(Conflict):
            for key in _held(app, _INBOXES):
                _journal_unanswered(app, key)
            for key in _held(app, "ff:jobs:"):
                missed |= {task.id: task for task in _release_jobs(app, key)}
            # Last, since closing a row wakes its task, which must not be overdue by then.
            for key in _held(app, _QUEUES):
                missed |= {task.id: task for task in _close_unsent(app, key)}
            return list(missed.values())


def _held(app: App, prefix: str) -> set[str]:
    return set(app.db.scan_iter(f"{HELD}{prefix}*", count=10_000))


def _journal_unanswered(app: App, key: str) -> None:
    with app.change() as change:
        change.require("EXISTS", key, equals=1)
        change.delete(key)
        for item in inbox.parsed(app.db.hvals(key)):
            if not item.is_thought:
                journal.append(change, Scope(key.removeprefix(HELD + _INBOXES)), item.line)


def _close_unsent(app: App, key: str) -> Iterator[Promise]:
    reminded = []
    with app.change() as change:
        change.require("EXISTS", key, equals=1)
        change.delete(key)
        for row in Row.load_many(app.db, app.db.zrange(key, 0, -1)):
            # A failed reminder waits for the owner, who can send it after all.
            rows.close(change, row, "failed" if row.kind == "reminder" else "dropped", error=REASON)
            if row.notify.startswith(store.FIRE):
                reminded.append(row.notify.partition(" ")[2])
    yield from Promise.load_many(app.db, reminded)


def _release_jobs(app: App, key: str) -> Iterator[Promise]:
    now = clock.now()
    for some in chunked(app.db.zrange(key, 0, -1, withscores=True), 200):
        jobs = [(*name.partition(" ")[::2], due) for name, due in some]
        fired = Promise.load_many(app.db, (id for kind, id, _ in jobs if kind == store.FIRE))
        missed = [one for one in fired if one.state == "pending" and one.due and one.due <= now]
        with app.change() as change:
            for task in missed:
                fields: dict[str, str | float] = {"state": "failed", "rule": ""}
                if task.repeat and (following := task.repeat.next_after(now, app.settings.zone)):
                    fields = {"due_at": following.timestamp(), "fired_at": task.due_at}
                store.save(app, change, task, error=REASON, **fields)
            for kind, job_key, due in jobs:
                if kind not in NOT_OWED_AGAIN:
                    change.owe(kind, job_key, clock.from_stamp(due))
            change.zrem(key, *(name for name, _ in some))
            events.emit(change, "state")
        yield from missed
