"""Sending as the bot, while the window is open."""

import hashlib
from contextlib import suppress

from fatfish.channels import bubbles, calling
from fatfish.channels.calling import Declined, Json
from fatfish.channels.wechat import client, events, pictures, window
from fatfish.channels.wechat.client import NAME
from fatfish.core import outage
from fatfish.core.app import App
from fatfish.core.channel import Part, Refused, Shut, Unknown, Unreachable
from fatfish.core.scope import Chat, Scope

MOST_BUBBLES, MOST_PACED = 2, 3
KEPT_FOR_REMINDERS = 6
"""With no more sends left than these, she says everything in one."""
FINISHED, TYPING = 2, 1
SHUT, TOO_FAST = -2, 429
GIVES_IDS = "ff:wechat:gives-ids"
"""Holds the bot whose sends WeChat has been seen to answer with an id."""


def shape(app: App, scope: Scope, chat: Chat, text: str) -> list[Part]:
    is_paced = app.settings.wechat.pacing.enabled and window.of(app, chat).left > KEPT_FOR_REMINDERS
    parts = bubbles.shape(app, scope, text, is_paced=is_paced, most=MOST_BUBBLES)
    return parts if len(parts) <= MOST_PACED else bubbles.shape(app, scope, text, is_paced=False)


def send(app: App, scope: Scope, chat: Chat, part: Part) -> str:
    link, now_open = app.settings.wechat, window.of(app, chat)
    calling.require_link(app, chat)
    if chat.peer != link.owner:
        raise calling.Unlinked
    if not now_open.left:
        away = outage.known(app, NAME)
        raise Unreachable(away.cause) if away else Shut
    name = "fatfish-" + hashlib.sha256(part.row.encode()).hexdigest()[:24]
    message = {
        "from_user_id": "",
        "to_user_id": chat.peer,
        "client_id": name,
        "message_type": events.FROM_BOT,
        "message_state": FINISHED,
        "item_list": [_item(app, scope, chat, part)],
        "context_token": now_open.token,
    }
    try:
        answer = client.call(link, "sendmessage", {"msg": message})
    except Unknown:
        window.use(app, chat, now_open)
        raise
    except Declined as declined:
        if declined.code == SHUT:
            window.use(app, chat, now_open, window.SENDS)
            raise Shut from None
        if declined.code == TOO_FAST:
            raise calling.OverQuota from None
        # No code for moderation is published, so any other may be it.
        raise Refused(
            f"平台拒绝了，没说原因，可能是内容审核（{declined}）",
            f"refused with no reason, perhaps by moderation ({declined})",
            of_content=True,
        ) from None
    window.use(app, chat, now_open)
    if message_id := answer.get("message_id"):
        app.db.set(GIVES_IDS, link.account)
    elif app.db.get(GIVES_IDS) == link.account:
        raise Unknown  # the id is optional, but users report that it vanishes along with messages
    return str(message_id or name)


def _item(app: App, scope: Scope, chat: Chat, part: Part) -> Json:
    if not part.image:
        return {"type": events.TEXT, "text_item": {"text": part.text}}
    image = pictures.upload(app, chat, bubbles.image_data(app, scope, part.image))
    return {"type": events.IMAGE, "image_item": image}


def show_typing(app: App, chat: Chat) -> None:
    link, now_open, whom = app.settings.wechat, window.of(app, chat), {"ilink_user_id": chat.peer}
    if link.is_on and now_open.left and NAME not in app.away:
        with suppress(Unreachable, Declined, Unknown):
            found = client.call(link, "getconfig", {**whom, "context_token": now_open.token})
            if ticket := found.get("typing_ticket"):
                client.call(link, "sendtyping", {**whom, "typing_ticket": ticket, "status": TYPING})
