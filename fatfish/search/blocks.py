"""Old documents, kept without their text: in blocks, each with a signature of its words.

A corpus that has a source keeps only its newest documents whole. A signature is a Bloom filter of
a block's terms, so a search can tell which few blocks to read again from the source.
"""

from base64 import b64encode
from collections.abc import Collection, Iterator, Sequence
from hashlib import blake2b
from struct import Struct
from typing import TYPE_CHECKING

from more_itertools import chunked, constrained_batches, unique_justseen

from fatfish.core.app import App
from fatfish.core.ids import new_id
from fatfish.core.store import Change
from fatfish.search.corpus import Corpus

if TYPE_CHECKING:
    from fatfish.search.postings import Ints

KEPT_WHOLE = 500
"""The newest documents. Up to a quarter more may wait to be put into blocks."""
BLOCK_CHARS = 2800
FILTER_BYTES, FILTER_TERMS = 4096, 2600
"""A filter this full claims one term in 400 that it lacks. A block with more terms has several."""
_BITS_A_TERM = 8
_HEAD = Struct(">dQH")


def planned(app: App, corpus: Corpus) -> Iterator[list[str]]:
    """The ids of each block that is due to be made."""
    if app.db.hlen(f"{corpus}:documents") <= KEPT_WHOLE * 1.25:
        return
    # As bytes that sort by time, since tuples for years of documents would take 45 MB.
    every = sorted(
        _HEAD.pack(one.at.timestamp(), one.order, len(one.text)) + one.id.encode()
        for one in corpus.whole(app.db)
    )
    old = unique_justseen(every[:-KEPT_WHOLE])
    for batch in constrained_batches(
        old, BLOCK_CHARS, get_len=lambda one: _HEAD.unpack_from(one)[2], strict=False
    ):
        yield [one[_HEAD.size :].decode() for one in batch]


def make(change: Change, corpus: Corpus, ids: Sequence[str]) -> None:
    """A process that has indexed these documents may keep them, so the log is not told."""
    for id in ids:
        change.require("HEXISTS", f"{corpus}:documents", id, equals=1)
    change.hdel(f"{corpus}:documents", *ids)
    change.hset(f"{corpus}:blocks", new_id(), " ".join(ids))


def unsigned(app: App, corpus: Corpus) -> list[str]:
    """The blocks that are new or have lost a document, newest first."""
    pipe = app.db.pipeline().hlen(f"{corpus}:blocks").hlen(f"{corpus}:signatures")
    if len(set(pipe.execute())) == 1:
        return []
    blocks, signed = pipe.hkeys(f"{corpus}:blocks").hkeys(f"{corpus}:signatures").execute()
    return sorted({*blocks} - {*signed}, reverse=True)


def sign(app: App, change: Change, corpus: Corpus, block: str) -> None:
    from fatfish.language.terms import document_terms

    if (ids := app.db.hget(f"{corpus}:blocks", block)) is None:
        return
    terms = {""}
    for one in corpus.get(app, ids.split()):
        terms |= document_terms(one.text, one.cues, one.at.astimezone(app.settings.zone).date())
    change.require("HGET", f"{corpus}:blocks", block, equals=ids)
    filters = b"".join(map(_filter, chunked(terms, FILTER_TERMS)))
    change.hset(f"{corpus}:signatures", block, b64encode(filters).decode())
    change.set(f"{corpus}:signed", new_id())


def bits(terms: Collection[str]) -> "Ints":
    """For each term, the bits that stand for it in a filter. The same in every process."""
    import numpy as np

    digests = (blake2b(term.encode(), digest_size=2 * _BITS_A_TERM).digest() for term in terms)
    drawn = np.frombuffer(b"".join(digests), "<u2").astype(np.int64)
    return drawn.reshape(-1, _BITS_A_TERM) % (8 * FILTER_BYTES)


def _filter(terms: Collection[str]) -> bytes:
    import numpy as np

    held = np.zeros(8 * FILTER_BYTES, np.bool_)
    held[bits(terms)] = True
    return np.packbits(held, bitorder="little").tobytes()
