"""A scope's searchable documents in Redis, and the log by which each process follows them."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from more_itertools import chunked

from fatfish.core.app import App
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Db
from fatfish.search.document import Document

__all__ = ["Corpus", "Document"]

EMBED = "background.embed"
CORPORA = "ff:search:corpora"
"""Those that want vectors."""
BEHIND = "ff:search:behind"
"""Those that lack some, by when to try next."""

PACK = "background.pack"

Source = Callable[[App, Scope, Sequence[str]], Iterable[Document]]
SOURCES: dict[str, Source] = {}
"""By a corpus's name, what makes its documents again from their ids. See `blocks`."""

LOG_ENTRIES = 300
_IDS_IN_AN_ENTRY = 100


@dataclass(frozen=True)
class Corpus:
    scope: Scope
    name: str

    def __str__(self) -> str:
        return f"ff:search:{self.scope}:{self.name}"

    @classmethod
    def named(cls, prefix: str) -> Self:
        scope, _, name = prefix.removeprefix("ff:search:").rpartition(":")
        return cls(Scope(scope), name)

    def put(self, change: Change, *documents: Document) -> None:
        """Add or replace. A document whose wording is unchanged keeps its vector."""
        for batch in chunked(documents, _IDS_IN_AN_ENTRY):
            change.hset(f"{self}:documents", mapping={each.id: each.dump() for each in batch})
            self.log(change, [each.id for each in batch])
            if wanting := [each.id for each in batch if each.embed and each.text.strip()]:
                change.sadd(f"{self}:embedded", *wanting)
                change.zadd(f"{self}:pending", dict.fromkeys(wanting, 0))
                change.sadd(CORPORA, str(self))
                change.zadd(BEHIND, {str(self): 0})
                change.owe(EMBED, "all")

    def remove(self, change: Change, *ids: str) -> None:
        for batch in chunked(ids, _IDS_IN_AN_ENTRY):
            change.hdel(f"{self}:documents", *batch)
            change.hdel(f"{self}:vectors", *batch)
            change.srem(f"{self}:embedded", *batch)
            change.zrem(f"{self}:pending", *batch)
            self.log(change, batch)
            change.gather(str(self), batch, self._take_from_blocks)

    def _take_from_blocks(self, db: Db, change: Change, ids: Sequence[str]) -> None:
        """A block's signature goes at once, since it is made of the words. A job makes the next."""
        if self.name not in SOURCES:
            return
        change.require("HLEN", f"{self}:blocks", equals=db.hlen(f"{self}:blocks"))
        going = set(ids)
        for block, held in db.hscan_iter(f"{self}:blocks", count=500):
            if going.isdisjoint(its := held.split()):
                continue
            change.require("HGET", f"{self}:blocks", block, equals=held)
            if left := [id for id in its if id not in going]:
                change.hset(f"{self}:blocks", block, " ".join(left))
            else:
                change.hdel(f"{self}:blocks", block)
            change.hdel(f"{self}:signatures", block)
            change.set(f"{self}:signed", os.urandom(8).hex())
            change.owe(PACK, "all")

    def log(self, change: Change, ids: Sequence[str]) -> None:
        """The mark tells this entry from one that a cleared or restored log gave the same id."""
        entry = "mark", os.urandom(4).hex(), "ids", " ".join(ids)
        change.execute_command("XADD", f"{self}:log", "MAXLEN", "~", LOG_ENTRIES, "*", *entry)

    def get(self, app: App, ids: Sequence[str], *, old: bool = True) -> list[Document]:
        """Those of `ids` that exist, in order. The `old` ones come from the corpus's source."""
        stored = zip(ids, app.db.hmget(f"{self}:documents", ids) if ids else [], strict=True)
        found = {id: Document.load(id, each) for id, each in stored if each}
        if old and (rest := [id for id in ids if id not in found]):
            found |= {each.id: each for each in self.old(app, rest)}
        return [found[id] for id in ids if id in found]

    def old(self, app: App, ids: Sequence[str]) -> Iterable[Document]:
        """Made again from the corpus's source, in no order."""
        return SOURCES[self.name](app, self.scope, ids) if self.name in SOURCES else ()

    def whole(self, db: Db) -> Iterator[Document]:
        """Those that are not in a block, in no order, and now and then one twice."""
        stored = db.hscan_iter(f"{self}:documents", count=1000)
        return (Document.load(id, each) for id, each in stored)
