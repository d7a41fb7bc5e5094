"""Deciding what to do with an event from the QQ bridge."""

from typing import Any

from pydantic import ValidationError

from fatfish.channels.qq.events import MessageEvent
from fatfish.core import clock, journal
from fatfish.core.errors import BadInput, explain
from fatfish.core.fish import Fish
from fatfish.core.line import OWNER_SPEAKER
from fatfish.core.scope import OWNER, Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.intake import receive

STATUS = "ff:qq:status"


def take_event(fish: Fish, event: Any) -> None:
    """Returns once the event is stored, or is known to be of no interest."""
    if not isinstance(event, dict) or not isinstance(event.get("post_type"), str):
        raise BadInput("post_type: an event is a JSON object with a post_type", "post_type")
    if event["post_type"] != "message" or not fish.settings.enabled:
        return
    try:
        message = MessageEvent.model_validate(event)
    except ValidationError as error:
        raise explain(error) from None
    if message.user_id != message.self_id and (scope := scope_of(message, fish.settings)):
        _take_message(fish, scope, message)


def scope_of(message: MessageEvent, settings: Settings) -> Scope | None:
    """The scope that a message belongs to, or None if she may not talk there."""
    qq, peer = settings.qq, message.chat.peer
    if message.chat.is_group:
        is_allowed = qq.group_mode != "off" and not {peer, "*"}.isdisjoint(qq.allowed_groups)
        return Scope(f"group:{peer}") if is_allowed else None
    if peer in settings.identity.owner_qq:
        return OWNER
    return None if {peer, "*"}.isdisjoint(qq.allowed_users) else Scope(f"person:qq:{peer}")


def _take_message(fish: Fish, scope: Scope, message: MessageEvent) -> None:
    settings, now = fish.settings, clock.now()
    line = message.to_line(OWNER_SPEAKER if scope.is_owner else f"qq:{message.user_id}", now)
    receive.check_length(line.text)
    is_called = scope.is_group and message.addresses([settings.self_name, *settings.self_aliases])
    if not line.content:
        if not is_called:
            return
        line = line.but(text=f"@{settings.self_name}")

    def store(change: Change) -> None:
        change.hset(STATUS, "last_event", now.timestamp())
        if is_called or not scope.is_group or settings.qq.group_mode == "all":
            receive.accept(fish, change, scope, line)
        else:
            journal.append(change, scope, line.but(kind="chatter"))

    receive.once(fish, message.identity, store)
