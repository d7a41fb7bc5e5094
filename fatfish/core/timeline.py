"""JSON records by id and by time, of which the old ones are kept compressed.

A new record is loose: its JSON is in the hash `records`, and its time in the sorted set `times`.
`pack` moves old ones into a pack, and leaves in `records` only each one's place. A pack is a row of
`<time> <JSON>` for each record, and a record that leaves it leaves an empty row.
"""

import heapq
import re
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache
from itertools import islice
from math import inf
from operator import itemgetter

from more_itertools import chunked, constrained_batches, map_reduce

from fatfish.core import clock
from fatfish.core.store import Change, Db

PAGE = 1000
ROWS = 128
"""In a pack, at most. Stored places depend on it."""
PACK_CHARS = 64_000
PACKED_AFTER = timedelta(days=8)
"""By then a day is sealed, and its chatter is gone."""
KEPT_LOOSE = 128
"""The newest, however old they are, so that a turn seldom opens a pack."""
_AT_ONCE = 16
"""Packs in one read."""

Row = tuple[float, str]


@dataclass(frozen=True)
class Timeline:
    records: str
    times: str

    @property
    def _packs(self) -> str:
        return f"{self.records}:packs"

    @property
    def _spans(self) -> str:
        """`<pack> <its first time>`, by its last time."""
        return f"{self.records}:spans"

    @property
    def _version(self) -> str:
        """Counts the writes to packs. A new pack takes its number from it."""
        return f"{self.records}:version"

    def add(self, change: Change, id: str, stamp: float, record: str) -> None:
        """For an id that is new."""
        change.hset(self.records, id, record)
        change.zadd(self.times, {id: stamp})

    def put(self, change: Change, id: str, stamp: float, record: str) -> None:
        """Add or replace, at the cost of a read."""
        self.add(change, id, stamp, record)
        change.gather(self.records, [id], self._take_from_packs)

    def remove(self, change: Change, ids: Iterable[str]) -> None:
        for some in chunked(ids, PAGE):
            change.hdel(self.records, *some)
            change.zrem(self.times, *some)
            change.gather(self.records, some, self._take_from_packs)

    def get(self, db: Db, ids: Iterable[str]) -> Iterator[str]:
        """Those that exist, in order."""
        return filter(None, self.resolved(db, list(self._stored(db, ids))))

    def _stored(self, db: Db, ids: Iterable[str]) -> Iterator[str | None]:
        return (one for some in chunked(ids, PAGE) for one in db.hmget(self.records, some))

    def resolved(self, db: Db, stored: Sequence[str | None]) -> list[str]:
        """Values of `records`, with the record in place of each place. Empty for what is gone."""
        found: dict[str, str] = {}
        for some in chunked(_by_pack(stored).items(), _AT_ONCE):
            packs = db.hmget(self._packs, [number for number, _ in some])
            for (_, places), pack in zip(some, packs, strict=True):
                rows = _rows(pack) if pack else [""] * ROWS
                found |= {place: rows[int(place) % ROWS].partition(" ")[2] for place in places}
        return [found.get(one, one) if one else "" for one in stored]

    def scan(
        self,
        db: Db,
        low: float = -inf,
        high: float = inf,
        *,
        newest_first: bool = False,
        matching: re.Pattern[str] | None = None,
    ) -> Iterator[str]:
        """The records with `low <= time < high`, read as they are asked for."""
        pipe, step = db.pipeline(), -1 if newest_first else 1
        pipe.zrangebyscore(self.times, low, f"({high}", withscores=True)
        loose, spans = pipe.zrangebyscore(self._spans, low, inf, withscores=True).execute()

        packs = [
            (number, last if newest_first else float(first))
            for (number, first), last in ((span.split(), last) for span, last in spans[::step])
            if float(first) < high
        ]

        @lru_cache(maxsize=2)
        def fetched(start: int) -> list[str | None]:
            return db.hmget(self._packs, [number for number, _ in packs[start : start + _AT_ONCE]])

        def packed(place: int) -> Iterator[Row]:
            yield packs[place][1], ""  # holds the pack's place in the merge until its turn comes
            text = _opened(fetched(place - place % _AT_ONCE)[place % _AT_ONCE])
            if matching is None or matching.search(text):
                rows = (row.partition(" ") for row in text.split("\n")[::step] if row)
                yield from ((float(stamp), record) for stamp, _, record in rows)

        def unpacked() -> Iterator[Row]:
            for some in chunked(loose[::step], PAGE):
                stored = db.hmget(self.records, [id for id, _ in some])
                yield from zip(map(itemgetter(1), some), self.resolved(db, stored), strict=True)

        runs = [*map(packed, range(len(packs)))]
        runs.insert(0 if newest_first else len(runs), unpacked())
        merged = heapq.merge(*runs, key=itemgetter(0), reverse=newest_first)
        for stamp, record in merged:
            if record and low <= stamp < high and (matching is None or matching.search(record)):
                yield record

    def latest(self, db: Db, most: int, skip: int = 0, low: float = -inf) -> list[str]:
        """The last `most` with `low <= time` before the last `skip`, oldest first."""
        pipe = db.pipeline().zrevrangebyscore(self.times, inf, low, skip, most, withscores=True)
        loose, spans = pipe.zrevrange(self._spans, 0, 0, withscores=True).execute()
        reached = loose[-1][1] if loose and len(loose) == most else low
        if spans and spans[0][1] >= reached:
            return list(islice(self.scan(db, low, newest_first=True), skip, skip + most))[::-1]
        return list(self.get(db, (id for id, _ in loose[::-1])))

    def pack(self, db: Db, change: Change) -> bool:
        """Pack some of the old loose records. Returns whether there were enough."""
        before = (clock.now() - PACKED_AFTER).timestamp()
        pipe = db.pipeline().get(self._version).zcard(self.times)
        version, size, old = pipe.zrangebyscore(
            self.times, -inf, before, 0, 8 * ROWS, withscores=True
        ).execute()
        stamps = dict(old[: max(min(len(old), size - KEPT_LOOSE), 0) // ROWS * ROWS])
        if not stamps:
            return False
        stored = dict(zip(stamps, db.hmget(self.records, list(stamps)), strict=True))
        for id, record in stored.items():
            change.require("HGET", self.records, id, equals=record)
        loose = {id: record for id, record in stored.items() if record and not record.isdecimal()}
        packs = constrained_batches(
            loose, PACK_CHARS, ROWS, get_len=lambda id: len(loose[id]), strict=False
        )
        number = int(version or 0)
        for ids in packs:
            number += 1
            change.hset(self._packs, str(number), _closed(f"{stamps[i]} {loose[i]}" for i in ids))
            change.zadd(self._spans, {f"{number} {stamps[ids[0]]}": stamps[ids[-1]]})
            places: Mapping[str | bytes, int] = {i: number * ROWS + n for n, i in enumerate(ids)}
            change.hset(self.records, mapping=places)
        change.zrem(self.times, *stamps)
        change.require("GET", self._version, equals=version)
        change.set(self._version, number)
        return True

    def _take_from_packs(self, db: Db, change: Change, ids: Sequence[str]) -> None:
        change.require("GET", self._version, equals=(version := db.get(self._version)))
        if version is None:
            return
        going, emptied = _by_pack(self._stored(db, ids)), set()
        for number, places in going.items():
            gone = {int(place) % ROWS for place in places}
            rows = _opened(db.hget(self._packs, number)).split("\n")
            if any(left := ["" if at in gone else row for at, row in enumerate(rows)]):
                change.hset(self._packs, number, _closed(left))
            else:
                change.hdel(self._packs, number)
                emptied.add(number)
        for span in db.zrange(self._spans, 0, -1) if emptied else ():
            if span.split()[0] in emptied:
                change.zrem(self._spans, span)
        if going:
            change.incr(self._version)


def _by_pack(stored: Iterable[str | None]) -> dict[str, list[str]]:
    """The places among these values of `records`."""
    places = (one for one in stored if one and one.isdecimal())
    return map_reduce(places, lambda place: str(int(place) // ROWS))


def _closed(rows: Iterable[str]) -> str:
    return b64encode(zlib.compress("\n".join(rows).encode())).decode()


@lru_cache(maxsize=12)  # a search reads its hits again to show them
def _rows(pack: str) -> Sequence[str]:
    return _opened(pack).split("\n")


def _opened(pack: str | None) -> str:
    return zlib.decompress(b64decode(pack)).decode() if pack else ""
