"""AstrBot's livingmemory plugin: `livingmemory.db`, or its export as JSON."""

from collections.abc import Iterator, Mapping

from fatfish.upkeep.importing import database
from fatfish.upkeep.importing.items import Remembered
from fatfish.upkeep.importing.labels import Fault, Unreadable
from fatfish.upkeep.importing.readers import foreign
from fatfish.upkeep.importing.readers.astrbot_sessions import Sessions
from fatfish.upkeep.importing.reading import Reading
from fatfish.upkeep.importing.rows import Row, tidy

_WITHDRAWN = "deleted", "superseded", "forgotten"
_FADED = "archived", "expired"


def data(reading: Reading) -> Iterator[Remembered]:
    sessions = Sessions(reading)
    with database.opened(reading, "documents") as db:
        atoms = {
            (atom.word("parent_memory_id"), atom.text("content")): atom.word("status")
            for atom in database.rows(db, "memory_atoms")
        }
        rows = database.rows(db, "documents")
        yield from reading.each(rows, lambda row: _kept(reading, sessions, row, atoms))


def export(reading: Reading) -> Iterator[Remembered]:
    sessions, rows = Sessions(reading), reading.rows_in(reading.as_object().first("memories"))
    return reading.each(rows, lambda row: _kept(reading, sessions, row, {}))


def _kept(
    reading: Reading, sessions: Sessions, row: Row, atoms: Mapping[tuple[str, str], str]
) -> Iterator[Remembered]:
    about = Row({**row, **row.nested("metadata", Row)})
    # A memory that the plugin shared more widely goes back to the chat that it was made from.
    window = about.nested("source_window", Row)
    session = about.text("source_session_id") or window.text("session_id")
    place = sessions.place(session or about.text("session_id"))
    for text in _sentences(row.text("content", "text"), about.nested("key_facts", list)):
        states = {about.word("status"), atoms.get((row.word("id"), text))}
        if states.isdisjoint(_WITHDRAWN) and (scope := sessions.scope(place, text)):
            at = about.first("create_time", "storage_created_at", "created_at")
            fields = Row({"text": text, "at": at, "importance": about.first("importance")})
            state = "active" if states.isdisjoint(_FADED) else "faded"
            with reading.row(row.line):
                made = foreign.memory(fields, reading.settings, 1, {"state": state}, scope)
                yield Remembered(made.memory, may_correct=False)


def _sentences(text: str, key_facts: list[object]) -> list[str]:
    """The text is a summary in the bot's voice, and then the facts, unless it was edited since."""
    if not text:
        raise Unreadable(Fault.NO_TEXT)
    facts = [tidy(str(fact)) for fact in key_facts if fact]
    if facts and all(fact in text for fact in facts[:5]):
        return list(filter(None, facts))
    return [f"你当时记下：「{text}」" if "我" in text else text]  # or 我 would read as the person
