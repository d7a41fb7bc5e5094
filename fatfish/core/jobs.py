"""Work that must not be lost: owed in Redis, leased by one worker, swept up when a nudge is lost.

A job is a kind and a key, such as `chat.turn` and a scope. `Change.owe` records it. Its work reads
the stored state, does what is due and returns when to run again, so running it early, late or
twice is harmless. One job never runs in two places, and a worker that lost its lease cannot commit.
"""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Self

from redis import RedisError

from fatfish.core import clock, parking
from fatfish.core.app import READ_LIVE, App
from fatfish.core.errors import Conflict, NotFound, TryAgain
from fatfish.core.store import NUDGE_HORIZON_SECONDS, Change, Script, due_key

log = logging.getLogger(__name__)

QUEUES = ("chat", "delivery", "background")
LEASE_SECONDS = 5
MOST_CRASHES = 5
QUICK_RETRIES = 3
"""Celery makes these, after 1, 2 and 4 s. The due time, 8 s on, stands by in case one is lost."""
LONGEST_BACKOFF_SECONDS = 300
FENCES, ASIDE, WAITING = "ff:jobs:fence", "ff:jobs:aside", "ff:jobs:waiting:"

# Leases run on the server's clock, so that the workers' clocks need not agree.
_PRELUDE = f"""
local LEASES, FENCES, CRASHES, TRIES = 'ff:jobs:lease', '{FENCES}', 'ff:jobs:crash', 'ff:jobs:try'
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
-- A lease that ends later than this was taken before the clock stepped back.
local latest = now + {LEASE_SECONDS + 1}
local function leased(job)
  local ends = tonumber(redis.call('ZSCORE', LEASES, job) or 0)
  return ends > now and ends < latest
end
local function lapsed()
  local found = redis.call('ZRANGEBYSCORE', LEASES, '-inf', now)
  for _, job in ipairs(redis.call('ZRANGEBYSCORE', LEASES, latest, '+inf')) do
    table.insert(found, job)
  end
  return found
end
"""
_CLAIM = Script(f"""{_PRELUDE}
local due, job = ARGV[1], ARGV[2]
if leased(job) then return false end
local abandoned = redis.call('ZSCORE', LEASES, job)
local at = redis.call('ZSCORE', due, job)
if not abandoned and (not at or tonumber(at) > tonumber(ARGV[3])) then return false end
redis.call('ZREM', due, job)
redis.call('ZADD', LEASES, now + {LEASE_SECONDS}, job)
local fence = redis.call('INCR', 'ff:jobs:counter')
redis.call('HSET', FENCES, job, fence)
return {{fence, redis.call('HINCRBY', CRASHES, job, 1) - 1,
  tonumber(redis.call('HGET', TRIES, job) or 0), {READ_LIVE}}}
""")
_RELEASE = Script(f"""{_PRELUDE}
local due, job, fence, again, crashes, tries, done = unpack(ARGV)
if redis.call('HGET', FENCES, job) ~= fence then return false end
redis.call('ZREM', LEASES, job)
redis.call('HDEL', FENCES, job)
for key, count in pairs({{[CRASHES] = crashes, [TRIES] = tries}}) do
  if count == '0' then redis.call('HDEL', key, job) else redis.call('HSET', key, job, count) end
end
if done == '1' then redis.call('HDEL', '{parking.KEY}', job) end
if again ~= '' then redis.call('ZADD', due, 'LT', again, job) end
return redis.call('ZSCORE', due, job)
""")
_RENEW = Script(f"""{_PRELUDE}
local kept = {{}}
for at = 1, #ARGV, 2 do
  if redis.call('HGET', FENCES, ARGV[at]) == ARGV[at + 1] then
    redis.call('ZADD', LEASES, now + {LEASE_SECONDS}, ARGV[at])
    table.insert(kept, tonumber(ARGV[at + 1]))
  end
end
return kept
""")
_FIND_DUE = Script(f"""{_PRELUDE}
local queue, clock, ahead, most = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3]), tonumber(ARGV[4])
local found, queued = {{}}, redis.call('LLEN', queue)
local function add(from, to, room)
  local owed = redis.call('ZRANGEBYSCORE', 'ff:jobs:due:' .. queue, from, to,
    'WITHSCORES', 'LIMIT', 0, room + redis.call('ZCARD', LEASES))
  for at = 1, #owed, 2 do
    if room > 0 and not redis.call('ZSCORE', LEASES, owed[at]) then
      table.insert(found, {{owed[at], owed[at + 1]}})
      room = room - 1
    end
  end
end
if queued >= most then return found end
for _, job in ipairs(lapsed()) do
  if job:sub(1, #queue) == queue and #found < most then table.insert(found, {{job, '0'}}) end
end
-- While nudges are queued, what has only just come due is probably among them.
add('-inf', queued > 0 and clock - 1 or clock, most)
if ahead > 0 then add('(' .. ARGV[2], clock + ahead, most) end
return found
""")
_ANY_DUE = Script(f"""{_PRELUDE}
local found = #lapsed()
for at = 2, #ARGV do found = found + redis.call('ZCOUNT', ARGV[at], '-inf', ARGV[1]) end
return found
""")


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
        change.require("HGET", FENCES, self.name, equals=self.fence)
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
    claim = _CLAIM(app.db, due_key(kind), f"{kind} {key}", due_by)
    if not claim:
        return
    fence, crashes, tries, live = claim
    job = Job(app, kind, key, fence, tries)
    _keeper.hold(job, now)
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
        _keeper.drop(job)


def fenced(app: App) -> Change:
    """`job.change()` for code that may or may not be running in a job."""
    return job.change() if (job := _running.get()) else app.change()


def ensure_held() -> None:
    """Raise `Conflict` if this thread's job has gone to another worker, as after a freeze.

    No fence can stop an outside call, so ask at the last moment. It is free while leases are fresh.
    """
    if (job := _running.get()) and not _keeper.still_holds(job):
        raise Conflict


def sweep(app: App, queue: str, known: Container[str], most: int, ahead_seconds: float = 0) -> bool:
    """Nudge what is due and free, unless the queue is backed up. Returns whether there was any.

    A job that is not of a `known` kind is set aside, or it would hold its place in line for ever.
    """
    now = clock.now().timestamp()
    found = _FIND_DUE(app.db, queue, now, ahead_seconds, most)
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
    return bool(_ANY_DUE(app.db, by, *map(due_key, QUEUES)))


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
    change.hdel(FENCES, f"{kind} {key}")
    change.zrem("ff:jobs:lease", f"{kind} {key}")
    change.hdel("ff:jobs:crash", f"{kind} {key}")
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
        due = _RELEASE(job.app.db, due_key(job.kind), job.name, job.fence, *outcome)
    except RedisError:  # a lease that just runs out would count as the job's own crash
        _keeper.unreleased.append(partial(_release, job, again, crashes, tries, done))
        raise
    if due and (wait := float(due) - clock.now().timestamp()) <= NUDGE_HORIZON_SECONDS:
        job.app.nudge(job.kind, job.key, wait)


class _LeaseKeeper:
    """One thread that renews this process's leases, and gives back those that Redis missed."""

    def __init__(self) -> None:
        self.unreleased: deque[Callable[[], None]] = deque()
        self._renewed_at: dict[Job, float] = {}
        self._lock, self._started = threading.Lock(), threading.Lock()

    def hold(self, job: Job, since: float) -> None:
        self._renewed_at[job] = since
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._keep, name="leases", daemon=True).start()

    def drop(self, job: Job) -> None:
        with self._lock:
            self._renewed_at.pop(job, None)

    def still_holds(self, job: Job) -> bool:
        age = clock.now().timestamp() - self._renewed_at.get(job, 0)
        return 0 <= age < LEASE_SECONDS or job.fence in self._renew([job])

    def _keep(self) -> None:
        while True:
            time.sleep(LEASE_SECONDS / 5)
            with suppress(RedisError):
                if held := list(self._renewed_at):
                    self._renew(held)
                while self.unreleased:
                    self.unreleased.popleft()()

    def _renew(self, held: list[Job]) -> set[int]:
        """Returns the fences that still stand."""
        now, pairs = clock.now().timestamp(), (w for job in held for w in (job.name, job.fence))
        kept = set(_RENEW(held[0].app.db, *pairs))
        with self._lock:
            for job in held:
                if job.fence in kept and job in self._renewed_at:
                    self._renewed_at[job] = now
        return kept


_keeper = _LeaseKeeper()
