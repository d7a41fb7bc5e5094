"""Deciding what to do with an event."""

import logging
from typing import Any

from fatfish.channels.arrivals import Arrivals
from fatfish.channels.qqbot import quota, sending
from fatfish.channels.qqbot.events import NAME, Message, chat_of
from fatfish.conversation import bot_loops
from fatfish.core import download
from fatfish.core.app import App
from fatfish.core.line import OWNER_SPEAKER
from fatfish.core.scope import OWNER, Scope

log = logging.getLogger(__name__)

OWNERS_GROUPS = "ff:qqbot:groups"
IMAGE_HOSTS = ("multimedia.nt.qq.com.cn", "gchat.qpic.cn")
"""Trusted by name, since a proxy's DNS may give them addresses that are not public."""

MESSAGES = ("C2C_MESSAGE_CREATE", "GROUP_AT_MESSAGE_CREATE")
SHUTS = ("C2C_MSG_REJECT", "GROUP_MSG_REJECT", "FRIEND_DEL", "GROUP_DEL_ROBOT")
OPENS = ("C2C_MSG_RECEIVE", "GROUP_MSG_RECEIVE", "FRIEND_ADD", "GROUP_ADD_ROBOT")


def take_event(app: App, kind: str, data: Any) -> None:
    """Returns once the event is stored, or is known to be of no interest."""
    try:
        if kind in MESSAGES:
            _take_message(app, Message.model_validate(_without_nulls(data)))
        elif kind in (*SHUTS, *OPENS):
            group = data.get("group_openid")
            chat = chat_of(group or data["openid"], group=bool(group))
            quota.note_shut(app, chat, is_shut=kind in SHUTS)
    except (ValueError, KeyError, AttributeError) as error:
        log.warning("A %s from QQ cannot be read: %s", kind, type(error).__name__)


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {name: _without_nulls(value) for name, value in data.items() if value is not None}
    return list(map(_without_nulls, data)) if isinstance(data, list) else data


def _take_message(app: App, message: Message) -> None:
    if not (app.settings.enabled and (scope := _scope_of(app, message))):
        return
    line = message.to_line(OWNER_SPEAKER if scope.is_owner else f"{NAME}:{message.person}")
    if scope.is_group and bot_loops.rests_from(app, scope, line.speaker):
        return
    if not line.content:
        line = line.but(text=f"@{app.settings.self_name}" if scope.is_group else "[表情]")
    ARRIVALS.take(app, scope, line, lambda change: quota.note_message(change, line))


def _scope_of(app: App, message: Message) -> Scope | None:
    """None if she may not talk there. A group is the owner's once he has called her in it."""
    link, group = app.settings.qqbot, message.group_openid
    if not message.person:
        return None
    if not group:
        if message.person == link.owner:
            return OWNER
        return Scope(f"person:{NAME}:{message.person}") if link.others else None
    if link.groups != "off" and message.person == link.owner:
        app.db.sadd(OWNERS_GROUPS, group)
    is_open = link.groups == "all" or (
        link.groups == "mine" and app.db.sismember(OWNERS_GROUPS, group)
    )
    return Scope(f"group:{NAME}:{group}") if is_open else None


def _picture(app: App, url: str) -> bytes:
    return download.image(url, IMAGE_HOSTS, app.settings.qqbot.api_base)


ARRIVALS = Arrivals.of_pictures(NAME, _picture, sending.show_typing)
