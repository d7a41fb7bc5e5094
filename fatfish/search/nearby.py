"""Which documents lie near one another: for consolidation, repeats and the star map."""

from collections.abc import Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from fatfish.language.terms import text_terms
from fatfish.search.document import Document
from fatfish.search.evidence import best
from fatfish.search.index import Index
from fatfish.search.matrix import Vector

_WORD_DIMENSIONS = 256
# Vectors can hardly tell 喜欢猫 from 喜欢狗, so they never reach "nearly the same words".
_LIKENESS_BY_VECTOR = 0.75


def by_words(index: Index, text: str, allowed: NDArray[np.bool_], count: int) -> list[str]:
    terms = text_terms(text)
    held, holders = index.postings.pairs(terms)
    rarity = np.log1p(len(index) / np.bincount(held).clip(1))
    shared = np.bincount(holders, rarity[held], len(index.ids))
    rows = best(shared * allowed / (len(terms) + index.facts["length"]), count)
    return [index.ids[row] for row in rows]


def by_vector(
    index: Index, id: str | None, allowed: NDArray[np.bool_], count: int, floor: float
) -> dict[str, float]:
    """Likeness by id, to a document that is in the index."""
    if id is None or not index.matrix:
        return {}
    vector = index.matrix.of([index.rows[id]])[0]
    closeness = (index.matrix.cosines(vector, len(index.ids)) - floor) / (1 - floor)
    rows = best(closeness * allowed, count)
    return {index.ids[row]: _LIKENESS_BY_VECTOR * float(closeness[row]) for row in rows}


def word_vectors(documents: Sequence[Document]) -> Vector:
    """Hashed terms, weighted by rarity. The same in every process."""
    counts = np.zeros((len(documents), _WORD_DIMENSIONS), np.float32)
    for row, each in zip(counts, documents, strict=True):
        terms = text_terms("\n".join([each.text, *each.cues])) or {""}
        row[[crc32(term.encode()) % _WORD_DIMENSIONS for term in terms]] = 1
    counts *= np.log1p(len(documents) / counts.sum(0).clip(1))
    counts /= np.linalg.norm(counts, axis=1, keepdims=True)
    return counts
