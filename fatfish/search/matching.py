"""A query's needs laid out as arrays, against one index."""

import numpy as np

from fatfish.search.index import Index
from fatfish.search.postings import Floats, Ints
from fatfish.search.query import Query

# A small store is read as if it stood among other documents that match nothing.
_IMAGINED_DOCUMENTS = 30
_LEAST_RARITY = 0.25  # or what someone talks about most could never be recalled
_MOST_REPEATS = 1.5
_CONTEXT_SHARE, _CONTEXT_SHARE_IF_DIRECT = 0.6, 0.2


class Matching:
    """Each public array has one value for every need."""

    def __init__(self, index: Index, query: Query) -> None:
        self._size = len(index.ids)
        needs = query.needs
        self.roles = np.array([need.role for need in needs])
        self.message = np.array([need.in_message for need in needs])
        context = np.minimum([need.in_context for need in needs], _MOST_REPEATS)
        share = _CONTEXT_SHARE_IF_DIRECT if query.is_direct else _CONTEXT_SHARE
        self.exchange = self.message + share * context

        sizes = np.array([len(need.ways) for need in needs])
        degrees = np.array([degree for need in needs for degree in need.ways.values()])
        terms, self._rows = index.postings.pairs(term for need in needs for term in need.ways)
        counts = np.bincount(terms, minlength=len(degrees))
        size = len(index) + _IMAGINED_DOCUMENTS
        rarity = np.log(size / counts.clip(1, size)) / np.log(size)
        rarity = _LEAST_RARITY + (1 - _LEAST_RARITY) * rarity
        starts = sizes.cumsum() - sizes
        self.rarity = rarity[starts]
        self.known = np.maximum.reduceat(degrees * (counts > 0), starts)
        """How well any document at all meets the need."""

        # Like `_rows`, these have a value for each time that a row holds a term.
        self._needs = np.arange(len(needs)).repeat(sizes)[terms]
        self._degrees, self._worth = degrees[terms], (degrees * rarity)[terms]

    def rough_scores(self) -> Floats:
        """For every row."""
        weights = self._worth * self.exchange[self._needs]
        return np.bincount(self._rows, weights, self._size).astype(float)

    def of(self, rows: Ints) -> tuple[Floats, Floats]:
        """Needs by rows: how well each is met, and the same weighted by the rarity of the term."""
        # A row may be asked for twice, and those not asked for share a last column.
        columns = np.full(self._size, rows.size)
        columns[rows.ravel()] = np.arange(rows.size)
        met, worth = np.zeros((2, len(self.roles), rows.size + 1))
        cells = self._needs * (rows.size + 1) + columns[self._rows]
        np.maximum.at(met.ravel(), cells, self._degrees)
        np.maximum.at(worth.ravel(), cells, self._worth)
        return met[:, columns[rows]], worth[:, columns[rows]]
