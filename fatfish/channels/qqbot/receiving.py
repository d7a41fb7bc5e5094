"""Deciding what to do with an event, and fetching its pictures before their links expire."""

import logging
from datetime import timedelta
from typing import Any

from fatfish.channels.qqbot import quota, sending
from fatfish.channels.qqbot.events import NAME, Message, chat_of
from fatfish.conversation import bot_loops, receive
from fatfish.core import clock, download, inbox, media
from fatfish.core.app import App
from fatfish.core.errors import BadInput, Conflict, TooLarge
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job
from fatfish.core.line import OWNER_SPEAKER, Extra
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.pictures import captions

log = logging.getLogger(__name__)

FETCH = "chat.qqbot-pictures"
OWNERS_GROUPS = "ff:qqbot:groups"
MOST_IMAGES = 4
# The job lifts the hold. It is long so that it also outlasts a restart.
HOLD = timedelta(hours=1)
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
    has_pictures = any(extra.ref for extra in line.extras)

    def store(change: Change) -> None:
        quota.note_message(change, line)
        receive.accept(app, change, scope, line, clock.now() + HOLD if has_pictures else None)
        if has_pictures:
            change.owe(FETCH, f"{scope} {line.id}")
        sending.owe_typing(app, change, scope, line.chat)

    receive.once(app, f"{line.chat}:{message.id}", store, line_id=line.id)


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


def fetch(app: App, job: Job, most: int = MOST_IMAGES) -> None:
    name, _, line_id = job.key.partition(" ")
    scope = Scope(name)
    if not (item := inbox.get(app, scope, line_id)):
        return
    wanted = [one for one in item.line.extras if one.ref][:most]
    found = {one.ref: _picture(app, scope, one.ref) for one in wanted}
    unseen = Extra(kind="unreadable", text="这张图片没看")
    extras = (found.get(one.ref, unseen) if one.ref else one for one in item.line.extras)
    line = item.line.but(extras=tuple(extras))
    try:
        with job.change() as change:
            inbox.take_out(change, scope, [line.id])
            inbox.put(change, scope, InboxItem(line=line, arrived=item.arrived))
            sending.owe_typing(app, change, scope, line.chat)
    except Conflict:  # it was deleted meanwhile
        captions.remove(app, scope, [line])
        raise


def give_up(app: App, job: Job) -> None:
    """Fetching keeps crashing: let the turn go on without."""
    fetch(app, job, most=0)


def _picture(app: App, scope: Scope, url: str) -> Extra:
    try:
        data = download.image(url, IMAGE_HOSTS, app.settings.qqbot.api_base)
        return Extra(kind="image", media=media.store(app, scope, data))
    except (download.Unavailable, BadInput, OSError) as error:
        log.info("An image in %s cannot be read: %s", scope, error)
        why = "图片太大了" if isinstance(error, TooLarge) else "图片打不开"
        return Extra(kind="unreadable", text=why)
