"""Where memories are kept. Only this module writes them, so the indexes agree."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from hashlib import blake2b
from typing import Any

from more_itertools import chunked, map_reduce

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Read
from fatfish.core.text import label
from fatfish.memory import comparing, decay
from fatfish.memory.record import KINDS, Memory, MemoryKind
from fatfish.search.corpus import Corpus, Document

SCOPES = "ff:memories:scopes"
ONCE_SHARED = "ff:memories:once-shared"
"""The ids of memories that other scopes' prompts may have held, for a delete to follow."""
CONSOLIDATE = "background.consolidate"
CONSOLIDATION_CHECK = timedelta(minutes=1)
# Every prompt is built afresh each day, so nothing needs to ride beside it for longer.
FRESH_FOR, FRESH_CHARS, LINE_OVERHEAD = timedelta(hours=25), 500, 16


@dataclass(frozen=True)
class Counts:
    active: int
    archived: int
    unverified: int
    by_kind: dict[MemoryKind, int]


def key(scope: Scope, part: str) -> str:
    return f"ff:memories:{scope}:{part}"


def corpus(scope: Scope) -> Corpus:
    return Corpus(scope, "memory")


def add(change: Change, memories: Iterable[Memory]) -> None:
    """Store new memories as they are. The next prompt is built afresh."""
    for scope, some in map_reduce(memories, lambda memory: memory.scope).items():
        _add(change, scope, some)
        _revise(change, *some)


def learn(app: App, change: Change, scope: Scope, memories: Sequence[Memory]) -> None:
    """Store a few new memories. They ride beside the cached prompt until there are too many."""
    if not memories:
        return
    _add(change, scope, memories)
    riding = [*(fresh(app, scope, app.db.lrange(key(scope, "fresh"), 0, -1))), *memories]
    if sum(len(one.text) + len(one.name) + LINE_OVERHEAD for one in riding) > FRESH_CHARS:
        change.delete(key(scope, "fresh"))
        journal.revise(change, scope)
    else:
        change.rpush(key(scope, "fresh"), *(one.token for one in memories))
        change.expire(key(scope, "fresh"), FRESH_FOR)


def save(change: Change, memory: Memory, before: Memory) -> None:
    """Store a changed memory, unless someone else has changed it since `before`."""
    scope = memory.scope
    _unfile(change, before)
    memory.version = before.version + 1
    _file(change, memory)
    if not memory.is_recallable:
        corpus(scope).remove(change, memory.token)
    elif _document(memory) != _document(before) or not before.is_recallable:
        corpus(scope).put(change, _document(memory))
    if before.text != memory.text:
        _note_changed(change, scope, [memory])
    if _standing(before) != _standing(memory):
        _revise(change, memory, before)


def drop(change: Change, memory: Memory) -> None:
    """Remove the record, its history and its vector. `forgetting` removes its traces."""
    _unfile(change, memory)
    change.delete(memory.key())
    change.zrem(key(memory.scope, "changed"), memory.token)
    change.hdel(key(memory.scope, "stars"), memory.token)
    corpus(memory.scope).remove(change, memory.token)
    _revise(change, memory)


def refile(change: Change, memory: Memory) -> None:
    """Enter it in any index that did not exist when it was stored."""
    change.require("HGET", memory.key(), "version", equals=memory.version)
    for index, score in _indexes(memory).items():
        change.zadd(key(memory.scope, index), {memory.token: score}, nx=True)


def marks(memory: Memory) -> list[str]:
    """What a later statement finds it by without a search: its topic, and its texts old and new."""
    if not memory.is_recallable:
        return []
    texts = [memory.text, *(version.text for version in memory.history)]
    names = [*map(comparing.canonical, texts), *([f"#{topic}"] if (topic := memory.topic) else [])]
    whose = memory.speaker if memory.verified else "unverified"
    return [blake2b(f"{whose} {name}".encode(), digest_size=8).hexdigest() for name in names]


def load(app: App, scope: Scope, tokens: Iterable[str]) -> list[Memory]:
    return Memory.load_many(app.db, (f"{scope}:{token}" for token in tokens))


def ranked(app: App, scope: Scope, index: str, limit: int, skip: int = 0) -> list[Memory]:
    """The top of one index."""
    return load(app, scope, app.db.zrevrange(key(scope, index), skip, skip + limit - 1))


def every(app: App, scope: Scope, *indexes: str) -> Iterator[Memory]:
    """Oldest first: by default the active ones, then the archive."""
    for index in indexes or ("active", "archived"):
        for tokens in chunked(app.db.zrange(key(scope, index), 0, -1), 500):
            yield from load(app, scope, tokens)


def fresh_reads(scope: Scope) -> list[Read]:
    """Whether it has any memory, and the tokens of those that a cached prompt may lack."""
    return [("EXISTS", key(scope, "active")), ("LRANGE", key(scope, "fresh"), "0", "-1")]


def fresh(app: App, scope: Scope, tokens: list[str]) -> list[Memory]:
    found = load(app, scope, tokens) if tokens else []
    return [memory for memory in found if memory.state == "active" and memory.verified]


def weighty(app: App, scope: Scope, most: int) -> list[Memory]:
    """The `most` active ones of highest importance, with the latest and the latest dated."""
    fields = (Memory.make_key(f"{scope}:*->{name}") for name in ("pinned", "importance"))
    rows: Any = app.db.sort(key(scope, "active"), by="nosort", get=["#", *fields], groups=True)
    usual, some = Memory.model_fields["importance"].default, most // 8 + 1
    tokens = [row[0] for row in rows[-some:]]
    if len(rows) > most:
        tokens += app.db.zrevrange(key(scope, "dated"), 0, some)
        rows.sort(key=lambda row: (bool(row[1]), float(row[2] or usual)))
    return load(app, scope, dict.fromkeys([*tokens, *(row[0] for row in rows[-most:])]))


def recent(
    app: App, scope: Scope, kind: MemoryKind, since: datetime, limit: int = 20
) -> list[Memory]:
    """Verified memories of one kind that were said since then, newest first."""
    index = key(scope, f"active:{kind}")
    tokens = app.db.zrevrangebyscore(index, "+inf", since.timestamp(), 0, limit)
    return [memory for memory in load(app, scope, tokens) if memory.verified]


def dates(app: App, scope: Scope) -> list[Memory]:
    """Birthdays and anniversaries."""
    return list(every(app, scope, "dates"))


def events(app: App, scope: Scope, first: date, last: date) -> list[Memory]:
    """What the person told of that falls on or spans any of these days, the soonest first.

    Each lasts from `min(memory.days)` to `max(memory.days)`. Yearly ones are in `dates`.
    """
    tokens = app.db.zrangebyscore(key(scope, "dated"), first.toordinal(), "+inf")
    found = (memory for memory in load(app, scope, tokens) if min(memory.days) <= last)
    return sorted(found, key=lambda memory: min(memory.days))


def portrait(app: App, scope: Scope, limit: int = 40) -> list[Memory]:
    """Who the person is and what they like, the weightiest first."""
    return ranked(app, scope, "portrait", limit)


def outdated(app: App, scope: Scope, line_ids: Iterable[str]) -> set[str]:
    """Those of these journal lines that say something since corrected or retracted."""
    ids = list(line_ids)
    counts = app.db.hmget(key(scope, "outdated"), ids) if ids else []
    return {id for id, count in zip(ids, counts, strict=True) if int(count or 0) > 0}


def counts(app: App, scope: Scope) -> Counts:
    pipe = app.db.pipeline(transaction=False)
    for index in ("active", "archived", "unverified", *(f"active:{kind}" for kind in KINDS)):
        pipe.zcard(key(scope, index))
    active, archived, unverified, *by_kind = pipe.execute()
    return Counts(active, archived, unverified, dict(zip(KINDS, by_kind, strict=True)))


def scopes(app: App) -> list[Scope]:
    return sorted(map(Scope, app.db.smembers(SCOPES)))


def _indexes(memory: Memory) -> dict[str, float]:
    shelf = "active" if memory.state == "active" else "archived"
    found = dict.fromkeys([shelf, f"{shelf}:{memory.kind}"], memory.last_seen)
    if memory.is_recallable and not memory.verified:
        found["unverified"] = memory.last_seen
    if memory.state == "active" and memory.verified:
        if memory.kind in ("profile", "preference") or decay.never_fades(memory):
            weight = memory.importance + memory.pinned + (memory.kind == "profile") / 4
            found["portrait"] = weight
        if memory.shared:
            found["shared"] = memory.last_seen
        if memory.recurs:
            found["dates"] = memory.last_seen
        elif days := memory.days:
            found["dated"] = max(days).toordinal()
    return found


def _add(change: Change, scope: Scope, memories: Sequence[Memory]) -> None:
    for memory in memories:
        _file(change, memory)
    corpus(scope).put(change, *(_document(one) for one in memories if one.is_recallable))
    _note_changed(change, scope, memories)


def _revise(change: Change, *versions: Memory) -> None:
    journal.revise(change, versions[0].scope)
    if any(memory.shared for memory in versions):
        journal.revise_all(change)


def _note_changed(change: Change, scope: Scope, memories: Iterable[Memory]) -> None:
    for some in chunked(memories, 500):
        change.zadd(key(scope, "changed"), {memory.token: memory.last_seen for memory in some})
    change.sadd(SCOPES, scope)
    change.owe(CONSOLIDATE, scope, clock.now() + CONSOLIDATION_CHECK)


def _file(change: Change, memory: Memory) -> None:
    scope = memory.scope
    memory.put(change)
    for index, score in _indexes(memory).items():
        change.zadd(key(scope, index), {memory.token: score})
    for mark in marks(memory):
        change.hset(key(scope, "marks"), mark, memory.token)
    if memory.shared:
        change.sadd(ONCE_SHARED, memory.id)
    _count_outdated(change, memory, 1)


def _unfile(change: Change, memory: Memory) -> None:
    change.require("HGET", memory.key(), "version", equals=memory.version)
    for index in _indexes(memory):
        change.zrem(key(memory.scope, index), memory.token)
    for mark in marks(memory):
        change.hdel(key(memory.scope, "marks"), mark)
    _count_outdated(change, memory, -1)


def _count_outdated(change: Change, memory: Memory, step: int) -> None:
    """A count, since one line may stand behind several memories."""
    is_wrong = not (memory.is_recallable or memory.merged)
    for line_id in memory.past_line_ids.union(memory.line_ids if is_wrong else ()):
        change.hincrby(key(memory.scope, "outdated"), line_id, step)


def _document(memory: Memory) -> Document:
    text = f"{label(memory.name)}：{memory.text}" if memory.name else memory.text
    at = clock.from_stamp(memory.valid_from)
    return Document(memory.token, text, at, memory.cues, faded=memory.state == "faded")


def _standing(memory: Memory) -> tuple[object, ...]:
    """What a prompt that is already built may rely on."""
    trust = memory.verified, memory.confirmed, memory.pinned, memory.shared
    return memory.text, memory.state, memory.kind, trust
