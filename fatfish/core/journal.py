"""The one verbatim record of what was said. History, diary pages and notes are rendered from it.

Each scope has its lines in a `Timeline`, and a log of the conversation in the order it was
appended. Cursors are positions in that log, which never shift: a removed line leaves a gap.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import compress
from math import inf

from more_itertools import chunked
from pydantic import TypeAdapter

from fatfish.core import events
from fatfish.core.app import App
from fatfish.core.line import CONVERSATION, EXTRA_LABELS, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Script
from fatfish.core.text import folded
from fatfish.core.timeline import Timeline

SCOPES = "ff:scopes"
SHARED_REVISION = "ff:revision"
PAGE = 1000
LONGEST_REMEMBERED = 1000
_LINES = TypeAdapter(list[Line], config=Line.model_config)

_READ_LOG = Script("""
local lines, log, start, most = ARGV[1], ARGV[2], tonumber(ARGV[3]), tonumber(ARGV[4])
if ARGV[5] == '1' then start = math.max(start, redis.call('LLEN', log) - most) end
local ids = redis.call('LRANGE', log, start, start + most - 1)
return {start, #ids > 0 and redis.call('HMGET', lines, unpack(ids)) or {}}
""")


def key(scope: Scope, part: str = "lines") -> str:
    return f"ff:journal:{scope}:{part}"


def _timeline(scope: Scope) -> Timeline:
    return Timeline(key(scope), key(scope, "times"))


def append(change: Change, scope: Scope, line: Line) -> None:
    _timeline(scope).add(change, line.id, line.at.timestamp(), line.dump())
    if line.kind in CONVERSATION:
        change.rpush(key(scope, "log"), line.id)
    _note_chatter(change, scope, line)
    change.sadd(SCOPES, scope)
    if scope.is_owner:
        events.emit(change, "line", id=line.id)


def insert(change: Change, scope: Scope, lines: Sequence[Line]) -> None:
    """File lines from elsewhere by their time. They stay out of the log that jobs follow."""
    for line in lines:
        _timeline(scope).put(change, line.id, line.at.timestamp(), line.dump())
        _note_chatter(change, scope, line)
    change.sadd(SCOPES, scope)


def _note_chatter(change: Change, scope: Scope, line: Line) -> None:
    if line.kind == "chatter":
        change.zadd(key(scope, "chatter"), {line.id: line.at.timestamp()})


def replace(change: Change, scope: Scope, line: Line) -> None:
    """Rewrite a line in place, unless it has been removed meanwhile."""
    change.require("HEXISTS", key(scope), line.id, equals=1)
    _timeline(scope).put(change, line.id, line.at.timestamp(), line.dump())
    if scope.is_owner:
        events.emit(change, "revised")


def remove(change: Change, scope: Scope, ids: Iterable[str]) -> None:
    for some in chunked(ids, PAGE):
        _timeline(scope).remove(change, some)
        change.zrem(key(scope, "chatter"), *some)
    revise(change, scope)


def pack(app: App, change: Change, scope: Scope) -> bool:
    """Compress some old lines. Returns whether there were any to."""
    return _timeline(scope).pack(app.db, change)


def revise(change: Change, scope: Scope) -> None:
    """Say that something known was corrected or removed: the next prompt is built afresh."""
    change.incr(key(scope, "revision"))
    if scope.is_owner:
        events.emit(change, "revised")


def revise_all(change: Change) -> None:
    """The same for something that every scope's prompt shows."""
    change.incr(SHARED_REVISION)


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
    records = _timeline(scope).resolved(app.db, stored)
    positions = compress(range(first, first + len(records)), records)
    lines = _parsed_often(records) if newest else _parsed(records)
    return dict(zip(positions, lines, strict=True)), first + len(records)


def ids_from(app: App, scope: Scope, start: int) -> list[str]:
    """The ids of the conversation from position `start`, those of removed lines among them."""
    return app.db.lrange(key(scope, "log"), start, -1)


def get(app: App, scope: Scope, ids: Iterable[str]) -> list[Line]:
    """Those of these lines that still exist, in order."""
    return list(_parsed(_timeline(scope).get(app.db, ids)))


def between(
    app: App, scope: Scope, start: datetime | None = None, end: datetime | None = None
) -> Iterator[Line]:
    """Lines of every kind with `start <= at < end`, oldest first."""
    low, high = start.timestamp() if start else -inf, end.timestamp() if end else inf
    return _parsed(_timeline(scope).scan(app.db, low, high))


def latest(app: App, scope: Scope, count: int, skip: int = 0) -> list[Line]:
    """The last `count` lines of every kind before the last `skip`, oldest first."""
    return list(_parsed(_timeline(scope).latest(app.db, count, skip)))


def since(app: App, scope: Scope, start: datetime, most: int) -> list[Line]:
    """The last `most` lines of every kind with `start <= at`, oldest first."""
    return list(_parsed(_timeline(scope).latest(app.db, most, low=start.timestamp())))


def containing(app: App, scope: Scope, *texts: str) -> Iterator[Line]:
    """Lines of every kind whose content holds any of `texts`, newest first.

    Case and the width of letters and digits do not count. Only lines that match are parsed.
    """
    wanted = [folded(text) for text in texts if text]
    if not wanted:
        return
    records = _timeline(scope).scan(app.db, newest_first=True, matching=clue(wanted))
    for line in _parsed(records):
        content = folded(line.content)
        if any(text in content for text in wanted):
            yield line


def clue(texts: Iterable[str]) -> re.Pattern[str]:
    """What the JSON of a line must match if its content holds one of these folded texts."""
    labels, clues = " ".join(EXTRA_LABELS.values()), []
    for text in texts:
        # JSON spells some characters otherwise, and `content` adds brackets and labels.
        pieces = (one for one in re.split(r'["\\\x00-\x20\[\]:]', text) if one not in labels)
        clues.append("".join(map(_any_width, max(pieces, key=len, default="")[:20])))
    return re.compile("|".join(clues), re.IGNORECASE)


def _any_width(character: str) -> str:
    is_narrow = "!" <= character <= "~"
    return f"[{re.escape(character)}{chr(ord(character) + 0xFEE0) if is_narrow else ''}]"


def count(app: App, scope: Scope) -> int:
    return app.db.hlen(key(scope))


def chatter(app: App, scope: Scope, since: datetime, most: int) -> list[Line]:
    """The last group lines that were not for her, oldest first."""
    ids = app.db.zrevrangebyscore(key(scope, "chatter"), "+inf", since.timestamp(), 0, most)
    return get(app, scope, ids[::-1])


def old_chatter(app: App, scope: Scope, before: datetime) -> list[str]:
    return app.db.zrangebyscore(key(scope, "chatter"), "-inf", f"({before.timestamp()}")


def _parsed(records: Iterable[str]) -> Iterator[Line]:
    for some in chunked(filter(None, records), 200):
        yield from _LINES.validate_json(f"[{','.join(some)}]")


def _parsed_often(records: Iterable[str]) -> Iterator[Line]:
    """Each turn reads the last one's history again. The record is the key, so none goes stale."""
    for record in filter(None, records):
        is_short = len(record) <= LONGEST_REMEMBERED
        yield _remembered(record) if is_short else Line.model_validate_json(record)


@lru_cache(maxsize=1024)
def _remembered(record: str) -> Line:
    return Line.model_validate_json(record)
