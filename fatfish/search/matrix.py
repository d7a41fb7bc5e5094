"""The unit vectors of one model, at a byte a dimension, changed a row at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from fatfish.search.postings import Ints

Vector = NDArray[np.float32]
_ROWS_AT_ONCE = 128


def coarse(vector: NDArray[np.number]) -> NDArray[np.int8]:
    """The same direction in whole numbers. This moves a cosine by about 0.001."""
    if vector.dtype == np.int8:
        return vector.view(np.int8)
    values = vector.astype(np.float32)
    rounded: NDArray[np.int8] = np.rint(values * 127 / (abs(values).max() or 1)).astype(np.int8)
    return rounded


def unit(values: NDArray[np.int8]) -> Vector:
    vectors = values.astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1)
    return vectors


class Matrix:
    def __init__(self) -> None:
        self._values = np.empty((0, 0), np.int8)
        self._lengths: Vector = np.empty(0, np.float32)
        self._rows: Ints = np.empty(0, np.int64)
        self._slots: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._slots)

    @property
    def nbytes(self) -> int:
        return self._values[: len(self)].nbytes

    def of(self, rows: Sequence[int]) -> Vector:
        """The vectors of `rows`; NaN for a row that has none."""
        slots = np.array([self._slots.get(row, -1) for row in rows], np.int64)
        vectors = unit(self._values[slots])
        vectors[slots < 0] = np.nan
        return vectors

    def put(self, row: int, vector: NDArray[np.number]) -> None:
        used = len(self)
        if row not in self._slots and used == len(self._rows):
            # Spare rows take no memory until they are written.
            grown = np.empty((2 * used + 16, len(vector)), np.int8)
            if used:
                grown[:used] = self._values
            self._values, self._rows = grown, np.resize(self._rows, len(grown))
            self._lengths = np.resize(self._lengths, len(grown))
        slot = self._slots.setdefault(row, used)
        self._values[slot], self._rows[slot] = coarse(vector), row
        values = self._values[slot].astype(np.float32)
        self._lengths[slot] = float(values @ values) ** 0.5 or 1

    def remove(self, row: int) -> None:
        slot = self._slots.pop(row, None)
        if slot is None:
            return
        last = len(self)
        if slot != last:
            for column in (self._values, self._lengths, self._rows):
                column[slot] = column[last]
            self._slots[int(self._rows[slot])] = slot
        self._values[last] = 0

    def cosines(self, vector: Vector, rows: int) -> Vector:
        """One for every row; NaN where the row has no vector."""
        cosines = np.full(rows, np.nan, np.float32)
        for first in range(0, len(self), _ROWS_AT_ONCE):
            some = slice(first, min(first + _ROWS_AT_ONCE, len(self)))
            products = self._values[some].astype(np.float32) @ vector
            cosines[self._rows[some]] = products / self._lengths[some]
        return cosines
