"""A scope's searchable documents in Redis, and the log by which each process follows them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from more_itertools import chunked

from fatfish.core.scope import Scope
from fatfish.core.store import Change, Db
from fatfish.search.document import Document

__all__ = ["Corpus", "Document"]

EMBED = "background.embed"
CORPORA = "ff:search:corpora"
"""Those that want vectors."""
BEHIND = "ff:search:behind"
"""Those that lack some, by when to try next."""

LOG_ENTRIES = 1000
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

    def clear(self, change: Change) -> None:
        parts = "documents", "vectors", "embedded", "pending", "log"
        change.unlink(*(f"{self}:{part}" for part in parts))
        change.srem(CORPORA, str(self))
        change.zrem(BEHIND, str(self))

    def log(self, change: Change, ids: Sequence[str]) -> None:
        """The mark tells this entry from one that a cleared or restored log gave the same id."""
        entry = "mark", os.urandom(4).hex(), "ids", " ".join(ids)
        change.execute_command("XADD", f"{self}:log", "MAXLEN", "~", LOG_ENTRIES, "*", *entry)

    def get(self, db: Db, ids: Sequence[str]) -> list[Document]:
        """Those of `ids` that exist, in order."""
        stored = db.hmget(f"{self}:documents", ids) if ids else []
        return [Document.load(id, each) for id, each in zip(ids, stored, strict=True) if each]

    def everything(self, db: Db) -> list[Document]:
        """Oldest first."""
        stored = db.hscan_iter(f"{self}:documents", count=1000)
        documents = {id: Document.load(id, each) for id, each in stored}
        return sorted(documents.values(), key=lambda each: (each.at, each.order))
