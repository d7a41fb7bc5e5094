"""Lines of the journal as a model's messages. What the system adds stands in square brackets."""

from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import groupby

from fatfish.conversation import window
from fatfish.core import clock
from fatfish.core.line import RETOLD, Line
from fatfish.core.settings import Settings
from fatfish.core.text import clipped, defused, enclosed, indented, label
from fatfish.language.replies import OMITTED
from fatfish.models.openai import Json

STAMP_AFTER = timedelta(minutes=30)
OWNER_MARK = "(主人)"
"""No nickname can hold it, since `label` takes brackets out."""
UNASKED = {"proactive": "你主动开口", "reminder": "提醒到点，系统替你发了下面这条"}
LEFT_OUT = (
    "你照网页或群聊回了一条，这里不显示。对方追问它或答应它，就先用 fish_read 读 {}；"
    "对方要办的事已经说清楚，就别读"
)


def as_messages(history: Iterable[Line], settings: Settings) -> list[Json]:
    """The same lines always give the same bytes, and a longer history only adds to them."""
    messages: list[Json] = []
    for role, text in _rows(history, settings):
        if not messages and role == "assistant":  # some chat templates insist on this
            messages.append({"role": "user", "content": "……"})
        if messages and messages[-1]["role"] == role:
            messages[-1]["content"] += f"\n{text}"
        else:
            messages.append({"role": role, "content": text})
    return messages


def speaker(line: Line, settings: Settings) -> str:
    """Who said it, in a group."""
    mark = OWNER_MARK if settings.is_owner(line.speaker) else ""
    return f"{label(line.name)}{mark}({line.speaker.rpartition(':')[2]})"


def _rows(history: Iterable[Line], settings: Settings) -> Iterator[tuple[str, str]]:
    """Notes go on the user's side: in hers, the model would learn to write them."""
    limit, before = window.line_limit(settings.llm.context_chars), None
    for line in _in_order(history):
        stamp, before = _stamp(line.at, before, settings), line.at
        if line.role == "user":
            if line.chat.is_group:
                text = f"[{speaker(line, settings)}] {clipped(indented(line.content), limit)}"
            else:
                text = clipped(defused(line.content), limit)
            yield "user", f"[{stamp}] {text}" if stamp else text
            continue
        sent = (f"你发了{str(extra)[1:-1]}" for extra in line.extras)
        left_out = line.is_retold and LEFT_OUT.format(RETOLD + line.id)
        notes = [stamp, UNASKED.get(line.kind), *sent, left_out]
        if note := "，".join(one for one in notes if one):
            yield "user", enclosed(defused(note))
        if line.text:  # some chat templates insist that the roles take turns
            yield "assistant", OMITTED if left_out else clipped(defused(line.text), limit)


def _in_order(history: Iterable[Line]) -> Iterator[Line]:
    """What a tool sent was journaled before the messages that it answered."""
    for _, lines in groupby(history, lambda line: line.turn or line.id):
        yield from sorted(lines, key=lambda line: line.role == "assistant")


def _stamp(at: datetime, before: datetime | None, settings: Settings) -> str:
    local = at.astimezone(settings.zone)
    if before is None or before.astimezone(settings.zone).date() != local.date():
        return clock.spoken(at, settings.zone)
    return f"{local:%H:%M}" if at - before >= STAMP_AFTER else ""
