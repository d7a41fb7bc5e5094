"""The unit vectors of one model, as one matrix that changes a row at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fatfish.search.postings import Ints

Vector = NDArray[np.float32]


class Matrix:
    def __init__(self) -> None:
        self._vectors: Vector = np.empty((0, 0), np.float32)
        self._rows: Ints = np.empty(0, np.int64)
        self._slots: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def nbytes(self) -> int:
        return self._vectors[: len(self)].nbytes

    def of(self, rows: Sequence[int]) -> Vector:
        """The vectors of `rows`; NaN for a row that has none."""
        slots = np.array([self._slots.get(row, -1) for row in rows], np.int64)
        vectors = self._vectors[slots]
        vectors[slots < 0] = np.nan
        return vectors

    def put(self, row: int, vector: NDArray[np.floating]) -> None:
        used = len(self)
        if row not in self._slots and used == len(self._rows):
            # Spare rows take no memory until they are written.
            grown = np.empty((2 * used + 16, len(vector)), np.float32)
            if used:
                grown[:used] = self._vectors
            self._vectors, self._rows = grown, np.resize(self._rows, len(grown))
        slot = self._slots.setdefault(row, used)
        self._vectors[slot], self._rows[slot] = vector, row

    def remove(self, row: int) -> None:
        slot = self._slots.pop(row, None)
        if slot is None:
            return
        last = len(self)
        if slot != last:
            self._vectors[slot], self._rows[slot] = self._vectors[last], self._rows[last]
            self._slots[int(self._rows[slot])] = slot
        self._vectors[last] = 0

    def cosines(self, vector: Vector, rows: int) -> Vector:
        """One for every row; NaN where the row has no vector."""
        cosines = np.full(rows, np.nan, np.float32)
        if self._slots:
            cosines[self._rows[: len(self)]] = self._vectors[: len(self)] @ vector
        return cosines
