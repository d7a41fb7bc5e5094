"""Markdown, for places that show only plain text. Code and tables are left as they are.

So is every mark that may mean something else: > 38.5, - 35, *.py, (*ω*), ~~ and (´・ω・`).
Stars that follow a letter open no bold text, since they may hide a part of it: 张**和李**.
"""

import re
from typing import Literal, NamedTuple

_VERBATIM = re.compile(
    r"^[ \t]*(?P<fence>```|~~~(?=\w*$))(?![^\n]*```).*?(?:\n[ \t]*(?P=fence)[`~]*[ \t]*$|\Z)"
    r"|(?:^[ \t]*\|[^\n]*(?:\n|\Z)){2,}",
    re.MULTILINE | re.DOTALL,
)
_CODE = (
    r"(?P<ticks>`{1,3})(?=[^`\n]*?[0-9A-Za-z一-鿿])(?P<code>[^`´\s)）・][^`´\n]{0,500})(?P=ticks)"
)
_TARGET = r"\(<?(?P<target>(?:[^()<>\n]|\([^()\n]{0,200}\)){0,2000})>?\)"
_IMAGE = re.compile(rf"{_CODE}|!\[(?P<alt>[^\[\]\n]{{0,200}})\]{_TARGET}")
_INLINE = re.compile(
    rf"{_CODE}|\[(?P<label>[^\[\]\n]{{1,200}})\]\((?P<url>https?://[^()\s]{{1,2000}})\)"
    r"|(?P<link>https?://[!-~]+)"
    r"|(?<![\w*/])(?P<stars>\*{2,3})(?=[^*\n]*?(?:[一-鿿0-9]|[A-Za-z]{2}))"
    r"(?P<bold>[^*\s/，。、,][^*\n]{0,500})(?<!\s)(?P=stars)(?![0-9A-Za-z*](?<![^ -~]...))"
)
_RULE = re.compile(r"^-{3,}[ \t]*\n", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:#{2,6} +(?=[\w*])|# +(?=[^\W\d].*\n\n)|(?<=\n\n)# +(?=[一-鿿]))", re.MULTILINE
)


class Piece(NamedTuple):
    kind: Literal["prose", "verbatim", "image"]
    text: str
    """Flattened, with the white space around it. Of an image, its description."""
    target: str = ""


def flatten(text: str) -> str:
    return "".join(piece.text for piece in pieces(text)).strip()


def pieces(text: str) -> list[Piece]:
    found, at = [], 0
    for block in _VERBATIM.finditer(text):
        found += [*_prose(text[at : block.start()]), Piece("verbatim", block[0])]
        at = block.end()
    return [*found, *_prose(text[at:])]


def _prose(text: str) -> list[Piece]:
    found, at = [], 0
    for image in _IMAGE.finditer(text):
        if not image["code"]:
            found.append(Piece("prose", _plain(text[at : image.start()])))
            found.append(Piece("image", image["alt"], image["target"].strip().partition(' "')[0]))
            at = image.end()
    return [*found, Piece("prose", _plain(text[at:]))]


def _plain(text: str) -> str:
    return _INLINE.sub(_unmarked, _HEADING.sub("", _RULE.sub("", text)))


def _unmarked(found: re.Match[str]) -> str:
    if url := found["url"]:
        return url if found["label"] == url else f"{_INLINE.sub(_unmarked, found['label'])} {url} "
    return found["code"] or found["link"] or _INLINE.sub(_unmarked, found["bold"])
