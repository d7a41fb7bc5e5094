"""Links in Chinese text, and which of them could take words to a stranger's server."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import islice
from typing import Any
from urllib.parse import unquote

from fatfish.language import markdown

_REST = r"[^\s<>\"`\[\]，。；！？、（）「」“”【】]{1,2000}"
_LINK = re.compile(
    rf"https?://{_REST}|(?<![a-z0-9_-])(?:[a-z0-9._+-]{{1,64}}@)?"
    r"(?:(?:[a-z0-9_-]{0,63}\.){1,8}(?P<ending>[a-z]{2,24})|(?:[0-9]{1,3}\.){3}[0-9]{1,3})"
    rf"(?P<path>(?::[0-9]+)?(?:[/?#]{_REST})?)",
    re.IGNORECASE,
)
"""With or without its scheme. It may run on into the Chinese words that follow it."""
_MAY_END = re.compile(r"[^!-~]|[.,;:!?)'*]+(?:$|[^!-~])")
_LOCAL = re.compile(
    r"(?:localhost|(?:0|10|127|192\.168)(?:\.\d+){2,3})(?::\d+)?(?:/[\w/-]*)?", re.A
)
_HOST_ALONE = re.compile(r"(?:www\.)?([a-z0-9.-]+)")
_CODE = re.compile(r"(^```.*?^```|`[^`\n]+`)", re.MULTILINE | re.DOTALL)


def bare(url: str) -> str:
    """The same for two spellings of one link."""
    host, slash, rest = re.sub("(?i)^https?://", "", url).partition("/")
    rest = re.sub("(?i)(%[89a-f][0-9a-f])+", lambda chinese: unquote(chinese[0]), rest)
    return (host.lower() + slash + rest).removesuffix("/")


def all_in(texts: Iterable[str]) -> set[str]:
    """Every link that the texts may be read to have, `bare`."""
    found = (link[0].lstrip(".") for text in texts for link in _LINK.finditer(text))
    return {bare(one) for link in found for one in _readings(link)}


def disarmed(reply: str, shown: Iterable[str] = (), *, but_code: bool = False) -> str:
    """The reply, in which a link that could carry words and was not `shown` reads `a[.]com/b`.

    Nothing is lost, but no app makes a link or a preview of that.
    """
    known = all_in(shown)
    known |= {re.split("[/?#]", one)[0] for one in known}
    if but_code:
        parts = enumerate(_CODE.split(reply))
        return "".join(part if at % 2 else _disarmed(part, known) for at, part in parts)
    reply = _disarmed(reply, known)
    # Where Markdown is taken out, the pieces of `4471.**thief**.com` would join.
    while (safe := _disarmed(flat := markdown.flatten(reply), known)) != flat:
        reply = safe
    return reply


def _disarmed(text: str, known: set[str]) -> str:
    done, at = [], 0
    while found := _LINK.search(text, at):
        written, taken = _checked(found, known)
        done += [text[at : found.start()], written]
        at = found.start() + taken
    return "".join(done) + text[at:]


def _checked(found: re.Match[str], known: set[str]) -> tuple[str, int]:
    """What to write for the start of the match, and how much of the match that is."""
    link = found[0]
    if found["ending"] and not _is_top_level(found["ending"]):  # os.path.join, Node.js/Deno
        name = link.removesuffix(found["path"])
        return name, len(name)
    for one in reversed(_readings(link)):
        if one and (bare(one) in known or _carries_nothing(one)):
            # What follows is set apart, so that it cannot ride on the link.
            return one + (" " if re.search(r"\w", link[len(one) :]) else ""), len(one)
    return re.sub(r"\.(?=\w)|:(?=//)", r"[\g<0>]", link), len(link)


def _carries_nothing(link: str) -> bool:
    """It stays on the reader's own network, or is only a name that someone had to register."""
    address = bare(link if "/" in link else link.rpartition("@")[2])
    if _LOCAL.fullmatch(address):
        return True
    if not (host := _HOST_ALONE.fullmatch(address)):
        return False
    is_site = host[1].count(".") == 1 or _suffixes().privatesuffix(host[1]) == host[1]
    return is_site and _is_top_level(host[1].rpartition(".")[2])


def _is_top_level(ending: str) -> bool:
    """The list leaves out `example`, which is reserved for writing about addresses."""
    return ending.lower() == "example" or bool(
        _suffixes().publicsuffix(ending, accept_unknown=False)
    )


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList(only_icann=True)


def _readings(link: str) -> list[str]:
    """Nothing marks where a link ends in Chinese text. These are the places where it could."""
    return [link[: end.start()] for end in islice(_MAY_END.finditer(link), 100)] + [link]
