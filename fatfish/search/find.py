"""Searching a corpus. numpy and the lexicon load at the first corpus that has something in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from fatfish.core.app import App
from fatfish.search import mirror, space, sync
from fatfish.search.corpus import Corpus
from fatfish.search.document import Hit

if TYPE_CHECKING:
    from fatfish.language.vocabulary import Word
    from fatfish.search.evidence import Meaning
    from fatfish.search.matrix import Vector
    from fatfish.search.query_vectors import QueryVectors

__all__ = ["Hit", "Neighbour", "find", "neighbours", "vectors"]

_NOISE = 0.1
"""Below this relevance, a hit is not even shown as silent."""


@dataclass(frozen=True)
class Neighbour:
    id: str
    likeness: float


_embedders: WeakKeyDictionary[App, "QueryVectors"] = WeakKeyDictionary()


def find(
    app: App,
    corpus: Corpus,
    text: str,
    context: Sequence[str] = (),
    *,
    limit: int = 10,
    least: float = 0,
    include_faded: bool = False,
    deliberate: bool = False,
    before: datetime | None = None,
    patient: bool = True,
) -> list[Hit]:
    """What `text` calls to mind, best first. `context` is the lines before it, oldest first.

    A `deliberate` search is someone looking on purpose, so a keyword that matches is enough.
    A turn is not `patient`: it goes by words while a local model is loading.
    """
    found = mirror.of(app, corpus)
    if not found:
        return []
    from fatfish.search import evidence, query, ranking

    text = query.without_address(text, [app.settings.self_name, *app.settings.self_aliases])
    asked = query.parse(text, context, app.today)
    if asked.is_small_talk:
        return []
    meaning = _meaning(app, found, text, context, patient)
    candidates = max(limit, app.settings.embeddings.candidate_limit)
    with found.lock:
        found.bring_back(app, corpus, text, asked, meaning, deliberate)
        if not (index := found.index):
            return []
        allowed = index.allowed(include_faded, before)
        gathered = evidence.gather(index, asked, meaning, allowed, candidates)
        if not gathered:
            return []
        hits = ranking.rank(index, asked, gathered, deliberate, max(least, _NOISE))
    return _distinct(app, corpus, hits[: 2 * candidates], limit)


def _meaning(
    app: App, found: mirror.Mirror, text: str, context: Sequence[str], patient: bool
) -> "Meaning | None":
    used, index, settings = found.space, found.index, app.settings.embeddings
    if not (used and found.has_vectors):
        return None
    from fatfish.search.evidence import Meaning
    from fatfish.search.query_vectors import QueryVectors, query_texts

    embedder = _embedders.get(app)
    if not embedder or embedder.settings != settings:
        embedder = _embedders[app] = QueryVectors(settings)
    if patient:
        embedder.warm_up()
    vectors = embedder.get(app, query_texts(text, context))
    if vectors is not None and vectors.shape[1] != used.dimensions:
        sync.start_over(app)
    if vectors is None or vectors.shape[1] != used.dimensions or found.index is not index:
        return None
    return Meaning(vectors, used.floor_under(settings))


def _distinct(app: App, corpus: Corpus, hits: list[Hit], limit: int) -> list[Hit]:
    if len(hits) < 2:
        return hits
    from fatfish.search.likeness import gist, repeats

    texts = {each.id: each.text for each in corpus.get(app, [hit.id for hit in hits])}
    kept: list[tuple[Hit, list[Word]]] = []
    for hit in hits:
        if hit.id in texts and len(kept) < limit:
            its = gist(texts[hit.id])
            if not any(repeats(its, other) for _, other in kept):
                kept.append((hit, its))
    return [hit for hit, _ in kept]


def neighbours(
    app: App, corpus: Corpus, text: str, *, limit: int = 8, include_faded: bool = False
) -> list[Neighbour]:
    """The documents most like `text`, with no gate and no call to the embedder.

    From about 0.3 two texts share a topic, and from 0.8 nearly all their words.
    """
    found = mirror.of(app, corpus)
    if not found:
        return []
    from fatfish.search import likeness, nearby

    with found.lock:
        if not (index := found.index):
            return []
        floor = found.space.floor_under(app.settings.embeddings) if found.space else 0.0
        ids = nearby.by_words(index, text, index.allowed(include_faded), 3 * limit)
        documents = corpus.get(app, ids)
        itself = next((each.id for each in documents if each.text == text), None)
        alike = nearby.by_vector(index, itself, index.allowed(include_faded), limit, floor)
    asked = likeness.gist(text)
    for each in documents:
        words = 1.0 if each.text == text else likeness.likeness(asked, likeness.gist(each.text))
        alike[each.id] = max(words, alike.get(each.id, 0.0))
    ranked = sorted(filter(alike.get, alike), key=alike.__getitem__, reverse=True)
    return [Neighbour(id, alike[id]) for id in ranked[:limit]]


def vectors(app: App, corpus: Corpus, ids: Sequence[str]) -> tuple[list[str], "Vector"]:
    """Those of `ids` that exist, as unit rows: embeddings if all have one, else made of words."""
    import numpy as np

    from fatfish.search import matrix, nearby

    documents = corpus.get(app, ids)
    present = [each.id for each in documents]
    if present and (used := space.current(app)):
        stored = zip(documents, app.db.hmget(f"{corpus}:vectors", present), strict=True)
        rows = [used.unpack(each.fingerprint, packed) for each, packed in stored]
        if all(row is not None for row in rows):
            return present, matrix.unit(np.array(rows))
    return present, nearby.word_vectors(documents)
