"""All that a process holds of a corpus's old documents: enough to tell which few to index.

That is each block's signature, the words of the blocks that it read last, and one bit for each
dimension of each vector.
"""

from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from more_itertools import chunked
from numpy.typing import NDArray

from fatfish.core.app import App
from fatfish.core.store import Db
from fatfish.core.text import folded
from fatfish.language import dates
from fatfish.language.terms import text_terms
from fatfish.language.vocabulary import vocabulary
from fatfish.search import blocks
from fatfish.search.corpus import Corpus
from fatfish.search.matrix import Vector
from fatfish.search.postings import Floats, Ints
from fatfish.search.query import Query
from fatfish.search.space import Space


class _Effort(NamedTuple):
    blocks: int
    documents: int
    least: float
    """The score that a document needs. One whole word that no other block has scores 1."""
    share: float
    """Of the best score, which the others need."""
    around: int
    """A line comes with this many on each side, since an answer need not repeat its question."""


_IN_PASSING = _Effort(blocks=3, documents=3, least=0.8, share=0.8, around=2)
_ASKED = _Effort(blocks=4, documents=4, least=0.5, share=0.6, around=6)
_THOROUGH = _Effort(blocks=60, documents=80, least=0, share=0, around=2)
_CONTEXT_SHARE, _PAIR_SHARE = 0.2, 0.25
_CHARS_PAIRED = 60
_TERMS_LOOKED_FOR = 12
_NEAR, _TOO_FEW = 0.8, 20
"""A vector is near at this share of the median distance, unless there are too few for a median."""
_BLOCKS_KEPT = 200
_ID_BYTES, _BLOCK_BYTES = 200, 9000


class _Page(NamedTuple):
    blocks: list[str]
    starts: Ints
    """The column of each block's first filter."""
    filters: NDArray[np.uint8]
    """A filter is a column, so that one byte of them all lies together."""


class _Block(NamedTuple):
    ids: str
    words: str
    """A row for each id, spelled as terms are."""


class Sketch:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._mark: str | None = None
        self._kept: list[_Page] = []
        self._blocks: dict[str, _Block] = {}
        self.signs: dict[str, bytes] = {}

    @property
    def nbytes(self) -> int:
        signs = len(self.signs) * (_ID_BYTES + len(next(iter(self.signs.values()), b"")))
        filters = sum(page.filters.nbytes for page in self._kept)
        return filters + len(self._blocks) * _BLOCK_BYTES + signs

    def follow(self, db: Db, mark: str) -> None:
        """If any block has changed, let its words go, and all the signatures."""
        if mark != self._mark:
            now = zip(self._blocks.items(), self._ids(db, [*self._blocks]), strict=True)
            self._blocks = {name: block for (name, block), ids in now if ids == block.ids}
            self._kept, self._mark = [], mark

    def put_vectors(self, space: Space, stored: Iterable[tuple[str, str | None]]) -> None:
        for id, packed in stored:
            if (values := space.values(packed)) is None:
                self.signs.pop(id, None)
            else:
                self.signs[id] = np.packbits(values > 0).tobytes()

    def by_meaning(self, vector: Vector, thorough: bool) -> list[str]:
        """The ids whose vectors agree in sign with most of `vector`'s dimensions."""
        if not self.signs:
            return []
        sought = np.packbits(vector > 0)
        # A few at a time: each thread keeps as much memory as its largest array once took.
        pages = (b"".join(some) for some in chunked(self.signs.values(), 500))
        tables = (np.frombuffer(page, np.uint8).reshape(-1, len(sought)) for page in pages)
        apart = np.concatenate([np.bitwise_count(t ^ sought).sum(1, np.uint16) for t in tables])
        order, ids = apart.argsort(kind="stable"), list(self.signs)
        nearest = order[: _THOROUGH.documents if thorough else _ASKED.documents]
        if not thorough and len(order) > _TOO_FEW:
            nearest = nearest[apart[nearest] <= _NEAR * apart[order[len(order) // 2]]]
        return [ids[place] for place in nearest]

    def by_words(self, app: App, text: str, query: Query, thorough: bool) -> list[str]:
        """The ids of the documents that match best, each among its neighbours.

        A `thorough` search is rare and has time, so it does not keep the signatures that it reads.
        """
        effort = _THOROUGH if thorough else _ASKED if query.is_direct else _IN_PASSING
        if not (ways := _ways(text, query)):
            return []
        needs, terms, weights = zip(*ways, strict=True)
        names, held = self._holding(app.db, terms, keep=not thorough)
        if not names:
            return []
        rarity = 1 - np.log(held.sum(1).clip(1)) / np.log(len(names) + 1)
        worth = held * (rarity * weights)[:, None]
        scores = np.maximum.reduceat(worth, np.unique(needs, return_index=True)[1]).sum(0)
        found: list[tuple[float, int, str]] = []
        least = effort.least
        for column in np.lexsort((names, scores))[::-1][: effort.blocks]:
            if scores[column] <= least:  # no document scores more than its block
                break
            block = self._block(app, names[column])
            for row, score in _scores(block.words, needs, terms, worth[:, column]).items():
                found.append((score, row, block.ids))
                least = max(least, effort.share * score)
        chosen: defaultdict[str, set[int]] = defaultdict(set)
        for score, row, ids in sorted(found, key=lambda one: -one[0])[: effort.documents]:
            if score >= least:
                chosen[ids].update(range(row - effort.around, row + effort.around + 1))
        return [id for ids in chosen for row, id in enumerate(ids.split()) if row in chosen[ids]]

    def _holding(
        self, db: Db, terms: Sequence[str], keep: bool
    ) -> tuple[list[str], NDArray[np.bool_]]:
        """The blocks, and a table of terms by them."""
        if keep and not self._kept:
            self._kept = list(self._pages(db))
        bits, names, held = blocks.bits(terms), [], [np.zeros((len(terms), 0), np.bool_)]
        masks = (1 << (bits & 7)).astype(np.uint8)[..., None]
        for page in self._kept or self._pages(db):
            is_set = (page.filters[bits >> 3] & masks).min(1) > 0
            names += page.blocks
            held.append(np.logical_or.reduceat(is_set, page.starts, 1))
        return names, np.concatenate(held, 1)

    def _pages(self, db: Db) -> Iterator[_Page]:
        stored = db.hscan_iter(f"{self._corpus}:signatures", count=100)
        for some in chunked(stored, 200):
            filters = [b64decode(signature) for _, signature in some]
            starts = np.cumsum([0, *map(len, filters[:-1])]) // blocks.FILTER_BYTES
            rows = np.frombuffer(b"".join(filters), np.uint8).reshape(-1, blocks.FILTER_BYTES)
            yield _Page([block for block, _ in some], starts, rows.T.copy())

    def _block(self, app: App, name: str) -> _Block:
        if not (block := self._blocks.pop(name, None)):
            ids = self._ids(app.db, [name])[0] or ""
            texts = {one.id: one.text for one in self._corpus.old(app, ids.split())}
            rows = (texts.get(id, "").replace("\n", " ") for id in ids.split())
            block = _Block(ids, dates.respell(folded("\n".join(rows))))
        self._blocks[name] = block
        if len(self._blocks) > _BLOCKS_KEPT:
            del self._blocks[next(iter(self._blocks))]
        return block

    def _ids(self, db: Db, names: list[str]) -> list[str | None]:
        return db.hmget(f"{self._corpus}:blocks", names) if names else []


def _ways(text: str, query: Query) -> list[tuple[int, str, float]]:
    """The number of a need, a term that meets it, and its weight."""
    ways = [
        (number, term, degree * (need.in_message or _CONTEXT_SHARE))
        for number, need in enumerate(query.needs)
        for term, degree in need.ways.items()
    ]
    # Common words meet by chance in a block, but less often side by side as in the message.
    pairs = sorted(term for term in text_terms(text[:_CHARS_PAIRED]) if len(term) == 2)
    return ways + [(n, pair, _PAIR_SHARE) for n, pair in enumerate(pairs, len(query.needs))]


def _scores(
    words: str, needs: Sequence[int], terms: Sequence[str], worth: Floats
) -> dict[int, float]:
    """By row, going by spelling alone: cutting a whole block into words would take too long."""
    met: defaultdict[int, dict[int, float]] = defaultdict(dict)
    for place in (-worth).argsort()[: min(_TERMS_LOOKED_FOR, np.count_nonzero(worth))].tolist():
        for row in _rows_with(words, terms[place]):
            met[row].setdefault(needs[place], worth.item(place))
    return {row: sum(its.values()) for row, its in met.items()}


def _rows_with(words: str, term: str) -> Iterator[int]:
    if term.startswith("@"):  # the day on which it was said
        yield from range(words.count("\n") + 1)
        return
    for spelling in _meanings().get(term) or [_spelled(term)]:
        row, start = 0, 0
        while (at := words.find(spelling, start)) >= 0:
            row, start = row + words.count("\n", start, at), at + len(spelling)
            yield row


@cache
def _meanings() -> dict[str, list[str]]:
    """The words that each sense or kind stands for."""
    meant = defaultdict(list)
    for word in vocabulary().words.values():
        for term in (word.sense, *(f"<{kind}" for kind in word.kinds)):
            meant[term].append(_spelled(word.text))
    return meant


def _spelled(term: str) -> str:
    """Less an ending that is written in several ways, as in `famili`, `hike` and `3月5日`."""
    return term[:-1] if len(term) > 3 and term[-1] in "ie日" else term
