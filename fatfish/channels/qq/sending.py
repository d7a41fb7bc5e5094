"""Sending to QQ. Text always travels in a text segment, so it is never read as a CQ code."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from fatfish.channels.channel import Part, Refused, Unknown
from fatfish.channels.qq import bridge, segments
from fatfish.core.fish import Fish
from fatfish.core.scope import Chat, Scope

LONGEST_TEXT = 4000
HISTORY_COUNT = 50
CLOCK_SLACK_SECONDS = 5


def shape(fish: Fish, scope: Scope, chat: Chat, text: str) -> list[Part]:
    return [Part(text[at : at + LONGEST_TEXT]) for at in range(0, len(text), LONGEST_TEXT)]


def send(fish: Fish, scope: Scope, chat: Chat, part: Part) -> str:
    message = [{"type": "text", "data": {"text": part.text}}]
    if part.mention and chat.is_group:
        message.insert(0, {"type": "at", "data": {"qq": part.mention}})
    action = "send_group_msg" if chat.is_group else "send_private_msg"
    result = bridge.call(fish, action, message=message, **_address(chat))
    if not isinstance(result, dict) or result.get("message_id") is None:
        raise Unknown("the bridge gave no message id")
    return str(result["message_id"])


def find(
    fish: Fish, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
) -> str | None:
    action = "get_group_msg_history" if chat.is_group else "get_friend_msg_history"
    try:
        history = bridge.call(fish, action, count=HISTORY_COUNT, **_address(chat))["messages"]
        start = since.timestamp() - CLOCK_SLACK_SECONDS
        for message in history:
            said = segments.text_of(segments.parse(message["message"])).strip()
            is_hers = str(message["user_id"]) == str(message["self_id"])
            number = str(message["message_id"])
            recent = message["time"] >= start
            if is_hers and recent and said == part.text.strip() and not taken(number):
                return number
        if any(message["time"] <= since.timestamp() for message in history):
            return None
    except (Refused, LookupError, TypeError):
        pass
    raise Unknown("the bridge's history cannot tell")


def _address(chat: Chat) -> dict[str, Any]:
    # Never both: given a group_id, NapCat may post a private message in that group.
    return {"group_id" if chat.is_group else "user_id": int(chat.peer)}
