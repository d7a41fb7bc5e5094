"""What the owner sends to Bilibili from the console. Each returns the id of its outbox row."""

from fatfish.channels.bili import drafts, limits, sending
from fatfish.channels.bili.drafts import Draft
from fatfish.core.errors import NotFound
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.core.store import Change
from fatfish.intake import bili
from fatfish.outbox import post


def publish(fish: Fish, text: str) -> str:
    with fish.change() as change:
        return _queue(fish, change, OWNER, sending.POSTS, text)


def approve(fish: Fish, draft_id: str, text: str | None = None) -> str:
    """Publish her draft, or the owner's wording of it."""
    draft = Draft.fetch(fish.db, draft_id)
    with fish.change() as change:
        drafts.discard(change, draft)
        return _queue(fish, change, OWNER, sending.POSTS, draft.text if text is None else text)


def reply(fish: Fish, chat: Chat, text: str) -> str:
    scope = next((scope for scope, line in bili.mentions(fish) if line.chat == chat), None)
    if scope is None:
        raise NotFound("chat: this is not one of the comments in /bili/mentions", "chat")
    with fish.change() as change:
        return _queue(fish, change, scope, chat, text)


def _queue(fish: Fish, change: Change, scope: Scope, chat: Chat, text: str) -> str:
    text = limits.checked(fish.settings.bili, text)
    # A post is no part of the owner's conversation. Neither is journaled unless it really leaves.
    line = Line.new(chat, role="assistant", kind="notice" if scope.is_owner else "chat", text=text)
    parts = [sending.part_for(fish, text)]
    return f"{post.say(fish, change, scope, line, 'proactive', parts=parts)}-000"
