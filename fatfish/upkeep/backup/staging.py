"""Loading entries beside her data, and then putting them in its place."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta

from more_itertools import chunked
from redis import RedisError

from fatfish.core import format
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.ids import new_id
from fatfish.core.store import Script
from fatfish.search.corpus import Corpus
from fatfish.upkeep.backup import keys
from fatfish.upkeep.backup.snapshot import STARTS_WITH_ANY, Entry

STAGED_FOR = timedelta(hours=6)
"""What a restore that was killed had loaded is gone by itself after this."""

_SWAP = Script(f"""{STARTS_WITH_ANY}
local stage, count, version, kept = ARGV[1], tonumber(ARGV[2]), ARGV[3], {{unpack(ARGV, 4)}}
local staged = redis.call('KEYS', stage .. '{keys.OURS}*')
if #staged ~= count or (redis.call('GET', '{format.KEY}') or version) ~= version then
  return false
end
for _, key in ipairs(redis.call('KEYS', '{keys.OURS}*')) do
  if not starts_with_any(key, kept) then redis.call('UNLINK', key) end
end
for _, from in ipairs(staged) do
  local key = from:sub(#stage + 1)
  local ttl = redis.call('HGET', stage .. 'ttls', key)
  redis.call('RENAME', from, key)
  if ttl then redis.call('PEXPIRE', key, ttl) else redis.call('PERSIST', key) end
end
redis.call('UNLINK', stage .. 'ttls')
return 1
""")
_WRITES = {"string": "SET", "hash": "HSET", "set": "SADD", "list": "RPUSH", "zset": "ZADD"}


def replace(app: App, entries: Iterable[Entry], kept: Sequence[str], version: int) -> None:
    """Put `entries` in the place of every key that starts with none of `kept`, all at once.

    They are loaded beside her data first, so that a failure on the way changes nothing. Raises
    `Conflict` unless the store is then still in the format `version`.
    """
    stage, staged = f"ff-staged:{new_id()}:", set[str]()
    try:
        _load(app, entries, stage, staged)
        if not _SWAP(app.db, stage, len(staged), version, *kept):
            raise Conflict
    except BaseException:
        with suppress(RedisError):
            for some in chunked(["ttls", *staged], 1000):
                app.db.unlink(*(stage + key for key in some))
        raise


def _load(app: App, entries: Iterable[Entry], stage: str, staged: set[str]) -> None:
    pipe, size = app.db.pipeline(transaction=False), 0
    for entry in entries:
        key, values = entry.key, entry.values
        pipe.execute_command(
            _WRITES[entry.type], stage + key, *(values[::-1] if entry.type == "zset" else values)
        )
        if key not in staged:
            staged.add(key)
            pipe.expire(stage + key, STAGED_FOR)
            if entry.ttl >= 0:
                pipe.hset(f"{stage}ttls", key, entry.ttl)
                pipe.expire(f"{stage}ttls", STAGED_FOR)
            if key.startswith("ff:search:") and key.endswith(":documents"):
                # A log that no process has seen makes each of them drop its index of the corpus.
                log = f"{Corpus.named(key.removesuffix(':documents'))}:log"
                staged.add(log)
                pipe.xadd(stage + log, {"mark": new_id(), "ids": ""})
                pipe.expire(stage + log, STAGED_FOR)
        if (size := size + 500 + sum(map(len, values))) > 1 << 19:
            pipe.execute()
            size = 0
    pipe.execute()
