"""All that a process holds of a corpus's old documents: enough to tell which few to read.

That is each block's signature, and one bit for each dimension of each vector.
"""

import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from fatfish.core.store import Db
from fatfish.language.terms import text_terms
from fatfish.language.vocabulary import vocabulary
from fatfish.search import blocks
from fatfish.search.corpus import Corpus, Document
from fatfish.search.matrix import Vector
from fatfish.search.postings import Floats, Ints
from fatfish.search.query import Query
from fatfish.search.space import Space

_CONTEXT_SHARE, _PAIR_SHARE = 0.2, 0.25
_CHARS_PAIRED = 60
_QUICK, _THOROUGH = (12, 20), (60, 80)
"""How many blocks are read, and how many of their documents are picked."""
_TERMS_LOOKED_FOR = 12
_AROUND = 2
"""A line is read with this many on each side, since an answer need not repeat its question."""
_ID_BYTES = 200


class _Page(NamedTuple):
    blocks: list[str]
    starts: Ints
    """The row of each block's first filter."""
    filters: NDArray[np.uint8]


class Sketch:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._mark: str | None = None
        self._kept: list[_Page] = []
        self.signs: dict[str, bytes] = {}

    @property
    def nbytes(self) -> int:
        signs = len(self.signs) * (_ID_BYTES + len(next(iter(self.signs.values()), b"")))
        return sum(page.filters.nbytes for page in self._kept) + signs

    def follow(self, mark: str) -> None:
        """Let the signatures go if any has changed."""
        if mark != self._mark:
            self._kept, self._mark = [], mark

    def put_vectors(self, space: Space, stored: Iterable[tuple[str, str | None]]) -> None:
        for id, packed in stored:
            if (values := space.values(packed)) is None:
                self.signs.pop(id, None)
            else:
                self.signs[id] = np.packbits(values > 0).tobytes()

    def by_meaning(self, vector: Vector, most: int) -> list[str]:
        """The ids whose vectors agree in sign with most of `vector`'s dimensions."""
        if not self.signs:
            return []
        sought = np.packbits(vector > 0)
        # A few at a time: each thread keeps as much memory as its largest array once took.
        pages = (b"".join(some) for some in chunked(self.signs.values(), 500))
        tables = (np.frombuffer(page, np.uint8).reshape(-1, len(sought)) for page in pages)
        apart = np.concatenate([np.bitwise_count(t ^ sought).sum(1, np.uint16) for t in tables])
        ids = list(self.signs)
        return [ids[place] for place in apart.argsort(kind="stable")[:most]]

    def by_words(self, db: Db, text: str, query: Query, thorough: bool) -> list[Document]:
        """The best block whole, and the best documents of the next best.

        A `thorough` search is rare and has time, so it does not keep the signatures that it reads.
        """
        most_blocks, most = _THOROUGH if thorough else _QUICK
        ways = [
            (number, term, degree * (need.in_message or _CONTEXT_SHARE))
            for number, need in enumerate(query.needs)
            for term, degree in need.ways.items()
        ]
        # Common words meet by chance in a block, but less often side by side as in the message.
        pairs = sorted(term for term in text_terms(text[:_CHARS_PAIRED]) if len(term) == 2)
        ways += [(number, pair, _PAIR_SHARE) for number, pair in enumerate(pairs, len(query.needs))]
        if not ways:
            return []
        needs, terms, weights = zip(*ways, strict=True)
        names, held = self._holding(db, terms, keep=not thorough)
        if not names:
            return []
        rarity = np.log((len(held) + 1) / held.sum(0).clip(1))
        worth = held * rarity * weights
        scores = _by_need(worth, needs)
        ranked = np.lexsort((np.array(names), scores))[::-1][:most_blocks]
        best = [place for place in ranked if scores[place] > 0]
        read = list(self._read(db, [names[place] for place in best]))
        if not (documents := [one for block in read for one in block]):
            return []
        each = zip(read, worth[best], strict=True)
        matches = np.concatenate([_by_need(_met(block, terms, its), needs) for block, its in each])
        chosen = set(range(len(read[0])))
        for place in (-matches).argsort(kind="stable")[: min(most, np.count_nonzero(matches))]:
            chosen.update(range(max(place - _AROUND, 0), place + _AROUND + 1))
        return [one for place, one in enumerate(documents) if place in chosen]

    def _holding(
        self, db: Db, terms: Sequence[str], keep: bool
    ) -> tuple[list[str], NDArray[np.bool_]]:
        """The blocks, and a table of them by terms."""
        if keep and not self._kept:
            self._kept = list(self._pages(db))
        bits, names, held = blocks.bits(terms), [], [np.zeros((0, len(terms)), np.bool_)]
        for page in self._kept or self._pages(db):
            is_set = page.filters[:, bits >> 3] & (1 << (bits & 7)).astype(np.uint8)
            names += page.blocks
            held.append(np.logical_or.reduceat(is_set.all(2), page.starts))
        return names, np.concatenate(held)

    def _pages(self, db: Db) -> Iterator[_Page]:
        stored = db.hscan_iter(f"{self._corpus}:signatures", count=100)
        for some in chunked(stored, 100):
            filters = [b64decode(signature) for _, signature in some]
            starts = np.cumsum([0, *map(len, filters[:-1])]) // blocks.FILTER_BYTES
            rows = np.frombuffer(b"".join(filters), np.uint8).reshape(-1, blocks.FILTER_BYTES)
            yield _Page([block for block, _ in some], starts, rows)

    def _read(self, db: Db, names: list[str]) -> Iterator[list[Document]]:
        for ids in db.hmget(f"{self._corpus}:blocks", names) if names else ():
            yield self._corpus.get(db, ids.split()) if ids else []


def _by_need(worth: Floats, needs: Sequence[int]) -> Floats:
    """Each row's total, in which a need counts by the best of its terms."""
    total: Floats = np.maximum.reduceat(worth, np.unique(needs, return_index=True)[1], 1).sum(1)
    return total


def _met(documents: Sequence[Document], terms: Sequence[str], worth: Floats) -> Floats:
    """Documents by terms, by spelling alone: cutting them all into words would take too long."""
    met, texts = np.zeros((len(documents), len(terms))), [one.text.lower() for one in documents]
    for place in (-worth).argsort()[: min(_TERMS_LOOKED_FOR, np.count_nonzero(worth))]:
        spelled = _spellings(terms[place])
        met[:, place] = [worth[place] * bool(spelled.search(text)) for text in texts]
    return met


@lru_cache(maxsize=1024)
def _spellings(term: str) -> re.Pattern[str]:
    """The term, and the words that it is the sense or the kind of."""
    words = vocabulary().words.values()
    meant = [one.text for one in words if term == one.sense or term[1:] in one.kinds]
    # A stem such as `famili` is not how the word is spelled.
    return re.compile("|".join(re.escape(re.sub("(?<=..)i$", "", one)) for one in [term, *meant]))
