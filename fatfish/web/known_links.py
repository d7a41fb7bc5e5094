"""The addresses that she may open: those that a person wrote, and those that a search returned.

An address of the model's own making could carry a secret to whoever runs that server.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import timedelta
from hashlib import sha256
from itertools import islice
from urllib.parse import unquote

from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.pictures import links

RECENT_LINES, MOST_FOUND = 200, 200
FOUND_KEPT = timedelta(days=2)

LEFT_OUT = "（链接略）"

_REST = r"[^\s<>\"`\[\]，。；！？、（）「」“”【】]{1,2000}"
LINK = re.compile(
    rf"https?://{_REST}|(?<![a-z0-9@._-])(?:[a-z0-9-]{{1,63}}\.){{1,8}}[a-z]{{2,24}}"
    rf"(?:(?::\d+)?[/?]{_REST})?",
    re.IGNORECASE,
)
"""With or without its scheme. It may run on into the Chinese words that follow it."""
_MAY_END = re.compile(r"[^!-~]|[.,;:!?)'*]+(?:$|[^!-~])")


def is_among(url: str, texts: Iterable[str]) -> bool:
    """Whether one of the texts has this link, whole."""
    return _bare(url) in _all_in(texts)


def without_others(reply: str, texts: Iterable[str]) -> str:
    """The reply with only those of its links that one of the texts has."""
    known = _all_in(texts)
    hosts = {re.split("[/?:]", one)[0] for one in known}

    def checked(found: re.Match[str]) -> str:
        if not _may_carry(link := found[0], hosts):
            return link
        if not (whole := [one for one in _readings(link) if _bare(one) in known]):
            return LEFT_OUT
        rest = link[len(whole[-1]) :]  # set apart, so that it cannot ride on the link
        return f"{whole[-1]} {LINK.sub(checked, rest)}" if re.search(r"\w", rest) else link

    return LINK.sub(checked, reply)


def _may_carry(link: str, hosts: set[str]) -> bool:
    """Whether it could take words to a server. Node.js/Deno and os.path.join are no addresses."""
    host, rest = re.split("(?=[/?:]|$)", link.lower(), maxsplit=1)
    if rest:
        return not host.endswith(".js") and bool(re.match(r"[/:]|\?[a-z0-9%]", rest))
    site = "." + ".".join(host.split(".")[-2:])
    is_named = any(f".{one}".endswith(f".{host}") for one in hosts)
    is_under_a_known_site = any(f".{one}".endswith(site) for one in hosts)
    return not is_named and (is_under_a_known_site or host.startswith("www."))


def may_open(app: App, scope: Scope, url: str) -> bool:
    if links.was_supplied(app, scope, url) or app.db.zscore(_key(scope), _digest(url)):
        return True
    waiting = (item.line for item in inbox.waiting(app, scope) if not item.is_thought)
    return is_among(url, _written_in([*waiting, *journal.latest(app, scope, RECENT_LINES)]))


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


def _all_in(texts: Iterable[str]) -> set[str]:
    return {_bare(one) for text in texts for link in LINK.findall(text) for one in _readings(link)}


def _readings(link: str) -> list[str]:
    """Nothing marks where a link ends in Chinese text. These are the places where it could."""
    return [link[: end.start()] for end in islice(_MAY_END.finditer(link), 100)] + [link]


def _bare(url: str) -> str:
    host, slash, rest = re.sub("(?i)^https?://", "", url).partition("/")
    rest = re.sub("(?i)(%[89a-f][0-9a-f])+", lambda chinese: unquote(chinese[0]), rest)
    return (host.lower() + slash + rest).removesuffix("/")


def _digest(url: str) -> str:
    return sha256(_bare(url).encode(errors="ignore")).hexdigest()[:32]


def _key(scope: Scope) -> str:
    return f"ff:web:{scope}:found"
