"""Work that must not be lost: owed in Redis, leased by one worker, swept up when a nudge is lost.

A job is a kind and a key, such as `chat.turn` and a scope. `Change.owe` records it. Its work reads
the stored state, does what is due and returns when to run again, so running it early, late or
twice is harmless. One job never runs in two places, and a worker that lost its lease cannot commit.
"""

import logging
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Self

from redis import RedisError

from fatfish.core import clock, leases, parking
from fatfish.core.app import App
from fatfish.core.errors import Conflict, NotFound, TryAgain
from fatfish.core.store import NUDGE_HORIZON_SECONDS, Change, due_key

log = logging.getLogger(__name__)

QUEUES = ("chat", "delivery", "background")
MOST_CRASHES = 5
QUICK_RETRIES = 3
"""Celery makes these, after 1, 2 and 4 s. The due time, 8 s on, stands by in case one is lost."""
LONGEST_BACKOFF_SECONDS = 300
ASIDE, WAITING = "ff:jobs:aside", "ff:jobs:waiting:"


class Waiting(Exception):
    """The job needs something that is away. It runs at `until`, or sooner if `wake` is called.

    At `another_at`, one other job that waits on the same thing gets a try.
    """

    def __init__(self, on: str, until: datetime, another_at: datetime | None = None) -> None:
        super().__init__(on)
        self.on, self.until, self.another_at = on, until, another_at


class StillFailing(Exception):
    """A passing fault has outlasted the quick retries. The job's due time backs off from here."""


class Crash(Exception):
    """An error's type and frames, for logs and Flower. Its own words may quote a message."""

    @classmethod
    def of(cls, error: Exception) -> Self:
        return cls(type(error).__name__).with_traceback(error.__traceback__)


@dataclass(frozen=True)
class Job:
    app: App
    kind: str
    key: str
    fence: int
    tries: int = 0
    """How many runs in a row have ended in `TryAgain` or `Conflict`."""

    @property
    def name(self) -> str:
        return f"{self.kind} {self.key}"

    def change(self) -> Change:
        """A change that commits only while this worker still holds the job."""
        change = self.app.change()
        change.require("HGET", leases.FENCES, self.name, equals=self.fence)
        return change


Work = Callable[[App, Job], datetime | None]
_running: ContextVar[Job | None] = ContextVar("job", default=None)


def run(
    app: App,
    kind: str,
    key: str,
    work: Work,
    give_up: Work | None = None,
    *,
    is_retry: bool = False,
) -> None:
    """Do the job if it is due and free. After five crashes, `give_up` runs in place of `work`.

    Raises `TryAgain` while the caller is to retry, which it does with `is_retry`.
    """
    now = clock.now().timestamp()
    due_by = _backoff(QUICK_RETRIES) if is_retry else now + 0.01
    claim = leases.CLAIM(app.db, due_key(kind), f"{kind} {key}", due_by)
    if not claim:
        return
    fence, crashes, tries, live = claim
    job = Job(app, kind, key, fence, tries)
    leases.keeper.hold(app.db, job.name, fence, now)
    running = _running.set(job)
    try:
        app.adopt(*live)
        if crashes == MOST_CRASHES and give_up:
            work = give_up
        elif crashes >= MOST_CRASHES:
            work = _set_aside
        again = work(app, job)
    except Waiting as waiting:
        _wait(job, waiting)
    except parking.Stuck as stuck:
        with suppress(Conflict), job.change() as change:
            parking.park(app, change, kind, key, stuck.cause)
        _release(job, None)
    except Conflict:
        _release(job, _backoff(tries, first=0.02), tries=tries + 1)
    except TryAgain as fault:
        _release(job, _backoff(max(tries, QUICK_RETRIES)), tries=tries + 1)
        if tries < QUICK_RETRIES:
            raise
        raise StillFailing(*fault.args) from None
    except RedisError:
        _release(job, _backoff(tries), tries=tries + 1)
        raise
    except Exception:
        _release(job, _backoff(crashes), crashes=crashes + 1)
        raise
    else:
        _release(job, again.timestamp() if again else None, done=not again)
    finally:
        _running.reset(running)
        leases.keeper.drop(job.name, fence)


def fenced(app: App) -> Change:
    """`job.change()` for code that may or may not be running in a job."""
    return job.change() if (job := _running.get()) else app.change()


def ensure_held() -> None:
    """Raise `Conflict` if this thread's job has gone to another worker, as after a freeze.

    No fence can stop an outside call, so ask at the last moment. It is free while leases are fresh.
    """
    if (job := _running.get()) and not leases.keeper.still_holds(job.name, job.fence):
        raise Conflict


def sweep(app: App, queue: str, known: Container[str], most: int, ahead_seconds: float = 0) -> bool:
    """Nudge what is due and free, unless the queue is backed up. Returns whether there was any.

    A job that is not of a `known` kind is set aside, or it would hold its place in line for ever.
    """
    now = clock.now().timestamp()
    found = leases.FIND_DUE(app.db, queue, now, ahead_seconds, most)
    for name, due in found:
        kind, _, key = name.partition(" ")
        if kind in known:
            app.nudge(kind, key, float(due) - now)
        else:
            run(app, kind, key, _set_aside)
    return bool(found)


def any_due(app: App, ahead_seconds: float) -> bool:
    """Whether a sweep might find anything. Asking writes nothing."""
    by = clock.now().timestamp() + ahead_seconds
    return bool(leases.ANY_DUE(app.db, by, *map(due_key, QUEUES)))


def bring_forward(app: App, seconds: float) -> None:
    """The clock has stepped back. What was due, or soon would be, works out its time afresh."""
    log.warning("The clock has stepped back by %d s", seconds)
    now = clock.now().timestamp()
    for key in map(due_key, QUEUES):
        names = app.db.zrangebyscore(key, now, now + seconds + LONGEST_BACKOFF_SECONDS)
        if names:
            app.db.zadd(key, dict.fromkeys(names, now), xx=True)


def wake(app: App, on: str) -> None:
    """Run now every job that is `Waiting` on this."""
    _wake(app, on, app.db.smembers(WAITING + on), clock.now())


def restart(change: Change, kind: str, key: str) -> None:
    """Take the job from a worker that is on it, so that what it has read is never committed."""
    leases.revoke(change, f"{kind} {key}")
    change.owe(kind, key)


def backlog(app: App) -> dict[str, int]:
    """How many jobs are due and not yet taken, by queue."""
    now = clock.now().timestamp()
    return {queue: app.db.zcount(due_key(queue), "-inf", now) for queue in QUEUES}


def aside(app: App) -> dict[str, datetime]:
    """The jobs that could not be run, and when each was set aside."""
    return {name: clock.from_stamp(float(at)) for name, at in app.db.hgetall(ASIDE).items()}


def retry(app: App, name: str) -> None:
    if not app.db.hexists(ASIDE, name):
        raise NotFound(
            "no job of this name is set aside", "name", zh="这件事已经不在搁置的清单里了"
        )
    kind, _, key = name.partition(" ")
    with app.change() as change:
        change.hdel(ASIDE, name)
        change.owe(kind, key)


def _wait(job: Job, waiting: Waiting) -> None:
    app, key = job.app, WAITING + waiting.on
    if waiting.another_at:
        others = [str(name) for name in app.db.srandmember(key, 2) if name != job.name]
        _wake(app, waiting.on, others[:1], waiting.another_at)
    app.db.sadd(key, job.name)
    _release(job, waiting.until.timestamp())


def _wake(app: App, on: str, names: Iterable[str], at: datetime) -> None:
    with app.change() as change:
        for name in names:
            kind, _, key = name.partition(" ")
            change.owe(kind, key, at)
            change.srem(WAITING + on, name)


def _set_aside(app: App, job: Job) -> None:
    log.error("%s keeps crashing or is of no known kind, and is set aside", job.name)
    with job.change() as change:
        change.hset(ASIDE, job.name, clock.now().timestamp())


def _backoff(failures: int, first: float = 1) -> float:
    wait = min(first * 2.0 ** min(failures, 20), LONGEST_BACKOFF_SECONDS)
    return clock.now().timestamp() + wait


def _release(
    job: Job, again: float | None, crashes: int = 0, tries: int = 0, done: bool = False
) -> None:
    outcome = again or "", crashes, tries, int(done)
    try:
        due = leases.RELEASE(job.app.db, due_key(job.kind), job.name, job.fence, *outcome)
    except RedisError:  # a lease that just runs out would count as the job's own crash
        leases.keeper.unreleased.append(partial(_release, job, again, crashes, tries, done))
        raise
    if due and (wait := float(due) - clock.now().timestamp()) <= NUDGE_HORIZON_SECONDS:
        job.app.nudge(job.kind, job.key, wait)
