"""A census of the store, by family of keys."""

import re
from collections import defaultdict
from dataclasses import dataclass

_COUNT = {"hash": "HLEN", "list": "LLEN", "set": "SCARD", "zset": "ZCARD", "stream": "XLEN"}
_SCOPE_OR_CHAT = re.compile(r"owner|(person:|qq:|group:|private:)+\d+(?![^:])")
_ID = re.compile(r"[^:]*\d[^:]*")


@dataclass
class Family:
    entries: int = 0
    size: int = 0
    expires: bool = False


def census(db):
    families = defaultdict(Family)
    keys = list(set(db.scan_iter(count=5000)))
    with db.pipeline(transaction=False) as asking:
        for key in keys:
            asking.type(key).ttl(key).memory_usage(key, samples=0)
        answers = iter(asking.execute())
    for key, kind, ttl, size in zip(keys, answers, answers, answers, strict=True):
        family = families[_ID.sub("*", _SCOPE_OR_CHAT.sub("*", key))]
        family.entries += db.execute_command(_COUNT[kind], key) if kind in _COUNT else 1
        family.size += size or 0
        family.expires |= ttl > 0
    return families
