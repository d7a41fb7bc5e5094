"""Which files of an AstrBot folder or backup are read. The others hold keys and plugins' code."""

import json
import re
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

from fatfish.upkeep.importing.labels import Fault, Unreadable

MAIN = r"(data_v4\.db|databases/main_db\.json)"
MEMORIES = r"livingmemory\.db"
CONFIG = r"cmd_config\.json"
COMPANIONS = rf"({CONFIG}|(data_v4|livingmemory)\.db-wal)"
"""Read along with another file. A database's newest rows are only in its `-wal`."""
DATABASES = rf"(^|/)({MAIN}|{MEMORIES})(-wal)?$"
"""These may be of any size, since most of it is pictures."""
_INLINE = re.compile(rb'("data:\w{1,20}/[\w.+-]{1,30};base64,)[A-Za-z0-9+/=]+')
_READ = re.compile(
    rf"({MAIN}|(config/)?{CONFIG}|((directories/)?plugin_data/[^/]+/)?{MEMORIES})(-wal)?"
)


def wanted(names: Collection[str]) -> Callable[[str], bool]:
    """Another plugin's file could pass for a format whose rows are the owner's by default."""
    found = (re.fullmatch(rf"(|.*/)({MAIN}|{MEMORIES})", name) for name in names)
    roots = sorted({one[1] for one in found if one}, key=len)

    def is_wanted(name: str) -> bool:
        root = next(filter(name.startswith, roots), None)
        return root is None or bool(_READ.fullmatch(name.removeprefix(root)))

    return is_wanted


def without_pictures(read: Callable[[int], bytes], largest: int) -> bytes:
    """JSON in which AstrBot keeps pictures and sounds, less those. It is never held whole."""
    kept = bytearray()
    while piece := read(1 << 20):
        kept[-64:] = _INLINE.sub(rb"\1", kept[-64:] + piece)  # one may go on from the last piece
        if len(kept) > largest:
            raise Unreadable(Fault.TOO_LONG)
    return bytes(kept)


def without_secrets(config: bytes) -> dict[str, Any]:
    """All that is taken of `cmd_config.json`. Without it the owner is asked more."""
    with suppress(ValueError, TypeError, AttributeError, KeyError, RecursionError):
        given = json.loads(config)
        return {
            "platform": [{k: str(one[k]) for k in ("id", "type")} for one in given["platform"]],
            "admins_id": [str(admin).strip() for admin in given.get("admins_id") or ()],
            "timezone": str(given.get("timezone") or ""),
        }
    return {"platform": [], "admins_id": [], "timezone": ""}
