"""Which rows hold which terms, at eight bytes a pair.

A pair is one integer, a term's hash above a row number, so a sorted array is an inverted index.
New pairs form a small array of their own, and arrays of a similar size merge: a write costs
amortised O(log n), and a search reads O(log n) arrays.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

_ROW_BITS = 24
_ROW_MASK = (1 << _ROW_BITS) - 1


def _hashed(terms: Iterable[str]) -> Ints:
    """Python's own hash will do, because an index never leaves its process."""
    return np.fromiter(map(hash, terms), np.int64) & ~_ROW_MASK


class Postings:
    def __init__(self) -> None:
        self._runs: list[Ints] = []

    @property
    def nbytes(self) -> int:
        return sum(run.nbytes for run in self._runs)

    def add(self, first_row: int, documents: Sequence[Collection[str]]) -> None:
        rows = np.arange(first_row, first_row + len(documents))
        run = _hashed(chain.from_iterable(documents))
        run |= rows.repeat([len(terms) for terms in documents])
        run.sort()
        while self._runs and len(self._runs[-1]) < 4 * len(run):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")  # which merges two sorted halves in one pass
        self._runs.append(run)

    def keep(self, rows: NDArray[np.bool_]) -> None:
        runs = (run[rows[run & _ROW_MASK]] for run in self._runs)
        self._runs = [run for run in runs if len(run)]

    def pairs(self, terms: Iterable[str]) -> tuple[Ints, Ints]:
        """Each time that a row holds one of `terms`: the term's place among them, and the row."""
        firsts = _hashed(terms)
        lasts, places = firsts | _ROW_MASK, np.arange(len(firsts))
        held, rows = [places[:0]], [places[:0]]
        for run in self._runs:
            starts = run.searchsorted(firsts)
            sizes = run.searchsorted(lasts) - starts
            held.append(places.repeat(sizes))
            rows.append(run[np.arange(len(held[-1])) + (starts - sizes.cumsum() + sizes)[held[-1]]])
        return np.concatenate(held), np.concatenate(rows) & _ROW_MASK

    def holds(self, terms: Iterable[str], rows: Ints) -> NDArray[np.bool_]:
        """A table of a few terms by a few rows."""
        wanted = _hashed(terms)[:, None] | rows
        held = np.zeros(wanted.shape, np.bool_)
        for run in self._runs:
            held |= run.take(run.searchsorted(wanted), mode="clip") == wanted
        return held
