"""Cutting a reply into the messages that a person would send."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from random import Random

from more_itertools import divide

from fatfish.core import download, media
from fatfish.core.app import App
from fatfish.core.channel import Part, Refused
from fatfish.core.errors import BadInput
from fatfish.core.scope import Scope
from fatfish.language import markdown
from fatfish.language.markdown import Piece
from fatfish.pictures import links
from fatfish.stickers import library as stickers

LONGEST_TEXT = 4000
MOST_BUBBLES = MOST_IMAGES = 4
NO_IMAGE = "（这张图我发不了）"
LONGEST_CHAT, LONGEST_BREATH = 240, 20
LONGEST_PAUSE_SECONDS = 4

_LIST = re.compile(r"^ *(?:[-*+·] |\d+[.、)])", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"(?<=\n\n)(?=\S)")
_SENTENCE_END = re.compile(r"(?<=[。！？])(?=\w)(?![^“「（《]*[”」）》])")
_rng = Random()


def shape(
    app: App, scope: Scope, text: str, *, is_paced: bool, most: int = MOST_BUBBLES
) -> list[Part]:
    """Her reply as messages. The text before, between and after images gets `most` bubbles."""
    pieces, room = [], MOST_IMAGES
    for piece in markdown.pieces(text):
        if piece.kind != "image":
            pieces.append(piece)
        elif room and (image := _allowed_image(app, scope, piece.target)):
            pieces.append(piece._replace(target=image))
            room -= 1
        else:
            pieces.append(Piece("prose", piece.text))
    parts = paced(pieces, _rng, most) if is_paced else whole(pieces)
    return parts or [Part(NO_IMAGE if "![" in text else text[:LONGEST_TEXT])]


def image_data(app: App, scope: Scope, image: str) -> bytes:
    """The bytes of a part's image."""
    try:
        path = stickers.file_of(app, image, scope)
        return path.read_bytes() if path else media.compress(download.image(image))[0]
    except (download.Unavailable, BadInput) as error:
        raise Refused("图片取不到", f"the image cannot be used: {error}", for_good=True) from None


def whole(pieces: Sequence[Piece]) -> list[Part]:
    """One message, as far as its length allows, and then its images."""
    text = "".join(piece.text for piece in pieces if piece.kind != "image")
    images = (Part(image=piece.target) for piece in pieces if piece.kind == "image")
    return [*map(Part, _fitted(text)), *images]


def paced(pieces: Sequence[Piece], rng: Random, most: int = MOST_BUBBLES) -> list[Part]:
    """A few bubbles, each after the time that it takes to type."""
    contents: list[tuple[str, str]] = []
    for are_images, run in groupby(pieces, lambda piece: piece.kind == "image"):
        if are_images:
            contents += [("", piece.target) for piece in run]
        else:
            for some in divide(most, _thoughts(list(run))):
                contents += [(text, "") for text in _fitted("".join(some))]
    return [
        Part(text, image, pause=_typing_seconds(text, rng) if number else 0)
        for number, (text, image) in enumerate(contents)
    ]


def _allowed_image(app: App, scope: Scope, target: str) -> str:
    if links.was_supplied(app, scope, target):
        return target
    ids = (target.removeprefix("/media/"), stickers.PREFIX + target)
    return next((one for one in ids if stickers.file_of(app, one, scope)), "")


def _thoughts(pieces: Sequence[Piece]) -> list[str]:
    """The text, cut wherever a bubble may end. Chat breaks at a sentence, work at a paragraph."""
    text = "".join(piece.text for piece in pieces)
    is_work = any(piece.kind == "verbatim" for piece in pieces) or _LIST.search(text)
    if is_work or len(text) > LONGEST_CHAT:
        cut = [
            some
            for piece in pieces
            for some in (
                _PARAGRAPH_END.split(piece.text) if piece.kind == "prose" else [piece.text]
            )
        ]
    else:
        cut = [
            some
            for line in text.splitlines(keepends=True)
            for some in (_SENTENCE_END.split(line) if len(line) > LONGEST_BREATH else [line])
        ]
    thoughts: list[str] = []
    for some in cut:
        if thoughts and not some.strip():
            thoughts[-1] += some
        elif some.strip():
            thoughts.append(some)
    return thoughts


def _fitted(text: str) -> Iterator[str]:
    """Past the limit it has to be cut: at the end of a line or a sentence, if one is near."""
    while text := text.strip():
        end = len(text)
        if end > LONGEST_TEXT:
            ends = (text.rfind(mark, LONGEST_TEXT // 2, LONGEST_TEXT) + 1 for mark in "\n。 ")
            end = next(filter(None, ends), LONGEST_TEXT)
        yield text[:end].rstrip()
        text = text[end:]


def _typing_seconds(text: str, rng: Random) -> float:
    return round(min(0.8 + 0.08 * len(text), LONGEST_PAUSE_SECONDS) * rng.uniform(0.8, 1.1), 2)
