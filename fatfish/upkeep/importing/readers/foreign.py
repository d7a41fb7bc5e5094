"""What the other programs' formats share: talk without ids, and memories with loose fields."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from hashlib import blake2b
from typing import Any, Literal

from fatfish.core import clock
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.core.settings import Settings
from fatfish.language import when
from fatfish.memory import comparing
from fatfish.memory.record import KINDS, LONGEST_SNIPPET, LONGEST_TEXT, Memory, MemoryKind, Version
from fatfish.upkeep.importing.items import Remembered, Said
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.reading import TEXT, Reading
from fatfish.upkeep.importing.rows import Row, past

Role = Literal["user", "assistant"]

KIND_OF: dict[str, MemoryKind] = {kind: kind for kind in KINDS} | {
    "identity": "profile",
    "decision": "promise",
    "like": "preference",
    "dislike": "preference",
}
_WHOSE = {"scope": "", "chat": "", "groupId": "group:"} | dict.fromkeys(
    ("userId", "senderId", "qq", "speaker"), ""
)
"""The fields that may name a place or a person, and what their values lack of a place's name."""
_OWNERS = {"owner", "person:owner", "user", "self", "global", "default", "dm", "主人"}
_WORK_SESSIONS = {"desktop", "dsh", "web", "local"}
_PRIVATE_PLACES = {"qq", "private", "person", "user", "friend", "dm", "c2c"}
_FIRST_SEEN = "validFrom", "firstSeen", "ts", "at", "createdAt", "date", "updatedAt", "lastSeen"
_WITHDRAWN = "superseded", "retracted", "deleted", "forgotten"
_LEANINGS = {"like": "喜欢", "dislike": "不喜欢"}
_SHOWS_A_LEANING = "喜|爱|讨厌|不|怕|烦|(?i:like|love|hate)"


class Talk:
    """Makes lines in a file's order, and gives each reply the turn of the message before it."""

    def __init__(self) -> None:
        self._turns: dict[Chat, str] = {}

    def said(
        self, chat: Chat, role: Role, at: datetime, scope: Scope = OWNER, **fields: Any
    ) -> Said:
        line_id = new_id()  # rising ids keep the order of lines that share a second
        if role == "user":
            self._turns[chat] = line_id
            # In a group the file does not say who spoke.
            fields["speaker"] = "" if scope.is_group else scope.removeprefix("person:")
        turn = self._turns.get(chat, "")
        return Said(Line(id=line_id, at=at, chat=chat, role=role, turn=turn, **fields), scope)


def scope_of(row: Row, settings: Settings) -> Scope:
    """Whose row this is. One that may be somebody else's never becomes the owner's."""
    for field, prefix in _WHOSE.items():
        if isinstance(row.first(field), dict | list):
            raise Unreadable(Fault.WHOSE, field)
        is_named = (place := row.word(field)) not in ("", "0")
        if is_named and not (scope := _scope_at(prefix + place, field, settings)).is_owner:
            return scope
    return OWNER


def _scope_at(place: str, field: str, settings: Settings) -> Scope:
    *kinds, last = words = re.split(r"[\s:_/-]+", place)
    if place in _OWNERS or (words[0] in _WORK_SESSIONS and not re.search("qq|group|bili", place)):
        return OWNER
    if re.fullmatch("[1-9][0-9]{0,19}", last):
        if not {"group", "群"}.isdisjoint(kinds) and not any(map(str.isdecimal, kinds)):
            return Scope(f"group:{last}")
        if kinds[:1] in (["bili"], ["bilibili"]) and len(kinds) == 1:
            return Scope(f"person:bili:{last}")
        if _PRIVATE_PLACES.issuperset(kinds):
            return OWNER if last in settings.identity.owner_qq else Scope(f"person:qq:{last}")
    raise Unreadable(Fault.WHOSE, field)


def token_for(*parts: object) -> str:
    """The same thing gets the same token each time that it is imported."""
    return blake2b(" ".join(map(str, parts)).encode(), digest_size=10).hexdigest()[:19]


def memories(reading: Reading, rows: Iterable[Row], **defaults: Any) -> Iterator[Remembered]:
    """No format says what range `importance` has, so the file's largest value decides."""
    rows = list(rows)
    top = max(map(_importance, rows), default=0)
    scale = next((scale for scale in (1, 5, 10, 100) if top <= scale), top)
    return reading.each(rows, lambda row: [memory(row, reading.settings, scale, defaults)])


def _importance(row: Row) -> float:
    try:
        return row.number("importance") or 0
    except Unreadable:  # listed when its turn comes
        return 0


def memory(
    row: Row, settings: Settings, scale: float, defaults: dict[str, Any], scope: Scope | None = None
) -> Remembered:
    zone, label = settings.zone, row.word("kind", "tier", "type")
    if not (text := row.text(*TEXT)):
        raise Unreadable(Fault.NO_TEXT)
    if len(text) > LONGEST_TEXT:
        raise Unreadable(Fault.TOO_LONG)
    if label in _LEANINGS and not re.search(_SHOWS_A_LEANING, text):
        text = _LEANINGS[label] + text
    fields = {"kind": "fact", **defaults}
    fields["kind"] = KIND_OF.get(label, fields["kind"])
    fields["pinned"] = row.flag("pinned")
    fields["confirmed"] = row.flag("confirmed", fields.get("confirmed", True))
    fields["verified"] = row.flag("verified", True)
    if row.first("supersededBy") or row.word("state", "status") in _WITHDRAWN:
        fields["state"] = "superseded"
    fields["hits"] = int(min(max(row.number("hits") or 1, 1), 10**6))
    if (importance := row.number("importance")) is not None:
        fields["importance"] = max(importance, 0) / scale
    if row.word("subject") not in ("", "user", "owner", "self", "我", "主人", "用户"):
        fields["subject"] = row.text("subject")[:40]
    if isinstance(source := row.first("source", "prov"), Row):
        fields["snippet"] = source.text("snippet")[:LONGEST_SNIPPET]
    if first := row.moment(zone, *_FIRST_SEEN):
        last = past(max(first, row.moment(zone, "lastSeen", "updatedAt") or first))
        text = when.make_absolute(text, first, zone)
        fields |= _times(fields["kind"], first, min(last, clock.now()))
    elif fields["kind"] == "emotion":  # or she would ask after it as if it were today's
        fields.setdefault("state", "faded")
    elif fields["kind"] == "event":
        fields["kind"] = "fact"
    scope = scope or scope_of(row, settings)
    made = Memory.stated(scope, text, token=token_for(comparing.canonical(text)), **fields)
    made = made.with_history(_earlier(row, made))
    return Remembered(made, may_correct=bool(first) and made.state == "active")


def _times(kind: MemoryKind, first: datetime, last: datetime) -> dict[str, float]:
    """What happened or was felt keeps its age. What lasts starts with full energy."""
    times = {"valid_from": first, "first_seen": first, "last_seen": last}
    if kind in ("event", "emotion"):
        times["charged_at"] = last
    return {name: at.timestamp() for name, at in times.items()}


def _earlier(row: Row, memory: Memory) -> Iterator[Version]:
    history = row.first("history")
    for entry in history[-20:] if isinstance(history, list) else ():
        old = Row({"text": entry}) if isinstance(entry, str) else entry
        if isinstance(old, Row) and (text := old.text(*TEXT)) and text != memory.text:
            since = memory.valid_from
            yield Version(text=text[:LONGEST_TEXT], valid_from=since, until=since)
