"""While a backup reads her big keys a page at a time, each `Change` notes what it writes there.

The backup then reads just those parts again, in one last step, and so holds one instant.
"""

KEY = "ff:touched"
"""A hash that exists during a backup. A field is a key, or a key, a new line and a member of it.

For a list that was added to, the member is empty and the value is the length that it had before.
"""
BULK = ("journal", "diary", "search", "memory", "memories", "trace", "seen")
"""The families of keys that grow large. Write to them only through a `Change`."""

IS_BULK = f"""
local BULK = {{{", ".join(f"{family} = true" for family in BULK)}}}
local function is_bulk(key) return BULK[key:match('^ff:(%a+):') or ''] end
"""
NOTE = f"""
if redis.call('EXISTS', '{KEY}') == 1 then
  {IS_BULK}
  local steps = {{HSET = 2, HINCRBY = 2, HDEL = 1, SADD = 1, SREM = 1, ZADD = 1, ZREM = 1}}
  local function note(field, value) redis.call('HSETNX', '{KEY}', field, value or '') end
  for _, command in ipairs(commands) do
    local name, key = command[1], command[2]
    if steps[name] then
      local last = is_bulk(key) and #command or 0
      for at = 3, last, steps[name] do note(key .. '\\n' .. command[at]) end
    elseif name == 'RPUSH' then
      if is_bulk(key) then note(key .. '\\n', redis.call('LLEN', key)) end
    else
      local last = ({{DEL = #command, UNLINK = #command, RENAME = 3}})[name] or 2
      for at = 2, last do if is_bulk(command[at]) then note(command[at]) end end
    end
  end
end
"""
"""Lua, to run before `commands` do."""
