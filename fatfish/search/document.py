"""What is searched."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b


@dataclass(frozen=True, slots=True)
class Document:
    id: str
    text: str
    at: datetime
    cues: Sequence[str] = ()
    faded: bool = False  # found only by a search that asks for faded documents
    embed: bool = True  # False: found by words alone

    @property
    def fingerprint(self) -> int:
        """Ties a vector to the wording that it was made from."""
        wording = "\n".join([self.text, *self.cues]).encode(errors="replace")
        return int.from_bytes(blake2b(wording, digest_size=7).digest())
