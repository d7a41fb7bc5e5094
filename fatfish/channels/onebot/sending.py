"""Sending to QQ. Text always travels in a text segment, so it is never read as a CQ code."""

import base64
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

from fatfish.channels import bubbles
from fatfish.channels.onebot import bridge, lookups, mutes, segments
from fatfish.channels.onebot.events import MessageEvent
from fatfish.core import media
from fatfish.core.app import App
from fatfish.core.channel import Muted, Part, Refused, Unknown, Unreachable
from fatfish.core.scope import Chat, Scope
from fatfish.stickers import library as stickers

CLOCK_SLACK_SECONDS = 5


def shape(app: App, scope: Scope, chat: Chat, text: str) -> list[Part]:
    return bubbles.shape(app, scope, text, is_paced=app.settings.qq.pacing.enabled)


def send(app: App, scope: Scope, chat: Chat, part: Part) -> str:
    if "qq" in app.away:  # a logged-out bridge may take a send, and leave its fate open
        bridge.check_login(app)
    message = [segments.text(part.text)] if part.text else []
    if part.image:
        message.append(_image(app, scope, part.image))
    if part.mention and chat.is_group:
        message[:0] = [segments.at(part.mention), segments.text(" ")]
    if sound := media.find(app, part.audio, scope, sound=True):  # it must travel alone
        message = [segments.record(f"base64://{base64.b64encode(sound.read_bytes()).decode()}")]
    action = "send_group_msg" if chat.is_group else "send_private_msg"
    try:
        result = bridge.call(app, action, message=message, **bridge.address(chat))
    except bridge.Unsupported:
        raise Unreachable("not_a_bridge") from None
    except Refused:
        bridge.check_login(app)  # then it was not this message's fault
        if chat.is_group and (mutes.is_muted(app, chat) or mutes.ask(app, chat)):
            raise Muted from None
        raise
    if not isinstance(result, dict) or result.get("message_id") is None:
        raise Unknown("NapCat 没说发出去没有", "the bridge gave no message id")
    return str(result["message_id"])


def find(
    app: App, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
) -> str | None:
    bridge.check_login(app)
    start = since.timestamp() - CLOCK_SLACK_SECONDS
    try:
        history = lookups.history(app, chat, start)
    except (Refused, Unknown):
        bridge.check_login(app)  # if it has only just gone, it can be asked on its return
        history = []
    for message in history:
        is_candidate = message.is_hers and message.time >= start and carries(message, part)
        if is_candidate and not taken(message.message_id):
            return message.message_id
    if any(message.time <= since.timestamp() for message in history):
        return None
    raise Unknown("聊天记录里查不出来", "the bridge's history cannot tell")


def carries(message: MessageEvent, part: Part) -> bool:
    """Whether a message of hers is this part. QQ may change white space on the way."""
    parsed = segments.parse(message.message)
    if any(segment.type == "record" for segment in parsed):
        return bool(part.audio)
    has_image = any(segment.type == "image" for segment in parsed)
    return has_image == bool(part.image) and segments.text_of(parsed).split() == part.text.split()


def show_typing(app: App, chat: Chat) -> None:
    if not chat.is_group and "qq" not in app.away:
        with suppress(Unreachable, Refused, Unknown):
            bridge.call(app, "set_input_status", 2, event_type=1, **bridge.address(chat))


def _image(app: App, scope: Scope, image: str) -> dict[str, Any]:
    """As bytes: given a path or a link, the bridge would open it on its own machine."""
    encoded = base64.b64encode(bubbles.image_data(app, scope, image)).decode()
    return segments.image(f"base64://{encoded}", is_sticker=image.startswith(stickers.PREFIX))
