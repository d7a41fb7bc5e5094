"""What is searched, and what a search finds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from itertools import count
from time import time_ns
from typing import Self

from fatfish.core import clock
from fatfish.language import MAX_CHARS

_made = count()  # the clock alone may not tick between two documents


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    at: datetime
    cues: Sequence[str] = ()
    faded: bool = False
    """Found only by a search that asks for faded documents."""
    embed: bool = True
    """False for one that words alone should find. It stays the same for an id."""
    order: int = field(default_factory=lambda: time_ns() + next(_made), compare=False)
    """Keeps lines of one moment in the order that they were written."""

    @property
    def fingerprint(self) -> int:
        """Ties a vector to the wording that it was made from."""
        wording = "\n".join([self.text, *self.cues]).encode(errors="replace")
        return int.from_bytes(blake2b(wording, digest_size=7).digest())

    def dump(self) -> str:
        """Chinese stays unescaped, so that a search of Redis's files shows what they hold."""
        fields = self.text[:MAX_CHARS], self.at.timestamp(), list(self.cues), self.faded, self.order
        return json.dumps(fields, ensure_ascii=False, separators=(",", ":"))

    @classmethod
    def load(cls, id: str, stored: str) -> Self:
        text, at, cues, faded, order = json.loads(stored)
        return cls(id, text, clock.from_stamp(at), cues, faded, order=order)


@dataclass(frozen=True)
class Hit:
    id: str
    relevance: float
    """From 0 to 1. At `ranking.WORTH_SAYING`, speaking and staying silent are equally good bets."""
    words: float
    """The share of the message that the document's words cover."""
    meaning: float | None
    """The cosine to the message, if both have a vector."""
