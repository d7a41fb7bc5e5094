"""Thinking during the wait.

A draft is the model's first answer to a batch. Nothing comes of it, neither a tool nor a message,
until the wait is over. If more arrives first, it is dropped, and its request is hung up on.
"""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from fatfish.conversation import merging, progress, typing_notices
from fatfish.conversation.merging import Batch
from fatfish.conversation.progress import Progress
from fatfish.conversation.prompt import Level
from fatfish.conversation.thinking import Thinking
from fatfish.core import clock, http, inbox
from fatfish.core.app import App
from fatfish.core.channel import muted_key
from fatfish.core.inbox import InboxItem
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change, read_all
from fatfish.models.openai import Completion

KEPT = timedelta(minutes=4)


class NotYet(Exception):
    def __init__(self, again_at: datetime) -> None:
        self.again_at = again_at


class Draft(Data):
    basis: int
    level: Level
    answer: Completion


@dataclass(frozen=True)
class Pending:
    """All that a scope has waiting, as of one read."""

    scope: Scope
    items: list[InboxItem]
    resumed: Progress | None
    draft: str | None
    notices: Mapping[str, str]
    may_be_muted: bool

    @classmethod
    def read(cls, app: App, scope: Scope) -> Self:
        reads = [
            ("HVALS", inbox.key(scope)),
            ("GET", progress.key(scope)),
            ("GET", key(scope)),
            ("HGETALL", typing_notices.key(scope)),
            ("EXISTS", muted_key(scope)),
        ]
        items, saved, draft, words, muted = read_all(app.db, reads)
        notices = dict(zip(words[::2], words[1::2], strict=True))
        return cls(scope, inbox.parsed(items), Progress.parse(saved), draft, notices, bool(muted))

    def messages(self, chat: Chat) -> list[InboxItem]:
        return [one for one in self.items if one.line.chat == chat and not one.is_thought]

    def draft_for(self, app: App, batch: Batch) -> Draft | None:
        """A turn that resumes has used its draft: to take it up again would repeat a tool."""
        if not self.draft or self.resumed:
            return None
        draft = Draft.model_validate_json(self.draft)
        return draft if draft.basis == _basis(app, batch) else None

    def require_no_more(self, change: Change, chat: Chat) -> None:
        change.require("HLEN", inbox.key(self.scope), equals=len(self.items))
        typing_notices.require_none_since(change, self.scope, chat, self.notices)


def key(scope: Scope) -> str:
    return f"ff:reply-draft:{scope}"


def think_ahead(thinking: Thinking, batch: Batch, pending: Pending) -> None:
    """Give `thinking` its first answer. Raises `NotYet` unless the person has finished by then."""
    app, scope, chat = thinking.app, thinking.turn.scope, thinking.turn.chat
    if draft := pending.draft_for(app, batch):
        thinking.take_up(draft.answer, draft.level)
    if not batch.draft_at:
        return
    if not draft:
        try:
            answer = thinking.ask_ahead(lambda: _stands(app, batch, pending))
        except http.Abandoned:
            raise NotYet(clock.now()) from None
        draft = Draft(basis=_basis(app, batch), level=thinking.level, answer=answer)
    latest = Pending.read(app, scope)
    if latest.messages(chat) != batch.items:
        raise NotYet(clock.now())
    batch = merging.batch_of(app, scope, batch.items, latest.notices)
    if batch.ready > clock.now():
        with thinking.job.change() as change:
            change.set(key(scope), draft.dump(), ex=KEPT)
        raise NotYet(batch.ready)
    if batch.draft_at:
        thinking.guard = lambda change: latest.require_no_more(change, chat)


def _stands(app: App, batch: Batch, pending: Pending) -> bool:
    """Asked ten times a second, so the usual answer takes one small read."""
    if set(app.db.hkeys(inbox.key(pending.scope))) == {one.line.id for one in pending.items}:
        return True
    return Pending.read(app, pending.scope).messages(batch.items[0].line.chat) == batch.items


def _basis(app: App, batch: Batch) -> int:
    written = "".join(item.line.dump() for item in batch.items)
    return zlib.crc32(written.encode(), app.settings_version)
