"""One corpus as a process searches it. It holds hashes and vectors, and no text."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

import numpy as np
from numpy.typing import NDArray

from fatfish.language.terms import document_terms, speaker
from fatfish.search.document import Document
from fatfish.search.matrix import Matrix
from fatfish.search.postings import Postings

_FACTS = np.dtype(
    [
        ("alive", "?"),
        ("faded", "?"),
        ("spoken", "?"),  # a line of a transcript
        ("asks", "?"),
        ("length", "f4"),
        ("at", "f8"),
        ("fingerprint", "i8"),
    ]
)
_ID_BYTES = 160


class Index:
    """Rows are given out in order of arrival and never reused."""

    def __init__(self, zone: tzinfo) -> None:
        self.zone = zone
        self.ids: list[str] = []
        self.rows: dict[str, int] = {}
        self.postings = Postings()
        self.matrix = Matrix()
        self._facts = np.zeros(0, _FACTS)
        self._unswept = 0

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def facts(self) -> np.ndarray:
        return self._facts[: len(self.ids)]

    @property
    def mean_length(self) -> float:
        return float(self.facts["length"][self.facts["alive"]].mean())

    @property
    def nbytes(self) -> int:
        fixed = self._facts.nbytes + _ID_BYTES * len(self.ids)
        return fixed + self.postings.nbytes + self.matrix.nbytes

    def allowed(self, faded: bool, before: datetime | None = None) -> NDArray[np.bool_]:
        """Which rows a search may return."""
        allowed: NDArray[np.bool_] = self.facts["alive"] & (faded | ~self.facts["faded"])
        return allowed & (self.facts["at"] < before.timestamp()) if before else allowed

    def put(self, documents: Sequence[Document]) -> None:
        fresh = []
        for document in documents:
            row = self.rows.get(document.id)
            if row is not None and self._is_unchanged(row, document):
                self._facts["faded"][row] = document.faded
            else:
                self.remove(document.id)
                fresh.append(document)
        if fresh:
            self._append(fresh)

    def _is_unchanged(self, row: int, document: Document) -> bool:
        held = self._facts[["fingerprint", "at"]][row].item()
        return bool(held == (document.fingerprint, document.at.timestamp()))

    def _append(self, documents: Sequence[Document]) -> None:
        first = len(self.ids)
        if first + len(documents) > len(self._facts):
            self._facts = np.resize(self._facts, 2 * first + len(documents))
        terms = [
            document_terms(each.text, each.cues, each.at.astimezone(self.zone).date())
            for each in documents
        ]
        self.postings.add(first, terms)
        for row, (each, its_terms) in enumerate(zip(documents, terms, strict=True), first):
            self.ids.append(each.id)
            self.rows[each.id] = row
            self._facts[row] = (
                True,
                each.faded,
                bool(speaker(each.text)),
                "?" in each.text or "？" in each.text,
                len(its_terms),
                each.at.timestamp(),
                each.fingerprint,
            )

    def remove(self, document_id: str) -> None:
        row = self.rows.pop(document_id, None)
        if row is None:
            return
        self._facts["alive"][row] = False
        self.matrix.remove(row)
        self._unswept += 1
        if self._unswept > len(self) / 20:  # before dead rows can skew how rare a term looks
            self.postings.keep(self.facts["alive"])
            self._unswept = 0
