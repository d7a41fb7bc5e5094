"""A query's needs laid out as arrays, against one index."""

import numpy as np

from fatfish.search.index import Index
from fatfish.search.postings import Floats, Ints, hashed
from fatfish.search.query import Query

_POSTINGS_READ = 20_000
# A small store is read as if it stood among other documents that match nothing.
_IMAGINED_DOCUMENTS = 30
_LEAST_RARITY = 0.25  # or what someone talks about most could never be recalled
_MOST_REPEATS = 1.5
_CONTEXT_SHARE, _CONTEXT_SHARE_IF_DIRECT = 0.6, 0.2


class Matching:
    """Each public array has one value for every need."""

    def __init__(self, index: Index, query: Query) -> None:
        self._index = index
        needs = query.needs
        self.roles = np.array([need.role for need in needs])
        self.message = np.array([need.in_message for need in needs])
        context = np.minimum([need.in_context for need in needs], _MOST_REPEATS)
        share = _CONTEXT_SHARE_IF_DIRECT if query.is_direct else _CONTEXT_SHARE
        self.exchange = self.message + share * context

        sizes = np.array([len(need.ways) for need in needs])
        terms = hashed(term for need in needs for term in need.ways)
        degrees = np.array([degree for need in needs for degree in need.ways.values()])
        counts = index.postings.counts(terms)
        size = len(index) + _IMAGINED_DOCUMENTS
        rarity = np.log(size / counts.clip(1, size)) / np.log(size)
        rarity = _LEAST_RARITY + (1 - _LEAST_RARITY) * rarity
        used, starts = counts > 0, sizes.cumsum() - sizes
        self.rarity = rarity[starts]
        self.known = np.maximum.reduceat(degrees * used, starts)
        """How well any document at all meets the need."""

        self._terms, self._counts = terms[used], counts[used]
        self._degrees, self._worth = degrees[used], (degrees * rarity)[used]
        self._needs = np.arange(len(needs)).repeat(sizes)[used]
        self._present, self._starts = np.unique(self._needs, return_index=True)

    def rough_scores(self) -> Floats:
        """For every row. The rarest terms are read first, so the cost has a ceiling."""
        order = self._counts.argsort(kind="stable")
        order = order[self._counts[order].cumsum() - self._counts[order] < _POSTINGS_READ]
        weights = self._worth * self.exchange[self._needs]
        return self._index.postings.sums(self._terms[order], weights[order], len(self._index.ids))

    def of(self, rows: Ints) -> tuple[Floats, Floats]:
        """Needs by rows: how well each is met, and the same weighted by the rarity of the term."""
        met, worth = np.zeros((2, len(self.roles), len(rows)))
        if len(self._terms):
            held = self._index.postings.holds(self._terms, rows)
            met[self._present] = np.maximum.reduceat(held * self._degrees[:, None], self._starts)
            worth[self._present] = np.maximum.reduceat(held * self._worth[:, None], self._starts)
        return met, worth
