"""Following the journal: each new line is indexed, joins the tail, and opens its day."""

from collections.abc import Iterable, Iterator, Sequence

from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.text import label
from fatfish.diary import digests
from fatfish.diary.keys import corpus, day_of, guard, key
from fatfish.diary.transcript import HERSELF
from fatfish.search.corpus import SOURCES, Document


def cursor(app: App, scope: Scope) -> int:
    return int(app.db.get(key(scope, "cursor")) or 0)


def catch_up(app: App, change: Change, scope: Scope) -> bool:
    """Take in one page of new lines. Returns whether that was the last."""
    guard(app, change, scope)
    start = cursor(app, scope)
    read, end = journal.read(app, scope, start)
    if end == start:
        return True
    change.require("GET", key(scope, "cursor"), equals=start or None)
    change.set(key(scope, "cursor"), end)
    if lines := list(read.values()):
        to_tail(change, scope, lines)
        change.sadd(key(scope, "open"), *{str(day_of(n.at, app.settings.zone)) for n in lines})
        corpus(scope).put(change, *(document(line) for line in lines if line.content))
    return end - start < journal.PAGE


def unread(app: App, scope: Scope) -> Iterator[Line]:
    """The lines that `catch_up` has yet to see."""
    start, end = cursor(app, scope), journal.length(app, scope)
    while start < end:
        read, start = journal.read(app, scope, start)
        yield from read.values()


def to_tail(change: Change, scope: Scope, lines: Iterable[Line]) -> None:
    if with_words := [line for line in lines if line.text]:
        change.zadd(key(scope, "tail"), {line.id: line.at.timestamp() for line in with_words})


def drop(change: Change, scope: Scope, line_ids: Sequence[str]) -> None:
    """For lines that are leaving the journal."""
    change.zrem(key(scope, "tail"), *line_ids)
    corpus(scope).remove(change, *line_ids)


def document(line: Line) -> Document:
    # Her own guesses and unknown sources are found when looked for, and never volunteered.
    hearsay = line.role == "assistant" or not line.verified
    speaker = "_".join(label(line.name).split())[:20] if line.chat.is_group else ""
    text = f"{HERSELF if line.role == 'assistant' else speaker or '对方'}: {line.content}"
    return Document(line.id, text, line.at, faded=hearsay, embed=False)


def _documents(app: App, scope: Scope, ids: Sequence[str]) -> list[Document]:
    of_digests = [id.removeprefix(digests.PREFIX) for id in ids if id.startswith(digests.PREFIX)]
    lines = journal.get(app, scope, (id for id in ids if not id.startswith(digests.PREFIX)))
    return [*map(document, lines), *map(digests.document, digests.get(app, scope, of_digests))]


SOURCES["diary"] = _documents
