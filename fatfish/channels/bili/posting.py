"""What the owner sends to Bilibili from the console. Each returns the id of its outbox row."""

from fatfish.channels.bili import drafts, polling, sending
from fatfish.channels.bili.drafts import Draft
from fatfish.core.app import App
from fatfish.core.errors import NotFound
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.core.store import Change
from fatfish.outbox import post


def publish(app: App, text: str) -> str:
    with app.change() as change:
        return _queue(app, change, OWNER, sending.POSTS, text)


def approve(app: App, draft_id: str, text: str | None = None) -> str:
    """Publish her draft, or the owner's wording of it."""
    draft = Draft.fetch(app.db, draft_id)
    with app.change() as change:
        drafts.discard(change, draft)
        return _queue(app, change, OWNER, sending.POSTS, draft.text if text is None else text)


def reply(app: App, chat: Chat, text: str) -> str:
    scope = next((scope for scope, line in polling.mentions(app) if line.chat == chat), None)
    if scope is None:
        raise NotFound(
            "chat: this is not one of the comments in /bili/mentions",
            "chat",
            zh="这条评论已经不在列表里了，刷新再看看",
        )
    with app.change() as change:
        return _queue(app, change, scope, chat, text)


def _queue(app: App, change: Change, scope: Scope, chat: Chat, text: str) -> str:
    text = sending.checked(app, text)
    # A post is no part of the owner's conversation. Neither is journaled unless it really leaves.
    line = Line.new(chat, role="assistant", kind="notice" if scope.is_owner else "chat", text=text)
    parts = [sending.part_for(app, text)]
    return f"{post.say(app, change, scope, line, 'proactive', parts=parts)}-000"
