"""Her keys at one instant, as JSON Lines that any Redis version can take back.

A line is `{"key", "type", "ttl", "values"}`, and a big key takes several. `values` is what HSET,
SADD, RPUSH or SET take; for a sorted set it is member, score, member, score.

The big keys are read a page at a time into a scratch file, while she goes on working. One last
script reads the small keys, and whatever was written to the big ones meanwhile (`core.touched`).
"""

import errno
import json
import math
import os
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, Self

from more_itertools import chunked, flatten
from pydantic import Field, model_validator
from redis import RedisError

from fatfish.core import touched
from fatfish.core.app import SETTINGS_KEY, App
from fatfish.core.errors import Conflict
from fatfish.core.ids import new_id
from fatfish.core.record import Data
from fatfish.core.store import Script
from fatfish.upkeep.backup import keys

SPARE_BYTES = 16 << 20
"""Left free on the disk, for Redis's own file."""
NOTED_FOR_SECONDS = 120
"""After the last page, should the backup be killed."""

STARTS_WITH_ANY = """
local function starts_with_any(key, prefixes)
  for _, prefix in ipairs(prefixes) do
    if key:sub(1, #prefix) == prefix then return true end
  end
end
"""
# Streams are left out: they only tell running processes what has changed.
_WRITING = """
local function scanned(command)
  return function(key, cursor)
    local page = redis.call(command, key, cursor, 'COUNT', 100)
    return page[2], page[1] ~= '0' and page[1]
  end
end
-- Each gives a page, and where the next begins.
local reads = {
  string = function(key) return {redis.call('GET', key)} end,
  hash = scanned('HSCAN'), set = scanned('SSCAN'), zset = scanned('ZSCAN'),
  list = function(key, start)
    local values = redis.call('LRANGE', key, start, start + 499)
    return values, #values == 500 and start + 500
  end,
}
local lines, size = {}, 0
local function write(key, kind, values)
  local some, bytes, ttl = {}, 0, redis.call('PTTL', key)
  for at, value in ipairs(values) do
    some[#some + 1], bytes = value, bytes + #value
    if at == #values or (at % 2 == 0 and bytes > 65536) then
      lines[#lines + 1] = cjson.encode({key = key, type = kind, ttl = ttl, values = some})
      size, some, bytes = size + #lines[#lines], {}, 0
    end
  end
end
-- Returns where to go on from, if `most` bytes came before the key's end.
local function write_key(key, position, most)
  local kind, values = redis.call('TYPE', key).ok, nil
  while reads[kind] and position do
    if size > most then return position end
    values, position = reads[kind](key, position)
    write(key, kind, values)
  end
end
"""
# A Redis that is full lets a script write once it has deleted. One that cannot save refuses every
# write, and then there is nothing to note.
_ENLIST = f"""
local function enlist(name)
  redis.pcall('HDEL', '{touched.KEY}', name)
  return redis.pcall('HSET', '{touched.KEY}', name, '') == 1
end
"""
_BEGIN = Script(f"""{_ENLIST}
if not enlist(ARGV[1]) then return 0 end
redis.call('HINCRBY', '{touched.KEY}', 'backups', 1)
return redis.call('EXPIRE', '{touched.KEY}', {NOTED_FOR_SECONDS})
""")
_END = Script(f"""
if redis.call('HDEL', '{touched.KEY}', ARGV[1]) == 0 then return end
if redis.call('HINCRBY', '{touched.KEY}', 'backups', -1) == 0 then
  redis.call('UNLINK', '{touched.KEY}')
end
""")
_PAGE = Script(f"""{_WRITING}
if redis.call('TTL', '{touched.KEY}') < {NOTED_FOR_SECONDS - 5} then
  redis.pcall('EXPIRE', '{touched.KEY}', {NOTED_FOR_SECONDS})
end
for at = 2, #ARGV do
  local position = write_key(ARGV[at], at == 2 and ARGV[1] or 0, 262144)
  if position then return {{at - 2, position, lines}} end
end
return {{#ARGV - 1, 0, lines}}
""")
_LAST = Script(f"""{_WRITING}{STARTS_WITH_ANY}{touched.IS_BULK}{_ENLIST}
local name, has_begun, left_out = ARGV[1], ARGV[2] == '1', {{unpack(ARGV, 3)}}
if has_begun and redis.call('HEXISTS', '{touched.KEY}', name) == 0 then return false end
if not has_begun and enlist(name) then return redis.call('DEL', '{touched.KEY}') and false end
local noted = redis.call('HGETALL', '{touched.KEY}')
for at = 1, #noted, 2 do
  local key, member = noted[at]:match('^([^\\n]*)\\n(.*)$')
  if not key then
    if is_bulk(noted[at]) then write_key(noted[at], 0, math.huge) end
  elseif redis.call('HEXISTS', '{touched.KEY}', key) == 0 then
    local kind = redis.call('TYPE', key).ok
    if kind == 'list' then
      write_key(key, noted[at + 1], math.huge)
    elseif kind == 'set' then
      if redis.call('SISMEMBER', key, member) == 1 then write(key, kind, {{member}}) end
    else
      local value = redis.call(kind == 'hash' and 'HGET' or 'ZSCORE', key, member)
      if value then write(key, kind, {{member, value}}) end
    end
  end
end
for _, key in ipairs(redis.call('KEYS', '{keys.OURS}*')) do
  if not (is_bulk(key) or key == '{SETTINGS_KEY}' or starts_with_any(key, left_out)) then
    write_key(key, 0, math.huge)
  end
end
return {{redis.call('GET', '{SETTINGS_KEY}') or '{{}}', noted, lines}}
""")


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


def take(app: App, folder: Path) -> Iterator[Entry]:
    """The settings first, with their secrets. The nameless scratch file is in `folder`."""
    name = f"backup {new_id()}"
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n", dir=folder) as scratch:
        has_begun = _BEGIN(app.db, name)
        try:
            for lines in _pages(app):
                require_room(folder, 0)
                scratch.writelines(f"{line}\n" for line in lines)
            last = _LAST(app.db, name, has_begun, *keys.LOCAL, *keys.VOID)
        finally:
            with suppress(RedisError):
                _END(app.db, name)
        if not last:
            raise Conflict  # her data was replaced meanwhile, or some writes were not noted
        settings, noted, lines = last
        yield Entry.string(SETTINGS_KEY, settings)
        scratch.seek(0)
        yield from _untouched(map(Entry.model_validate_json, scratch), noted)
        yield from map(Entry.model_validate_json, lines)


def require_room(folder: Path, size: int) -> None:
    if shutil.disk_usage(folder).free < size + SPARE_BYTES:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(folder))


def settings_tree(stored: str | bytes | None) -> dict[str, Any]:
    with suppress(ValueError):
        if isinstance(tree := json.loads(stored or ""), dict):
            return tree
    return {}


def _pages(app: App) -> Iterator[list[str]]:
    bulk = tuple(f"{keys.OURS}{family}:" for family in touched.BULK)
    found = {key for key in app.db.scan_iter(count=1000) if key.startswith(bulk)}
    for some in chunked(found, 300):
        position = 0
        while some:
            done, position, lines = _PAGE(app.db, position, *some)
            del some[:done]
            yield lines


def _untouched(entries: Iterable[Entry], noted: list[str]) -> Iterator[Entry]:
    """The entries, without what the last script has read again."""
    whole, members = set[str](), defaultdict[str, dict[str, str]](dict)
    for field, value in chunked(noted, 2):
        key, is_part, member = field.partition("\n")
        if is_part:
            members[key][member] = value
        else:
            whole.add(key)
    passed = defaultdict[str, int](int)
    for entry in entries:
        if (written := members.get(entry.key)) and entry.type == "list":
            entry.values = entry.values[: int(written[""]) - passed[entry.key]]
            passed[entry.key] += len(entry.values)
        elif written:
            items = chunked(entry.values, 1 if entry.type == "set" else 2)
            entry.values = [*flatten(item for item in items if item[0] not in written)]
        if entry.values and entry.key not in whole:
            yield entry
