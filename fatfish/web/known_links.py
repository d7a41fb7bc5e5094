"""The addresses that she may open: those that a person wrote, and those that a search returned.

An address of the model's own making could carry a secret to whoever runs that server.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import sha256
from urllib.parse import unquote

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.pictures import links

RECENT_LINES, MOST_FOUND = 200, 200
FOUND_KEPT = timedelta(days=2)

LINK = re.compile(
    r"(?:https?://|(?<![a-z0-9@./_-])(?=(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}))"
    r"[a-z0-9.:-]{1,255}(?:[/?#][^\s<>\"`\[\]，。；！？、（）「」“”【】]{0,2000})?",
    re.IGNORECASE,
)
"""With or without its scheme. It may run on into the Chinese words that follow it."""
_MAY_END = re.compile(r"[^!-~]|[.,;:!?)'*]+(?:$|[^!-~])|$")


def is_among(url: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts has this link, whole."""
    wanted, written = _bare(url), (link for text in texts for link in LINK.findall(text))
    return any(_bare(one) == wanted for link in written for one in readings(link))


def may_open(app: App, scope: Scope, url: str) -> bool:
    if links.was_supplied(app, scope, url) or app.db.zscore(_key(scope), _digest(url)):
        return True
    waiting = (item.line for item in inbox.waiting(app, scope) if not item.is_thought)
    return is_among(url, written_in([*waiting, *journal.latest(app, scope, RECENT_LINES)]))


def written_in(lines: Iterable[Line]) -> Iterator[str]:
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


def readings(link: str) -> list[str]:
    """Nothing marks where a link ends in Chinese text. These are the places where it could."""
    return [link[: end.start()] for end in _MAY_END.finditer(link)]


def _bare(url: str) -> str:
    host, slash, rest = re.sub("(?i)^https?://", "", url).partition("/")
    rest = re.sub("(?i)(%[89a-f][0-9a-f])+", lambda chinese: unquote(chinese[0]), rest)
    return (host.lower() + slash + rest).removesuffix("/")


def _digest(url: str) -> str:
    return sha256(_bare(url).encode(errors="ignore")).hexdigest()[:32]


def _key(scope: Scope) -> str:
    return f"ff:web:{scope}:found"
