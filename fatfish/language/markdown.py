"""Markdown, for places that show only plain text. Blocks of code are left as they are.

So is every mark that may mean something else: > 38.5, - 35, *.py, (*ω*), ~~ and (´・ω・`).
So are stars that stand for something: 张**和李**, **市**区 and x**2 + y**2.
"""

import re
from string import ascii_letters, digits
from typing import Literal, NamedTuple

from fatfish.language.vocabulary import vocabulary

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
_BOLD = (
    r"(?<![*/])(?:(?<![0-9A-Za-z)\]])|(?=\*+[^ -~]))"  # not an operator, as in x**2
    r"(?P<stars>\*{2,3})(?P<bold>[^*\s/，。、,！？；：）)](?:[^*\n]|\b\*\b){0,500})"
    r"(?<!\s)(?P=stars)(?!\*)"
)
_INLINE = re.compile(
    rf"{_CODE}|\[(?P<label>[^\[\]\n]{{1,200}})\]"
    r"\((?P<url>https?://(?:[^()\s]|\([^()\s]{0,200}\)){1,2000})\)"
    rf"|(?P<link>https?://[!-~]+)|{_BOLD}"
)
_WORDS = re.compile(r"[一-鿿0-9A-Z]|[a-z]{2}")
_FIGURES = frozenset(ascii_letters + digits)
_UNITS = frozenset("省市区县镇乡村路街号栋室年月日")
_RULE = re.compile(r"(?<=\n\n)-{3,}[ \t]*\n+|^-{3,}[ \t]*\n", re.MULTILINE)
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


def marked(text: str) -> list[str]:
    """The pieces that are code or bold, with their marks, for a place that can show them so."""
    found = _INLINE.finditer(text) if "`" in text or "**" in text else ()
    return [one[0] for one in found if one["code"] or (one["bold"] and _is_bold(one))]


def pieces(text: str) -> list[Piece]:
    found, at = [], 0
    for block in _VERBATIM.finditer(text):
        shown = block[0] if block["fence"] else _INLINE.sub(_unmarked, block[0])
        found += [*_prose(text[at : block.start()]), Piece("verbatim", shown)]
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
    if found["bold"] and _is_bold(found):
        return _INLINE.sub(_unmarked, found["bold"])
    return found["code"] or found[0]


def _is_bold(pair: re.Match[str]) -> bool:
    """Stars that hide something come after, or before, the same kind of thing both times."""
    text, inside = pair.string, pair["bold"]
    surnames = vocabulary().surnames | {"高", "于"}  # which are too common a word for the lexicon
    before, rest = text[pair.start() - 1 : pair.start()], text[pair.end() :].partition("\n")[0]
    if not _WORDS.search(inside) or (inside[-1].isascii() and rest[:1] in _FIGURES):
        return False  # a face, or code
    if before in surnames and (inside[0] == "的" or rest.count("**") % 2):
        return False  # 王**的快递, or 王**说**快来**
    follow, precede = {before, inside[-1]}, {inside[0], rest[:1]}
    alike = follow <= surnames or follow <= _FIGURES or precede <= _FIGURES or precede <= _UNITS
    return not alike
