"""Memory's part in a delete: whole memories, and the single versions of one that stays."""

from collections.abc import Callable, Collection, Iterator
from datetime import datetime, timedelta
from itertools import compress

from more_itertools import chunked

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.ids import new_id
from fatfish.core.record import is_id
from fatfish.core.scope import Scope
from fatfish.core.store import read_all
from fatfish.forgetting.plan import checksum
from fatfish.forgetting.words import Words
from fatfish.memory import revising, store
from fatfish.memory.claims import is_borne_out
from fatfish.memory.record import Memory, Version

PAGE = 500
# A memory is filed by when it was last said, and may cite a message from a little later.
CITES_AHEAD = timedelta(days=1)


def item(memory: Memory) -> Item:
    said = min(memory.first_seen, *(version.valid_from for version in versions(memory)))
    lines = tuple(memory.past_line_ids.union(memory.line_ids))
    at = clock.from_stamp(said)
    return Item("memory", memory.id, memory.text, at, lines, memory.speaker, memory.name)


def versions(memory: Memory) -> list[Version]:
    """The present one is the last."""
    return [*memory.history, memory.as_version(until=0)]


def load(app: App, ids: Collection[str]) -> list[Memory]:
    """Those of these items that are memories."""
    return Memory.load_many(app.db, (id for id in ids if is_id(id) and "~" not in id))


def mentioning(app: App, scope: Scope, words: Words) -> Iterator[Item]:
    """A memory whose sentence has none of the words may still hold them in its past."""
    fields = "text", "snippet", "stored_cues", "stored_history"
    for memory in _scan(app, scope, fields, words.count):
        if words.count(memory.text):
            yield item(memory)
            continue
        for version in versions(memory):
            source = f"{version.snippet} {version.stored_cues}".strip()
            if words.count(version.text):
                yield _part(memory, version, "version", version.text)
            elif words.count(source):
                yield _part(memory, version, "source", source)


def learned_from(app: App, scope: Scope, lines: frozenset[str], since: datetime) -> Iterator[Item]:
    """The memories, and the versions, that nothing but these lines supports."""
    for memory in _citing(app, scope, lines, since):
        gone = lines.union(memory.line_ids) if _was_told_by(app, memory, lines) else lines
        if (left := revising.without_lines(memory, gone, clock.now())) is None:
            yield item(memory)
            continue
        staying = {_part_id(left, version, "version") for version in versions(left)}
        for version in versions(memory):
            is_undone = not version.until and left.text != memory.text
            if is_undone or _part_id(memory, version, "version") not in staying:
                yield _part(memory, version, "version", version.text)


def replaced_by(app: App, scope: Scope, ids: Collection[str]) -> Iterator[Memory]:
    return _scan(app, scope, ["replaced_by"], ids.__contains__, shelves=["archived"] if ids else [])


def made_since(app: App, scope: Scope, mark: str, said: datetime) -> list[Memory]:
    """Those stored after the id `mark` was made, of what was `said` at that time or later."""
    start = (said - CITES_AHEAD).timestamp()
    tokens = app.db.zrangebyscore(store.key(scope, "active"), start, "+inf")
    now = new_id()
    return store.load(app, scope, (token for token in tokens if mark < token < now))


def forget(app: App, erasure: Erasure, words: Words, *, unsays: bool) -> None:
    """A memory that stays may have a version that goes, or quote a line that does."""
    scope, now = erasure.scope, clock.now()
    for some in chunked(erasure.item_ids, PAGE):
        with app.change() as change:
            for memory in load(app, some):
                store.drop(change, memory)
    cut = load(app, {id.partition("~")[0] for id in erasure.item_ids if "~" in id})
    touched = {one.id: one for one in (*cut, *_citing(app, scope, erasure.line_ids, erasure.since))}
    for memories in chunked(touched.values(), PAGE):
        with app.change() as change:
            for memory in memories:
                store.save(change, _without(memory, erasure, words, now), memory)
    with app.change() as change:
        for memory in replaced_by(app, scope, erasure.item_ids if unsays else ()):
            store.save(change, revising.restored(memory, now), memory)


def _was_told_by(app: App, memory: Memory, lines: frozenset[str]) -> bool:
    """What was told once may also cite a line that tells nothing, such as 把这个记下来."""
    if len(memory.line_ids) < 2 or memory.last_seen != memory.first_seen:
        return False
    cited = journal.get(app, memory.scope, memory.line_ids)
    telling = {line.id for line in cited if is_borne_out(memory.text, line.text)}
    return bool(telling) and telling <= lines


def _without(memory: Memory, erasure: Erasure, words: Words, now: datetime) -> Memory:
    def goes(version: Version, kind: str = "version") -> bool:
        return _part_id(memory, version, kind) in erasure.item_ids

    def scrubbed(version: Version) -> Version:
        lines, cues = version.stored_lines.split(), version.stored_cues.split()
        if goes(version, "source") or erasure.takes(*lines):
            version.snippet = ""
            version.stored_cues = " ".join(cue for cue in cues if not words.count(cue))
            version.stored_lines = " ".join(id for id in lines if id not in erasure.line_ids)
        return version

    while goes(memory.as_version(until=0)) and (earlier := revising.undone(memory, now)):
        memory = earlier
    past = (scrubbed(version) for version in memory.history if not goes(version))
    return memory.with_history(past).but(**scrubbed(memory.as_version(until=0)).wording)


def _part(memory: Memory, version: Version, kind: str, text: str) -> Item:
    return Item(
        kind,
        _part_id(memory, version, kind),
        text,
        clock.from_stamp(version.valid_from),
        tuple(version.stored_lines.split()),
        memory.speaker,
        is_derived=kind == "source",
    )


def _part_id(memory: Memory, version: Version, kind: str) -> str:
    return f"{memory.id}~{kind}-{checksum(f'{version.valid_from} {version.text}'):x}"


def _citing(app: App, scope: Scope, lines: frozenset[str], since: datetime) -> Iterator[Memory]:
    def cites(stored: str) -> bool:
        return not lines.isdisjoint(stored.replace('"', " ").split())

    start = (since - CITES_AHEAD).timestamp()
    return (
        _scan(app, scope, ["stored_lines", "stored_history"], cites, start) if lines else iter(())
    )


def _scan(
    app: App,
    scope: Scope,
    fields: Collection[str],
    test: Callable[[str], object],
    start: float = float("-inf"),
    shelves: Collection[str] = ("active", "archived"),
) -> Iterator[Memory]:
    """Only those whose fields pass the test are loaded, which is what takes the time."""
    for shelf in shelves:
        for tokens in chunked(app.db.zrangebyscore(store.key(scope, shelf), start, "+inf"), PAGE):
            reads = [("HMGET", Memory.make_key(f"{scope}:{one}"), *fields) for one in tokens]
            texts = ("\n".join(filter(None, values)) for values in read_all(app.db, reads))
            yield from store.load(app, scope, compress(tokens, map(test, texts)))
