"""The one verbatim record of what was said. History, diary pages and notes are rendered from it.

Each scope has its lines by id, an index by time, and a log of the conversation in the order it was
appended. Cursors are positions in that log, which never shift: a removed line leaves a gap.
"""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import compress

from more_itertools import chunked
from pydantic import TypeAdapter

from fatfish.core import events
from fatfish.core.app import App
from fatfish.core.line import CONVERSATION, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Script
from fatfish.core.text import folded

SCOPES = "ff:scopes"
PAGE = 1000
_LINES = TypeAdapter(list[Line], config=Line.model_config)

_READ_LOG = Script("""
local lines, log, start, most = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
if ARGV[5] == '1' then start = math.max(start, redis.call('LLEN', log) - most) end
local ids = redis.call('LRANGE', log, start, start + most - 1)
return {start, #ids > 0 and redis.call('HMGET', lines, unpack(ids)) or {}}
""")


def key(scope: Scope, part: str = "lines") -> str:
    return f"ff:journal:{scope}:{part}"


def append(change: Change, scope: Scope, line: Line) -> None:
    _file(change, scope, line)
    if line.kind in CONVERSATION:
        change.rpush(key(scope, "log"), line.id)
    change.sadd(SCOPES, scope)
    if scope.is_owner:
        events.emit(change, "line", id=line.id)


def insert(change: Change, scope: Scope, lines: Sequence[Line]) -> None:
    """File lines from elsewhere by their time. They stay out of the log that jobs follow."""
    for line in lines:
        _file(change, scope, line)
    change.sadd(SCOPES, scope)


def _file(change: Change, scope: Scope, line: Line) -> None:
    change.hset(key(scope), line.id, line.dump())
    change.zadd(key(scope, "times"), {line.id: line.at.timestamp()})
    if line.kind == "chatter":
        change.zadd(key(scope, "chatter"), {line.id: line.at.timestamp()})


def replace(change: Change, scope: Scope, line: Line) -> None:
    """Rewrite a line in place, unless it has been removed meanwhile."""
    change.require("HEXISTS", key(scope), line.id, equals=1)
    change.hset(key(scope), line.id, line.dump())


def remove(change: Change, scope: Scope, ids: Iterable[str]) -> None:
    for some in chunked(ids, PAGE):
        change.hdel(key(scope), *some)
        change.zrem(key(scope, "times"), *some)
        change.zrem(key(scope, "chatter"), *some)
    revise(change, scope)


def revise(change: Change, scope: Scope) -> None:
    """Say that something known was corrected or removed: the next prompt is built afresh."""
    change.incr(key(scope, "revision"))
    if scope.is_owner:
        events.emit(change, "revised")


def revision(app: App, scope: Scope) -> str | None:
    return app.db.get(key(scope, "revision"))


def require_revision(change: Change, scope: Scope, read: str | None) -> None:
    """Commit only if nothing was corrected or removed since `revision` gave `read`."""
    change.require("GET", key(scope, "revision"), equals=read)


def scopes(app: App) -> list[Scope]:
    return sorted(map(Scope, app.db.smembers(SCOPES)))


def length(app: App, scope: Scope) -> int:
    """The position that the next line of the conversation will get."""
    return app.db.llen(key(scope, "log"))


def read(
    app: App, scope: Scope, start: int, most: int = PAGE, *, newest: bool = False
) -> tuple[dict[int, Line], int]:
    """The conversation from position `start`, by position, and the position to read on from.

    If there are more than `most` lines, gives the oldest of them, or else the `newest`.
    """
    if most < 1:
        return {}, start
    first, stored = _READ_LOG(app.db, key(scope), key(scope, "log"), start, most, int(newest))
    lines = dict(
        zip(compress(range(first, first + len(stored)), stored), _parsed(stored), strict=True)
    )
    return lines, first + len(stored)


def get(app: App, scope: Scope, ids: Iterable[str]) -> list[Line]:
    """Those of these lines that still exist, in order."""
    return list(_lines(app, scope, ids))


def between(
    app: App, scope: Scope, start: datetime | None = None, end: datetime | None = None
) -> Iterator[Line]:
    """Lines of every kind with `start <= at < end`, oldest first."""
    low, high = start.timestamp() if start else "-inf", f"({end.timestamp()}" if end else "+inf"
    return _lines(app, scope, app.db.zrangebyscore(key(scope, "times"), low, high))


def latest(app: App, scope: Scope, count: int, skip: int = 0) -> list[Line]:
    """The last `count` lines of every kind before the last `skip`, oldest first."""
    return get(app, scope, app.db.zrevrange(key(scope, "times"), skip, skip + count - 1)[::-1])


def since(app: App, scope: Scope, start: datetime, most: int) -> list[Line]:
    """The last `most` lines of every kind with `start <= at`, oldest first."""
    ids = app.db.zrevrangebyscore(key(scope, "times"), "+inf", start.timestamp(), 0, most)
    return get(app, scope, ids[::-1])


def containing(app: App, scope: Scope, *texts: str) -> Iterator[Line]:
    """Lines of every kind whose content holds any of `texts`, newest first.

    Case and the width of letters and digits do not count. Only lines that match are parsed.
    """
    wanted = [folded(text) for text in texts if text]
    for line in _lines(app, scope, app.db.zrevrange(key(scope, "times"), 0, -1)):
        if any(text in folded(line.content) for text in wanted):
            yield line


def count(app: App, scope: Scope) -> int:
    return app.db.zcard(key(scope, "times"))


def chatter(app: App, scope: Scope, since: datetime, most: int) -> list[Line]:
    """The last group lines that were not for her, oldest first."""
    ids = app.db.zrevrangebyscore(key(scope, "chatter"), "+inf", since.timestamp(), 0, most)
    return get(app, scope, ids[::-1])


def _lines(app: App, scope: Scope, ids: Iterable[str]) -> Iterator[Line]:
    for some in chunked(ids, PAGE):
        yield from _parsed(app.db.hmget(key(scope), some))


def _parsed(stored: Iterable[str | None]) -> list[Line]:
    return _LINES.validate_json(f"[{','.join(filter(None, stored))}]")
