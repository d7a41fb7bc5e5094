"""Asking the bridge for what an event only points to. Each may raise what `bridge.call` does."""

import base64
import json
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from fatfish.channels.onebot import bridge, reading
from fatfish.channels.onebot.chats import qq_chat
from fatfish.channels.onebot.events import MessageEvent
from fatfish.channels.onebot.segments import Segment, fields, items
from fatfish.core import download
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.scope import Chat

SECONDS = 12
HISTORY_COUNTS = (5, 100)
MOST_CONTACTS = 100
IMAGE_HOSTS = ("multimedia.nt.qq.com.cn", "gchat.qpic.cn", "c2cpicdw.qpic.cn", "gxh.vip.qq.com")


def history(app: App, chat: Chat, since: float) -> list[MessageEvent]:
    """The newest messages, hers too, oldest first: only a few, if those reach back before `since`.

    The bridges page in three ways, so we do not.
    """
    action = "get_group_msg_history" if chat.is_group else "get_friend_msg_history"
    for count in HISTORY_COUNTS:
        result = bridge.call(app, action, SECONDS, count=count, **bridge.address(chat))
        found = list(filter(None, map(_message, items(fields(result).data.get("messages")))))
        if any(message.time < since for message in found):
            break
    return sorted(found, key=lambda message: message.time)


def recent_chats(app: App, since: float) -> list[Chat]:
    """The chats with a message since then. LLOneBot cannot tell."""
    chats = []
    for contact in map(
        fields, items(bridge.call(app, "get_recent_contact", SECONDS, count=MOST_CONTACTS))
    ):
        last = fields(contact.data.get("lastestMsg"))
        is_group = contact.get("chatType") == "2" or last.get("message_type") == "group"
        with suppress(ValueError):
            if float(contact.get("msgTime")) >= since:
                chats.append(qq_chat(str(int(contact.get("peerUin"))), group=is_group))
    return chats


def message(app: App, message_id: str) -> MessageEvent | None:
    if not message_id.removeprefix("-").isdecimal():
        return None
    return _message(bridge.call(app, "get_msg", SECONDS, message_id=int(message_id)))


def member(app: App, chat: Chat, number: str, *, fresh: bool = False) -> Segment:
    who = {"user_id": int(number), "no_cache": fresh, **bridge.address(chat)}
    return fields(bridge.call(app, "get_group_member_info", bridge.STATUS_SECONDS, **who))


def name(app: App, chat: Chat, number: str) -> str:
    if chat.is_group:
        found = member(app, chat, number)
    else:
        found = fields(
            bridge.call(app, "get_stranger_info", bridge.STATUS_SECONDS, user_id=int(number))
        )
    return (found.get("card") or found.get("nickname"))[:60]


def forwarded(app: App, forward_id: str) -> str:
    result = bridge.call(app, "get_forward_msg", SECONDS, id=forward_id, message_id=forward_id)
    nodes = fields(result).data.get("messages") or fields(result).data.get("message")
    return reading.transcript(nodes)


def speech(app: App, message_id: str) -> str:
    """A voice message, as QQ's own recogniser hears it."""
    try:
        result = bridge.call(app, "fetch_ptt_text", SECONDS, message_id=int(message_id))
    except bridge.Unsupported:
        result = bridge.call(app, "voice_msg_to_text", SECONDS, message_id=int(message_id))
    return fields(result).get("text").strip()


def recording(app: App, file: str) -> bytes:
    """A voice message as WAV, which the bridge makes of QQ's own format. Empty if it gives none."""
    with suppress(Refused, Unknown, ValueError):
        found = fields(bridge.call(app, "get_record", SECONDS, file=file, out_format="wav"))
        return base64.b64decode(found.get("base64"))
    return b""


def image(app: App, ref: str) -> bytes:
    """Raises `download.Unavailable` or `TooLarge`. A path is never opened: it is the bridge's."""
    url, file = json.loads(ref)
    try:
        return _image_at(app, url or file)
    except download.Unavailable:
        # A link can be dead on arrival, and the bridge can make a new one.
        with suppress(Refused, Unknown, Unreachable):
            fresh = fields(bridge.call(app, "get_image", SECONDS, file=file))
            inline = fresh.get("base64")
            return _image_at(app, f"base64://{inline}" if inline else fresh.get("url"))
        raise


def _image_at(app: App, source: str) -> bytes:
    with suppress(ValueError):
        if source.startswith("base64://"):
            return base64.b64decode(source.removeprefix("base64://"))
    return download.image(source, IMAGE_HOSTS, app.settings.qq.api_base)


def _message(value: Any) -> MessageEvent | None:
    # The standard's get_msg gives neither self_id nor user_id.
    sender = fields(fields(value).data.get("sender")).get("user_id")
    try:
        return MessageEvent.model_validate({"self_id": 0, "user_id": sender} | fields(value).data)
    except ValidationError:
        return None
