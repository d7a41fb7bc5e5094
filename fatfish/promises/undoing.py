"""What a message changed about a promise, kept for a day so that taking it back changes it back."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

from fatfish.core.app import App
from fatfish.core.channel import reason
from fatfish.core.erasure import Erasure, Item
from fatfish.core.line import Line
from fatfish.core.record import Data, Log
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.promises import actions, store
from fatfish.promises.store import Promise

KEPT, MOST_KEPT = timedelta(days=1), 10
FIELDS = {"text", "state", "due_at", "rule", "zone"}


class Revision(Data):
    promise: str
    line: str
    was: dict[str, Any]
    """The fields that the message changed."""
    became: int
    """A checksum. Once the promise has rung or been changed again, there is no going back."""

    @property
    def id(self) -> str:
        return f"{self.promise}~{self.line}"


@contextmanager
def noted(change: Change, promise: Promise, line: Line) -> Iterator[None]:
    before = _fields(promise)
    yield
    if was := dict(before.items() - promise.model_dump(include=FIELDS).items()):
        revision = Revision(promise=promise.id, line=line.id, was=was, became=_checksum(promise))
        _revisions(promise.scope).add(change, revision)
        change.expire(_revisions(promise.scope).key, KEPT)


def changes(app: App, scope: Scope, reminders: list[Item]) -> Iterator[Item]:
    """Those that can be reverted. To delete one is to revert it."""
    by_id = {one.id: one for one in reminders}
    for revision in _revisions(scope).read(app.db):
        promise = Promise.load(app.db, revision.promise)
        if promise and promise.id in by_id and _checksum(promise) == revision.became:
            yield replace(by_id[promise.id], kind="change", id=revision.id, lines=(revision.line,))


def forget(app: App, erasure: Erasure) -> None:
    """No search finds an earlier wording here, so any delete drops it."""
    revisions = _revisions(erasure.scope)
    for revision in revisions.read(app.db):
        with suppress(store.TooMany), app.change() as change:
            promise = Promise.load(app.db, revision.promise)
            if promise and erasure.takes(revision.id) and _checksum(promise) == revision.became:
                actions.withdraw(
                    app, change, promise, reason("改动撤回了", "the change was undone")
                )
                store.save(app, change, promise, **revision.was, words="", worded_as="")
    with app.change() as change:
        revisions.remove(app.db, change, lambda one: erasure.takes(one.id) or "text" in one.was)


def _fields(promise: Promise) -> dict[str, Any]:
    """A firing that had not left has been withdrawn, so it would have to fire afresh."""
    fields = promise.model_dump(include=FIELDS)
    return fields | {"state": "pending" if promise.is_open else promise.state}


def _checksum(promise: Promise) -> int:
    return zlib.crc32(promise.model_dump_json(include={*FIELDS, "fired_at"}).encode())


def _revisions(scope: Scope) -> Log[Revision]:
    return Log(f"ff:tasks:{scope}:revisions", Revision, MOST_KEPT)
