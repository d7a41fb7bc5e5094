"""AstrBot 4: the conversations and personas in `data_v4.db`, or in a backup's `main_db.json`."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from fatfish.core.line import Extra
from fatfish.persona.preset import Preset
from fatfish.upkeep.importing import database
from fatfish.upkeep.importing.astrbot_files import without_pictures
from fatfish.upkeep.importing.files import LARGEST
from fatfish.upkeep.importing.items import Item, Said
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers.astrbot_sessions import Sessions
from fatfish.upkeep.importing.readers.foreign import Role, Talk
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row, moment, past, tidy

_HEAD = "rowid AS place, user_id, created_at, typeof(content) AS kind"
"""A conversation without its content, which may be larger than our memory."""
_STOCK_PROMPT = "You are a helpful and friendly assistant."
_ROLES: dict[str, Role] = {"user": "user", "assistant": "assistant"}
_STAGED = "Our previous history conversation summary:", "Output your last task result below."
"""How the exchanges begin that AstrBot writes itself, on compressing and after a timed task."""
_ADDED = re.compile(
    r"<(system_reminder|system_notice|RAG-Faiss-Memory|Quoted Message|image_caption|think)>"
    r"(.*?)(?:</\1>|\Z)"
    r"|\[(Image|Audio|Video|File) Attachment[^\n]*\]"
    r"|\A\[Related Knowledge Base Results\].*",
    re.S,
)
_EXTRAS = {
    "Quoted Message": "quote",
    "image_caption": "image",
    "image_url": "image",
    "audio_url": "voice",
    "File": "file",
    "Video": "file",
}
_FACTS = re.compile(
    r"(?:User ID: (?P<id>[\w.@-]+), Nickname: (?P<name>.*)\n?)?(?:Group name: .*\n?)?"
    r"(?:Current datetime: (?P<at>[\d-]+ [\d:]+).*)?"
)


def data(reading: Reading) -> Iterator[Item]:
    with database.opened(reading, "conversations") as db:

        def whole(row: Row) -> Iterator[Row]:
            with db.blobopen("conversations", "content", row["place"], readonly=True) as blob:
                content = without_pictures(blob.read, LARGEST).decode(errors="replace")
            yield Row(row | {"content": content}, row.line)

        heads = database.rows(db, "conversations", _HEAD)
        talks = reading.each((row for row in heads if row["kind"] != "null"), whole)
        yield from _items(reading, database.rows(db, "personas"), talks)


def backup(reading: Reading) -> Iterator[Item]:
    with reading.file.open() as stream:
        tables = reading.as_object(without_pictures(stream.read, LARGEST))
    if tables.first("conversations") is None:
        raise Unreadable(Fault.NOT_UNDERSTOOD, "conversations")
    personas, talks = (reading.rows_in(tables.first(n), n) for n in ("personas", "conversations"))
    return _items(reading, personas, talks)


def _items(reading: Reading, personas: Iterable[Row], talks: Iterable[Row]) -> Iterator[Item]:
    sessions = Sessions(reading)
    yield from reading.each(personas, _preset)
    yield from reading.each(talks, lambda row: _talk(reading, sessions, row))


def _preset(row: Row) -> Iterator[Preset]:
    prompt, dialogs = row.text("system_prompt"), row.nested("begin_dialogs", list)
    if prompt == _STOCK_PROMPT and not dialogs:
        return
    speakers = "{{user}}", "{{char}}"
    examples = (f"{speakers[n % 2]}: {tidy(str(text))}" for n, text in enumerate(dialogs))
    fields = {"title": row.text("persona_id")[:40], "character": prompt}
    yield Preset.model_validate(fields | {"examples": "\n".join(examples)})


def _talk(reading: Reading, sessions: Sessions, row: Row) -> Iterator[Said]:
    """A message with no time takes the one before it, so that it is the same on each import."""
    place, talk, is_staged = sessions.place(row.text("user_id")), Talk(), False
    at: datetime = row.said_at(UTC, "created_at")
    for message in row.nested("content", list):
        with reading.row(row.line):
            if not isinstance(message, Row):
                raise Unreadable(Fault.NOT_UNDERSTOOD, "content")
            if not (role := _ROLES.get(message.word("role"))):
                continue
            text, extras, facts = _content(message.first("content"), role)
            if role == "user":
                is_staged = text.startswith(_STAGED)
                at = past(moment(facts["at"], sessions.zone)) if "at" in facts else at
            if is_staged or not (text or extras) or not (scope := sessions.scope(place, text)):
                continue
            said = talk.said(place.chat, role, at, scope, text=text, extras=extras)
            if role == "user" and scope.is_group and (member := place.member or facts.get("id")):
                speaker, name = f"{place.chat.channel}:{member}", tidy(facts.get("name", ""))
                said = Said(said.line.but(speaker=speaker, name=name), scope)
            yield said


def _content(content: Any, role: Role) -> tuple[str, tuple[Extra, ...], dict[str, str]]:
    """The speaker's own words, what came with them, and what AstrBot noted of who and when."""
    texts, extras, facts = [], [], {}
    for part in content if isinstance(content, list) else [content or ""]:
        if isinstance(part, Row) and part.word("type") in _EXTRAS:
            extras.append(Extra(kind=_EXTRAS[part.word("type")]))
        elif isinstance(text := part.first("text") if isinstance(part, Row) else part, str):
            texts.append(_ADDED.sub("", text))
            for tag, inner, attached in _ADDED.findall(text):
                if kind := _EXTRAS.get(tag or attached):
                    extras.append(Extra(kind=kind, text=tidy(inner)))
                elif tag == "system_reminder" and (found := _FACTS.fullmatch(inner)):
                    facts = {name: value for name, value in found.groupdict().items() if value}
    # A person's words come first. The parts after them are AstrBot's and its plugins'.
    words = tidy("\n".join(texts[:1] if role == "user" else texts))
    return "" if extras and words in ("[图片]", "[音频]") else words, tuple(extras), facts
