"""Digests: a few messages in a sentence or two. Once written, one is never summarised or cut."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime
from math import inf

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.core.text import folded
from fatfish.core.timeline import Timeline
from fatfish.diary.keys import corpus, key
from fatfish.search.corpus import Document

PREFIX = "digest-"
"""Tells a digest from a line among the search hits."""


class Digest(Data):
    id: str
    chat: Chat
    start: datetime
    end: datetime
    made: datetime
    text: str
    line_ids: tuple[str, ...] = ()
    briefs: dict[str, str] = {}
    """One line for each long message, by its id, for the notebook's rolling zone."""
    first_person: bool = True
    """Whether 我 in it is she, as in an imported one. The model now writes her name instead."""

    @property
    def retold(self) -> str:
        """For a prompt, where 我 is otherwise the other person."""
        is_unclear = self.first_person and "我" in self.text
        return f"（你当时写的，叙述里的“我”是你）{self.text}" if is_unclear else self.text


def _timeline(scope: Scope) -> Timeline:
    return Timeline(key(scope, "digests"), key(scope, "digest-times"))


def document(digest: Digest) -> Document:
    return Document(PREFIX + digest.id, digest.text, digest.start)


def put(change: Change, scope: Scope, digest: Digest) -> None:
    _timeline(scope).put(change, digest.id, digest.start.timestamp(), digest.dump())
    corpus(scope).put(change, document(digest))


def remove(change: Change, scope: Scope, digest: Digest) -> None:
    _timeline(scope).remove(change, [digest.id])
    corpus(scope).remove(change, PREFIX + digest.id)


def pack(app: App, change: Change, scope: Scope) -> bool:
    return _timeline(scope).pack(app.db, change)


def get(app: App, scope: Scope, ids: Iterable[str]) -> Iterator[Digest]:
    return map(Digest.model_validate_json, _timeline(scope).get(app.db, ids))


def of_day(app: App, scope: Scope, day: date) -> list[Digest]:
    return of_days(app, scope, day, day)


def of_days(app: App, scope: Scope, first: date, last: date) -> list[Digest]:
    zone = app.settings.zone
    start, end = clock.day_bounds(first, zone)[0], clock.day_bounds(last, zone)[1]
    stored = _timeline(scope).scan(app.db, start.timestamp(), end.timestamp())
    return list(map(Digest.model_validate_json, stored))


def newest(app: App, scope: Scope, since: datetime, most: int) -> list[Digest]:
    """Oldest first."""
    stored = _timeline(scope).latest(app.db, most, low=since.timestamp())
    return list(map(Digest.model_validate_json, stored))


def every(app: App, scope: Scope, since: datetime | None = None) -> Iterator[Digest]:
    """Oldest first, read as they are asked for."""
    stored = _timeline(scope).scan(app.db, since.timestamp() if since else -inf)
    return map(Digest.model_validate_json, stored)


def containing(app: App, scope: Scope, text: str) -> Iterator[Digest]:
    """Newest first, matched as `journal.containing` does."""
    clue = journal.clue([text := folded(text)])
    stored = _timeline(scope).scan(app.db, newest_first=True, matching=clue)
    return (one for one in map(Digest.model_validate_json, stored) if text in folded(one.text))


def covered(digests: Iterable[Digest]) -> set[str]:
    return {line_id for digest in digests for line_id in digest.line_ids}
