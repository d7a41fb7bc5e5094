"""Lines as text, for a model or for a person."""

import re
from collections.abc import Sequence
from datetime import datetime

from fatfish.core.clock import WEEKDAYS
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.settings import Settings
from fatfish.core.text import clipped, defused, label

HERSELF = "我"
"""The notebook and a day's feelings are in her own voice. In a prompt she is 你: see `told`."""


def who(line: Line, settings: Settings, herself: str = HERSELF, owner: str = "") -> str:
    if line.role == "assistant":
        return herself
    if line.chat.is_group:
        return f"{label(line.name)}({line.speaker.rpartition(':')[2]})"
    if not line.verified:
        return "未确认的来源"
    return (owner or settings.owner_name) if line.speaker == OWNER_SPEAKER else "对方"


def in_prompt(line: Line, settings: Settings, herself: str = "你") -> str:
    return who(line, settings, herself, owner="对方")


def one_line(text: str, most: int) -> str:
    """With no line break, the text cannot pass for a new speaker or a heading."""
    return defused(clipped(" ".join(text.split()), most))


def clock_time(moment: datetime, settings: Settings) -> str:
    return f"{moment.astimezone(settings.zone):%H:%M}"


def dated(moment: datetime, settings: Settings) -> str:
    at = moment.astimezone(settings.zone)
    return f"{at:%m-%d} 周{WEEKDAYS[at.weekday()]} {at:%H:%M}"


def span(start: datetime, end: datetime, settings: Settings) -> str:
    return f"{clock_time(start, settings)}–{clock_time(end, settings)}"


def told(line: Line, settings: Settings, most: int, herself: str = "你") -> str:
    return f"{in_prompt(line, settings, herself)}：{one_line(line.for_model, most)}"


def timed(line: Line, settings: Settings, most: int) -> str:
    return f"{clock_time(line.at, settings)} {told(line, settings, most, HERSELF)}"


def fair_share(lines: Sequence[Line], room: int) -> int:
    """The length to clip lines to so that all fit in `room`. Short lines leave more for long."""
    for left, size in zip(
        range(len(lines), 0, -1), sorted(len(n.content) for n in lines), strict=True
    ):
        if size * left > room:
            return room // left
        room -= size
    return max((len(line.content) for line in lines), default=0)


def as_text(text: str) -> str:
    """For the middle of a Markdown line: it can make no tag, link, image or emphasis."""
    return re.sub(r"[\\`*_\[\]<>&|~]", r"\\\g<0>", " ".join(text.split()))


def fenced(text: str) -> str:
    """A Markdown code block that the text cannot close."""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}text\n{text}\n{fence}"
