"""Each process's indexes, kept in step with Redis through the corpora's logs."""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from more_itertools import chunked

from fatfish.core.app import App
from fatfish.core.store import Script
from fatfish.search import space
from fatfish.search.corpus import Corpus
from fatfish.search.space import Space

if TYPE_CHECKING:
    from fatfish.search.index import Index

CACHE_BYTES = 128 << 20
# However big they are, the corpora in use now stay: reloading them in turn would be worse.
ALWAYS_KEPT = 4
LOADED_IN_A_TURN = 12_000
"""A turn waits for this many documents to be indexed, once. More are left to a thread."""

# Gives the size, the space, the log's newest entry, and the ids changed since the caller's entry.
# The last is missing if that entry is gone: trimmed, cleared or replaced by a restore.
_NEWS = Script(f"""
local size, log = redis.call('HLEN', ARGV[1] .. ':documents'), ARGV[1] .. ':log'
if size == 0 then return false end
local used = redis.call('GET', '{space.KEY}') or ''
local entries = redis.call('XRANGE', log, ARGV[2], '+', 'COUNT', ARGV[3] == '' and 1 or 100000)
if entries[1] and entries[1][1] == ARGV[2] and entries[1][2][2] == ARGV[3] then
  local changed = {{}}
  for at = 2, #entries do changed[at - 1] = entries[at][2][4] end
  return {{size, used, entries[#entries][1], entries[#entries][2][2], changed}}
end
local last = redis.call('XREVRANGE', log, '+', '-', 'COUNT', 1)[1]
if last then return {{size, used, last[1], last[2][2]}} end
return {{size, used, '0-0', '', ARGV[2] == '0-0' and {{}} or nil}}
""")


class Mirror:
    """Hold `lock` to read `index`."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.index: Index | None = None
        self.space: Space | None = None
        self.nbytes = 0
        self._position = "0-0", ""
        self._loading = False

    def follow(self, app: App, corpus: Corpus, patient: bool) -> bool:
        """Catch up. Returns whether there is anything to search."""
        if self._loading and not patient:
            return False
        with self.lock:
            news = _NEWS(app.db, str(corpus), *self._position)
            if not news:
                self.index, self.nbytes, self._position = None, 0, ("0-0", "")
                return False
            size, stored_space, entry, mark, *logged = news
            used = space.in_use(stored_space, app.settings.embeddings)
            ids = None
            if logged and self._is_sound(app, used):
                ids = list(dict.fromkeys(" ".join(logged[0]).split()))
            if not patient and (size if ids is None else len(ids)) > LOADED_IN_A_TURN:
                self._loading = True
                threading.Thread(target=self._load_aside, args=(app, corpus), daemon=True).start()
                return False
            self.space = used
            if ids is None:
                self._load(app, corpus)
            elif ids:
                self._update(app, corpus, ids)
            self._position = entry, mark
            self.nbytes = self.index.nbytes if self.index else 0
            return bool(self.index)

    def _is_sound(self, app: App, used: Space | None) -> bool:
        index = self.index
        return (
            index is not None
            and (used and used.tag) == (self.space and self.space.tag)
            and index.zone == app.settings.zone
            and len(index.ids) < 2 * len(index) + 1000  # or it is mostly dead rows
        )

    def _load_aside(self, app: App, corpus: Corpus) -> None:
        try:
            if self.follow(app, corpus, patient=True):
                _cache(app).keep(corpus, self)
        finally:
            self._loading = False

    def _load(self, app: App, corpus: Corpus) -> None:
        from fatfish.search.index import Index

        self.index = None
        index = Index(app.settings.zone)
        for batch in chunked(corpus.everything(app.db), 50):
            index.put(batch)
            time.sleep(0)  # hands the interpreter to any turn that is waiting for it
        if self.space:
            self._add_vectors(index, app.db.hscan_iter(f"{corpus}:vectors", count=200))
        self.index = index

    def _update(self, app: App, corpus: Corpus, ids: Sequence[str]) -> None:
        index = self.index
        assert index is not None
        for batch in chunked(ids, 200):
            documents = corpus.get(app.db, batch)
            for gone in set(batch) - {each.id for each in documents}:
                index.remove(gone)
            index.put(documents)
            if self.space:
                vectors = app.db.hmget(f"{corpus}:vectors", batch)
                self._add_vectors(index, zip(batch, vectors, strict=True))

    def _add_vectors(self, index: "Index", stored: Iterable[tuple[str, str | None]]) -> None:
        import numpy as np

        assert self.space
        fingerprints = index.facts["fingerprint"]
        for id, packed in stored:
            row = index.rows.get(id)
            if row is not None and (raw := self.space.unpack(int(fingerprints[row]), packed)):
                index.matrix.put(row, np.frombuffer(raw, "<f2"))


class _Cache:
    """Mirrors by last use, within `CACHE_BYTES`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mirrors: OrderedDict[Corpus, tuple[Mirror, int]] = OrderedDict()
        self._bytes = 0

    def get(self, corpus: Corpus) -> Mirror:
        with self._lock:
            return self._mirrors.setdefault(corpus, (Mirror(), 0))[0]

    def keep(self, corpus: Corpus, mirror: Mirror) -> None:
        with self._lock:
            size = mirror.nbytes + 4096
            self._bytes += size - self._mirrors.pop(corpus, (mirror, 0))[1]
            self._mirrors[corpus] = mirror, size
            while self._bytes > CACHE_BYTES and len(self._mirrors) > ALWAYS_KEPT:
                self._bytes -= self._mirrors.popitem(last=False)[1][1]


_caches: WeakKeyDictionary[App, _Cache] = WeakKeyDictionary()


def _cache(app: App) -> _Cache:
    return _caches.get(app) or _caches.setdefault(app, _Cache())


def of(app: App, corpus: Corpus, patient: bool = True) -> Mirror | None:
    """The corpus as it is now; None if it is empty, or still loading and the caller cannot wait."""
    mirror = _cache(app).get(corpus)
    ready = mirror.follow(app, corpus, patient)
    _cache(app).keep(corpus, mirror)
    return mirror if ready else None
