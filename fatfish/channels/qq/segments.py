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


def parse(message: Any) -> list[Segment]:
    if isinstance(message, str):
        return _from_string(message)
    return [
        Segment(str(one.get("type")), one["data"] if isinstance(one.get("data"), dict) else {})
        for one in (message if isinstance(message, list) else [message])
        if isinstance(one, dict)
    ]


def text_of(segments: list[Segment]) -> str:
    return "".join(segment.get("text") for segment in segments if segment.type == "text")


def _from_string(message: str) -> list[Segment]:
    segments, pieces = [], _CODE.split(message)
    for at in range(0, len(pieces), 3):
        if pieces[at]:
            segments.append(Segment("text", {"text": _unescaped(pieces[at])}))
        if at + 1 < len(pieces):
            pairs = (pair.partition("=") for pair in pieces[at + 2].split(",")[1:])
            data = {name: _unescaped(value.replace("&#44;", ",")) for name, _, value in pairs}
            segments.append(Segment(pieces[at + 1], data))
    return segments


def _unescaped(text: str) -> str:
    return text.replace("&#91;", "[").replace("&#93;", "]").replace("&amp;", "&")
