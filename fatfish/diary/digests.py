"""Digests: a few messages in a sentence or two. Once written, one is never summarised or cut."""

from collections.abc import Iterable, Iterator
from datetime import date, datetime

from more_itertools import chunked

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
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


def put(change: Change, scope: Scope, digest: Digest) -> None:
    change.hset(key(scope, "digests"), digest.id, digest.dump())
    change.zadd(key(scope, "digest-times"), {digest.id: digest.start.timestamp()})
    corpus(scope).put(change, Document(PREFIX + digest.id, digest.text, digest.start))


def remove(change: Change, scope: Scope, digest: Digest) -> None:
    change.hdel(key(scope, "digests"), digest.id)
    change.zrem(key(scope, "digest-times"), digest.id)
    corpus(scope).remove(change, PREFIX + digest.id)


def get(app: App, scope: Scope, ids: Iterable[str]) -> Iterator[Digest]:
    for some in chunked(ids, 1000):
        stored = app.db.hmget(key(scope, "digests"), some)
        yield from (Digest.model_validate_json(one) for one in stored if one)


def of_day(app: App, scope: Scope, day: date) -> list[Digest]:
    start, end = clock.day_bounds(day, app.settings.zone)
    ids = app.db.zrangebyscore(key(scope, "digest-times"), start.timestamp(), f"({end.timestamp()}")
    return list(get(app, scope, ids))


def newest(app: App, scope: Scope, since: datetime, most: int) -> list[Digest]:
    """Oldest first."""
    ids = app.db.zrevrangebyscore(key(scope, "digest-times"), "+inf", since.timestamp(), 0, most)
    return list(get(app, scope, ids[::-1]))


def every(app: App, scope: Scope) -> Iterator[Digest]:
    return get(app, scope, app.db.zrange(key(scope, "digest-times"), 0, -1))


def covered(digests: Iterable[Digest]) -> set[str]:
    return {line_id for digest in digests for line_id in digest.line_ids}
