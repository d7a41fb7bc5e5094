"""Her keys at one instant, as JSON Lines that any Redis version can take back, and the way back.

A line is `{"key", "type", "ttl", "values"}`, and a big key takes several. `values` is what HSET,
SADD, RPUSH or SET take; for a sorted set it is member, score, member, score.
"""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Literal, Self

from more_itertools import chunked
from pydantic import Field, model_validator
from redis import RedisError

from fatfish.core import format
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.errors import Conflict
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.search.corpus import Corpus
from fatfish.upkeep.backup import keys

PATIENCE_SECONDS = 600
STAGED_FOR = timedelta(hours=6)
"""What a restore that was killed had loaded is gone by itself after this."""

_STARTS_WITH_ANY = """
local function starts_with_any(key, prefixes)
  for _, prefix in ipairs(prefixes) do
    if key:sub(1, #prefix) == prefix then return true end
  end
end
"""
# Streams are left out: they only tell running processes what has changed.
_READ = f"""{_STARTS_WITH_ANY}
local function scanned(command)
  return function(key, cursor)
    local page = redis.call(command, key, cursor, 'COUNT', 500)
    return page[2], page[1] ~= '0' and page[1]
  end
end
local function ranged(command, ...)
  local options = {{...}}
  return function(key, start)
    local values = redis.call(command, key, start, start + 499, unpack(options))
    return values, #values >= 500 and start + 500
  end
end
-- Each gives a page, and where the next begins. Whole keys would make Lua's heap many times bigger.
local reads = {{
  string = function(key) return {{redis.call('GET', key)}} end,
  hash = scanned('HSCAN'), set = scanned('SSCAN'),
  list = ranged('LRANGE'), zset = ranged('ZRANGE', 'WITHSCORES'),
}}
local found, lines, size = {{redis.call('GET', '{SETTINGS_KEY}') or '{{}}'}}, {{}}, 0
local function flush()
  if size > 0 then found[#found + 1] = table.concat(lines, '\\n') .. '\\n' end
  lines, size = {{}}, 0
end
local function write(key, kind, ttl, values)
  local some, bytes = {{}}, 0
  for at, value in ipairs(values) do
    some[#some + 1], bytes = value, bytes + #value
    if at == #values or (at % 2 == 0 and bytes > 65536) then
      lines[#lines + 1] = cjson.encode({{key = key, type = kind, ttl = ttl, values = some}})
      size, some, bytes = size + #lines[#lines], {{}}, 0
      if size > 1048576 then flush() end
    end
  end
end
for _, key in ipairs(redis.call('KEYS', '{keys.OURS}*')) do
  local kind = redis.call('TYPE', key).ok
  if reads[kind] and key ~= '{SETTINGS_KEY}' and not starts_with_any(key, ARGV) then
    local ttl, position, values = redis.call('PTTL', key), 0, nil
    repeat
      values, position = reads[kind](key, position)
      write(key, kind, ttl, values)
    until not position
  end
end
flush()
return found
"""
_SWAP = f"""{_STARTS_WITH_ANY}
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
"""
_WRITES = {"string": "SET", "hash": "HSET", "set": "SADD", "list": "RPUSH", "zset": "ZADD"}


class Entry(Data):
    key: str = Field(pattern=f"^{keys.OURS}")
    type: Literal["string", "hash", "set", "list", "zset"]
    ttl: int = Field(-1, ge=-1, le=10**13)
    """Milliseconds that it had left, or -1."""
    values: list[str] = Field(min_length=1)

    @model_validator(mode="after")
    def _fits_its_type(self) -> Self:
        is_paired = self.type in ("hash", "zset")
        if (is_paired and len(self.values) % 2) or (self.type == "string" and self.values[1:]):
            raise ValueError("the values do not fit the type")
        if self.type == "zset" and any(math.isnan(float(score)) for score in self.values[1::2]):
            raise ValueError("a score is not a number")
        return self

    @classmethod
    def string(cls, key: str, value: object) -> Self:
        return cls(key=key, type="string", values=[str(value)])


@dataclass(frozen=True)
class Snapshot:
    settings: dict[str, Any]
    """With their secrets. Empty if they cannot be read."""
    blocks: list[bytes]
    """Whole lines, of every other key."""

    def entries(self) -> Iterator[Entry]:
        return (Entry.model_validate_json(n) for block in self.blocks for n in block.splitlines())


def take(app: App) -> Snapshot:
    """Redis serves nobody else meanwhile, which is what makes it consistent."""
    settings, *blocks = _run(app, _READ, *keys.LOCAL, *keys.VOID)
    return Snapshot(settings_tree(settings), blocks)


def settings_tree(stored: str | bytes | None) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(tree := json.loads(stored or ""), dict):
            return tree
    return {}


def replace(app: App, entries: Iterable[Entry], kept: Sequence[str], version: int) -> None:
    """Put `entries` in the place of every key that starts with none of `kept`, all at once.

    They are loaded beside her data first, so that a failure on the way changes nothing. Raises
    `Conflict` unless the store is then still in the format `version`.
    """
    stage, staged = f"ff-staged:{new_id()}:", set[str]()
    try:
        _load(app, entries, stage, staged)
        if not _run(app, _SWAP, stage, len(staged), version, *kept):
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


def _run(app: App, script: str, *arguments: str | int) -> Any:
    """On a connection of its own, which waits for as long as a big store takes and gives bytes."""
    pool = app.db.connection_pool
    options = {"socket_timeout": PATIENCE_SECONDS, "decode_responses": False}
    connection = pool.connection_class(**pool.connection_kwargs | options)
    try:
        connection.send_command("EVAL", script, 0, *arguments)
        return connection.read_response()
    finally:
        connection.disconnect()
