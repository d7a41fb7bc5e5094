"""A OneBot message in either wire form: an array of segments, or a string with CQ codes."""

import re
from typing import Any, NamedTuple

_CODE = re.compile(r"\[CQ:([\w.-]+)((?:,[^\[\]]*)?)\]")


class Segment(NamedTuple):
    type: str
    data: dict[str, Any]

    def get(self, name: str) -> str:
        value = self.data.get(name)
        return "" if value is None else str(value).encode(errors="ignore").decode()


def fields(value: Any) -> Segment:
    """Any object from the bridge, to be read as leniently as a segment."""
    return Segment("", value if isinstance(value, dict) else {})


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def parse(message: Any) -> list[Segment]:
    if isinstance(message, str):
        return _from_string(message)
    return [
        Segment(str(one.get("type")), fields(one.get("data")).data)
        for one in (message if isinstance(message, list) else [message])
        if isinstance(one, dict)
    ]


def text_of(segments: list[Segment]) -> str:
    return "".join(segment.get("text") for segment in segments if segment.type == "text")


def text(words: str) -> dict[str, Any]:
    return {"type": "text", "data": {"text": words}}


def at(number: str) -> dict[str, Any]:
    return {"type": "at", "data": {"qq": number}}


def image(file: str, *, is_sticker: bool = False) -> dict[str, Any]:
    # QQ shows a sticker small. NapCat and LLOneBot spell that field differently.
    kind = {"sub_type": 1, "subType": 1} if is_sticker else {}
    return {"type": "image", "data": {"file": file, **kind}}


def record(file: str) -> dict[str, Any]:
    return {"type": "record", "data": {"file": file}}


def _from_string(message: str) -> list[Segment]:
    segments, pieces = [], _CODE.split(message)
    for i in range(0, len(pieces), 3):
        if pieces[i]:
            segments.append(Segment("text", {"text": _unescaped(pieces[i])}))
        if i + 1 < len(pieces):
            pairs = (pair.partition("=") for pair in pieces[i + 2].split(",")[1:])
            data = {name: _unescaped(value.replace("&#44;", ",")) for name, _, value in pairs}
            segments.append(Segment(pieces[i + 1], data))
    return segments


def _unescaped(words: str) -> str:
    return words.replace("&#91;", "[").replace("&#93;", "]").replace("&amp;", "&")
