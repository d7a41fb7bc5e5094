"""Who holds which job. A lease lapses unless it is renewed, and each new one has a new fence."""

import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from itertools import chain

from redis import RedisError

from fatfish.core import clock, parking
from fatfish.core.app import READ_LIVE
from fatfish.core.store import Change, Db, Script

SECONDS = 5
LEASES, FENCES, CRASHES = "ff:jobs:lease", "ff:jobs:fence", "ff:jobs:crash"

# Leases run on the server's clock, so that the workers' clocks need not agree.
_PRELUDE = f"""
local LEASES, FENCES, CRASHES, TRIES = '{LEASES}', '{FENCES}', '{CRASHES}', 'ff:jobs:try'
local time = redis.call('TIME')
local now = time[1] + time[2] / 1e6
-- A lease that ends later than this was taken before the clock stepped back.
local latest = now + {SECONDS + 1}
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
CLAIM = Script(f"""{_PRELUDE}
local due, job = ARGV[1], ARGV[2]
if leased(job) then return false end
local abandoned = redis.call('ZSCORE', LEASES, job)
local at = redis.call('ZSCORE', due, job)
if not abandoned and (not at or tonumber(at) > tonumber(ARGV[3])) then return false end
redis.call('ZREM', due, job)
redis.call('ZADD', LEASES, now + {SECONDS}, job)
local fence = redis.call('INCR', 'ff:jobs:counter')
redis.call('HSET', FENCES, job, fence)
return {{fence, redis.call('HINCRBY', CRASHES, job, 1) - 1,
  tonumber(redis.call('HGET', TRIES, job) or 0), {READ_LIVE}}}
""")
RELEASE = Script(f"""{_PRELUDE}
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
    redis.call('ZADD', LEASES, now + {SECONDS}, ARGV[at])
    table.insert(kept, tonumber(ARGV[at + 1]))
  end
end
return kept
""")
FIND_DUE = Script(f"""{_PRELUDE}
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
ANY_DUE = Script(f"""{_PRELUDE}
local found = #lapsed()
for at = 2, #ARGV do found = found + redis.call('ZCOUNT', ARGV[at], '-inf', ARGV[1]) end
return found
""")


def revoke(change: Change, job: str) -> None:
    """Its holder can no longer commit, and this does not count as a crash."""
    change.hdel(FENCES, job)
    change.zrem(LEASES, job)
    change.hdel(CRASHES, job)


class _Keeper:
    """One thread that renews this process's leases, and gives back those that Redis missed."""

    _db: Db

    def __init__(self) -> None:
        self.unreleased: deque[Callable[[], None]] = deque()
        self._renewed_at: dict[tuple[str, int], float] = {}
        self._lock, self._started = threading.Lock(), threading.Lock()

    def hold(self, db: Db, job: str, fence: int, since: float) -> None:
        self._db, self._renewed_at[job, fence] = db, since
        if self._started.acquire(blocking=False):
            threading.Thread(target=self._keep, name="leases", daemon=True).start()

    def drop(self, job: str, fence: int) -> None:
        with self._lock:
            self._renewed_at.pop((job, fence), None)

    def still_holds(self, job: str, fence: int) -> bool:
        age = clock.now().timestamp() - self._renewed_at.get((job, fence), 0)
        return 0 <= age < SECONDS or fence in self._renew([(job, fence)])

    def _keep(self) -> None:
        while True:
            time.sleep(SECONDS / 5)
            with suppress(RedisError):
                if held := list(self._renewed_at):
                    self._renew(held)
                while self.unreleased:
                    self.unreleased.popleft()()

    def _renew(self, held: list[tuple[str, int]]) -> set[int]:
        """Returns the fences that still stand."""
        now, kept = clock.now().timestamp(), set(_RENEW(self._db, *chain(*held)))
        with self._lock:
            for job, fence in held:
                if fence in kept and (job, fence) in self._renewed_at:
                    self._renewed_at[job, fence] = now
        return kept


keeper = _Keeper()
