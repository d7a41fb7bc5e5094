"""The addresses that she may open: those that a person wrote, and those that a search returned.

An address of the model's own making could carry a secret to whoever runs that server.
"""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import sha256

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.language import links
from fatfish.pictures.links import was_supplied

RECENT_LINES, MOST_FOUND = 200, 200
FOUND_KEPT = timedelta(days=2)


def may_open(app: App, scope: Scope, url: str) -> bool:
    if was_supplied(app, scope, url) or app.db.zscore(_key(scope), _digest(url)):
        return True
    waiting = (item.line for item in inbox.waiting(app, scope) if not item.is_thought)
    lines = [*waiting, *journal.latest(app, scope, RECENT_LINES)]
    return links.bare(url) in links.all_in(_written_in(lines))


def _written_in(lines: Iterable[Line]) -> Iterator[str]:
    """A quote is left out: it may be of her own words, and anyone else's are in the journal."""
    for line in lines:
        if line.role == "user":
            yield line.text
            yield from (one.text for one in line.extras if one.kind in ("card", "forward"))


def note_found(change: Change, scope: Scope, urls: Iterable[str]) -> None:
    change.zadd(_key(scope), {_digest(url): clock.now().timestamp() for url in urls})
    change.zremrangebyrank(_key(scope), 0, -MOST_FOUND - 1)
    change.expire(_key(scope), FOUND_KEPT)


def forget_found(app: App, scope: Scope) -> None:
    app.db.delete(_key(scope))


def _digest(url: str) -> str:
    return sha256(links.bare(url).encode(errors="ignore")).hexdigest()[:32]


def _key(scope: Scope) -> str:
    return f"ff:web:{scope}:found"
