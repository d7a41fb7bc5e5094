"""Each process's indexes, kept in step with Redis through the corpora's logs."""

import heapq
import sys
import threading
import time
from collections import OrderedDict, defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from more_itertools import chunked, unique_justseen

from fatfish.core.app import App
from fatfish.core.store import Script
from fatfish.search import blocks, space
from fatfish.search.corpus import SOURCES, Corpus, Document
from fatfish.search.space import Space

if TYPE_CHECKING:
    from fatfish.search.evidence import Meaning
    from fatfish.search.index import Index
    from fatfish.search.query import Query
    from fatfish.search.sketch import Sketch

CACHE_BYTES = 12 << 20
# However big they are, the corpora in use now stay: reloading them in turn would be worse.
ALWAYS_KEPT = 4
MOST_INDEXED = 3000
"""Of a corpus that has a source. Old documents that a search has read stay, up to this."""

# Gives the space, the signatures' mark, the log's newest entry, and the ids changed since
# the caller's entry. The last is missing if that entry is gone: trimmed, cleared or restored over.
_NEWS = Script(f"""
local log, signed = ARGV[1] .. ':log', redis.call('GET', ARGV[1] .. ':signed') or ''
if signed == '' and redis.call('EXISTS', ARGV[1] .. ':documents') == 0 then return false end
local used = redis.call('GET', '{space.KEY}') or ''
local entries = redis.call('XRANGE', log, ARGV[2], '+', 'COUNT', ARGV[3] == '' and 1 or 100000)
if entries[1] and entries[1][1] == ARGV[2] and entries[1][2][2] == ARGV[3] then
  local changed = {{}}
  for at = 2, #entries do changed[at - 1] = entries[at][2][4] end
  return {{used, signed, entries[#entries][1], entries[#entries][2][2], changed}}
end
local last = redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
if last then return {{used, signed, last[1], last[2][2]}} end
return {{used, signed, '0-0', '', ARGV[2] == '0-0' and {{}} or nil}}
""")


class Mirror:
    """Hold `lock` to read `index`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index: Index | None = None
        self.space: Space | None = None
        self.sketch: Sketch | None = None
        self.nbytes = 0
        self._position = "0-0", ""

    def follow(self, app: App, corpus: Corpus) -> bool:
        """Catch up. Returns whether there is anything to search."""
        with self.lock:
            news = _NEWS(app.db, str(corpus), *self._position)
            if not news:
                self.index, self.sketch, self.nbytes, self._position = None, None, 0, ("0-0", "")
                return False
            stored_space, signed, entry, mark, *logged = news
            used = space.in_use(stored_space, app.settings.embeddings)
            ids = None
            if logged and self._is_sound(app, used):
                ids = list(dict.fromkeys(" ".join(logged[0]).split()))
            if ids and corpus.name in SOURCES and len(ids) > MOST_INDEXED:
                ids = None
            self.space = used
            self._follow_sketch(app, corpus, signed, ids)
            if ids is None or self._is_crowded(corpus):
                self._load(app, corpus)
            elif ids:
                self._update(app, corpus, ids)
            self._position = entry, mark
            self.nbytes = sum(part.nbytes for part in (self.index, self.sketch) if part is not None)
            return bool(self.index or self.sketch)

    @property
    def has_vectors(self) -> bool:
        return bool((self.index and self.index.matrix) or (self.sketch and self.sketch.signs))

    def bring_back(
        self,
        app: App,
        corpus: Corpus,
        text: str,
        query: "Query",
        meaning: "Meaning | None",
        thorough: bool,
    ) -> None:
        """Index the old documents that may match, to be ranked with the rest. Hold `lock`."""
        if self.sketch is None or (index := self.index) is None:
            return
        found = self.sketch.by_words(app, text, query, thorough)
        if meaning:
            found += self.sketch.by_meaning(meaning.vectors.mean(0), thorough)
        if new := [id for id in dict.fromkeys(found) if id not in index.rows]:
            self._put(app, corpus, index, corpus.get(app, new))

    def _is_sound(self, app: App, used: Space | None) -> bool:
        index = self.index
        return (
            index is not None
            and (used and used.tag) == (self.space and self.space.tag)
            and index.zone == app.settings.zone
        )

    def _is_crowded(self, corpus: Corpus) -> bool:
        """With dead rows, or with old documents."""
        assert self.index is not None
        rows = len(self.index.ids)
        return rows > (MOST_INDEXED if corpus.name in SOURCES else 2 * len(self.index) + 1000)

    def _follow_sketch(self, app: App, corpus: Corpus, signed: str, ids: list[str] | None) -> None:
        if not signed:
            self.sketch = None
            return
        from fatfish.search.sketch import Sketch

        key = f"{corpus}:vectors"
        sketch, self.sketch = self.sketch, None  # so that a failure leaves none that is behind
        if sketch is None or ids is None:
            sketch = Sketch(corpus)
            if self.space:
                sketch.put_vectors(self.space, app.db.hscan_iter(key, count=150))
        elif ids and self.space:
            sketch.put_vectors(self.space, zip(ids, app.db.hmget(key, ids), strict=True))
        sketch.follow(app.db, signed)
        self.sketch = sketch

    def _load(self, app: App, corpus: Corpus) -> None:
        from fatfish.search.index import Index

        self.index = None
        index = Index(app.settings.zone)
        # Until a job has put an import or an older format's documents into blocks, there are more.
        most = 4 * blocks.KEPT_WHOLE if corpus.name in SOURCES else sys.maxsize
        newest = heapq.nlargest(most, corpus.whole(app.db), lambda one: (one.at, one.order, one.id))
        for batch in chunked(unique_justseen(reversed(newest)), 100):
            self._put(app, corpus, index, batch)
            time.sleep(0)  # hands the interpreter to any turn that is waiting for it
        self.index = index

    def _update(self, app: App, corpus: Corpus, ids: Sequence[str]) -> None:
        index = self.index
        assert index is not None
        for batch in chunked(ids, 200):
            documents = corpus.get(app, batch, old=False)
            for gone in set(batch) - {each.id for each in documents}:
                index.remove(gone)
            self._put(app, corpus, index, documents)

    def _put(self, app: App, corpus: Corpus, index: "Index", documents: list[Document]) -> None:
        index.put(documents)
        if self.space and documents:
            stored = app.db.hmget(f"{corpus}:vectors", [each.id for each in documents])
            for each, packed in zip(documents, stored, strict=True):
                if packed and (values := self.space.unpack(each.fingerprint, packed)) is not None:
                    index.matrix.put(index.rows[each.id], values)


class _Cache:
    """Mirrors by last use, within `CACHE_BYTES`. The owner's, the slowest to load, always stay."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mirrors: OrderedDict[Corpus, tuple[Mirror, int]] = OrderedDict()
        self._owners: defaultdict[Corpus, Mirror] = defaultdict(Mirror)
        self._bytes = 0

    def get(self, corpus: Corpus) -> Mirror:
        with self._lock:
            if corpus.scope.is_owner:
                return self._owners[corpus]
            return self._mirrors.setdefault(corpus, (Mirror(), 0))[0]

    def keep(self, corpus: Corpus, mirror: Mirror) -> None:
        if corpus.scope.is_owner:
            return
        with self._lock:
            size = mirror.nbytes + 4096
            self._bytes += size - self._mirrors.pop(corpus, (mirror, 0))[1]
            self._mirrors[corpus] = mirror, size
            while self._bytes > CACHE_BYTES and len(self._mirrors) > ALWAYS_KEPT:
                self._bytes -= self._mirrors.popitem(last=False)[1][1]


_caches: WeakKeyDictionary[App, _Cache] = WeakKeyDictionary()


def _cache(app: App) -> _Cache:
    return _caches.get(app) or _caches.setdefault(app, _Cache())


def of(app: App, corpus: Corpus) -> Mirror | None:
    """The corpus as it is now, or None if it is empty."""
    mirror = _cache(app).get(corpus)
    ready = mirror.follow(app, corpus)
    _cache(app).keep(corpus, mirror)
    return mirror if ready else None
