"""Sending as the bot: as a reply while she has a seat for one, and otherwise unasked."""

import re
from base64 import b64encode
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from fatfish.channels import bubbles, calling
from fatfish.channels.calling import Declined, Json
from fatfish.channels.qqbot import client, quota
from fatfish.channels.qqbot.events import NAME
from fatfish.channels.qqbot.quota import Seat
from fatfish.core import journal, media
from fatfish.core.app import App
from fatfish.core.channel import Part, Refused, Unknown, Unreachable
from fatfish.core.scope import Chat, Scope
from fatfish.core.text import label

TYPING_SECONDS = 30
MOST_BUBBLES = quota.SEATS - 1
"""Typing takes a seat too."""
NAMED_WITHIN_LINES = 200

TEXT, IS_TYPING, MEDIA = 0, 6, 7
IMAGE, VOICE = 1, 3

REPEATED = 40054005
SEAT_GONE = (304103, 40034005, 40034128)
OPTED_OUT, TOO_MANY = (40034105, 40054013, 40054004), 40034100
OF_CONTENT: dict[object, tuple[str, str]] = {
    40034006: ("没有通过平台的内容审核", "the platform's moderation refused it"),
    40054010: ("平台不让发链接", "the platform does not allow links"),
}

# What Tencent would read as an @, a face or a button.
_MARKUP = re.compile(r"<(?=qqbot-|@|#|emoji:|faceType=)", re.IGNORECASE)


def shape(app: App, scope: Scope, chat: Chat, text: str) -> list[Part]:
    is_paced = app.settings.qqbot.pacing.enabled
    return bubbles.shape(app, scope, text, is_paced=is_paced, most=MOST_BUBBLES)


def send(app: App, scope: Scope, chat: Chat, part: Part) -> str:
    calling.require_link(app, chat)
    try:
        return _send(app, chat, part.row, _body(app, scope, chat, part))
    except Declined as declined:
        if declined.code in OPTED_OUT:
            quota.note_shut(app, chat, is_shut=True)
        raise _refusal(declined) from None


def _refusal(declined: Declined) -> Refused | Unknown:
    if words := OF_CONTENT.get(declined.code):
        return Refused(*words, for_good=True, of_content=True)
    if declined.code in OPTED_OUT:
        return Refused("对方没有允许她主动发消息", "she is not allowed to write there unasked")
    if declined.code == TOO_MANY or declined.status == 429:
        return calling.OverQuota()
    if declined.status >= 500:
        return Unknown()
    return Refused(f"QQ 不让发（{declined}）", f"QQ refused it ({declined})")


def find(
    app: App, chat: Chat, part: Part, since: datetime, taken: Callable[[str], bool]
) -> str | None:
    """There is no history to look in, but a send that has a seat may simply be made again."""
    if not quota.seat_of(app, chat, part.row):
        raise Unknown
    return None


def _send(app: App, chat: Chat, row: str, body: Json) -> str:
    while seat := quota.seat_of(app, chat, row) or quota.take_seat(app, chat):
        if sent := _reply(app, chat, row, body, seat):
            return sent
    quota.check_unasked(app, chat)
    try:
        sent = _post(app, chat, body)
    except (Declined, Unknown):
        quota.count_unasked(app, chat)
        raise
    quota.count_unasked(app, chat)
    quota.note_shut(app, chat, is_shut=False)
    return sent


def _reply(app: App, chat: Chat, row: str, body: Json, seat: Seat) -> str | None:
    """None if Tencent says that the seat is gone, and nothing was ever sent from it."""
    quota.hold(app, chat, row, seat._replace(is_in_doubt=True))
    try:
        return _post(app, chat, body, seat)
    except Unreachable:
        quota.hold(app, chat, row, seat)
        raise
    except Declined as declined:
        if declined.code == REPEATED:
            return row
        if declined.code not in SEAT_GONE:
            if declined.status < 500:
                quota.hold(app, chat, row, seat)
            raise
    quota.give_up(app, chat, row, seat)
    if seat.is_in_doubt:
        raise Unknown
    return None


def _post(app: App, chat: Chat, body: Json, seat: Seat | None = None) -> str:
    reply = {"msg_id": seat.message, "msg_seq": seat.number} if seat else {}
    answer = client.call(app.settings.qqbot, _path(chat, "messages"), body | reply)
    if not answer.get("id"):
        raise Unknown
    return str(answer["id"])


def _path(chat: Chat, what: str) -> str:
    return f"/v2/{'groups' if chat.is_group else 'users'}/{chat.peer}/{what}"


def _body(app: App, scope: Scope, chat: Chat, part: Part) -> Json:
    if part.image:
        return _upload(app, chat, IMAGE, bubbles.image_data(app, scope, part.image))
    if sound := media.find(app, part.audio, scope, sound=True):
        return _upload(app, chat, VOICE, sound.read_bytes())
    text = _addressed(app, scope, part.mention) + part.text if chat.is_group else part.text
    return {"msg_type": TEXT, "content": _MARKUP.sub("＜", text)}


def _addressed(app: App, scope: Scope, member: str) -> str:
    """A plain text cannot hold a real @, so she writes the member's name, if she has seen it."""
    lines = journal.latest(app, scope, NAMED_WITHIN_LINES) if member else []
    names = [line.name for line in lines if line.name and line.speaker == f"{NAME}:{member}"]
    return f"@{label(names[-1])} " if names else ""


def _upload(app: App, chat: Chat, kind: int, data: bytes) -> Json:
    file = {"file_type": kind, "file_data": b64encode(data).decode(), "srv_send_msg": False}
    try:
        stored = client.call(app.settings.qqbot, _path(chat, "files"), file)
    except (Declined, Unknown) as error:  # an upload shows nobody anything
        if isinstance(error, Declined) and error.status < 500:
            raise
        raise Refused("文件没有传上去", "the file could not be uploaded") from None
    return {"msg_type": MEDIA, "media": {"file_info": stored.get("file_info", "")}}


def show_typing(app: App, chat: Chat) -> None:
    if NAME not in app.away and (seat := quota.take_seat(app, chat, only_first=True)):
        notice = {"input_type": 1, "input_second": TYPING_SECONDS}
        with suppress(Unreachable, Declined, Unknown):
            _post(app, chat, {"msg_type": IS_TYPING, "input_notify": notice}, seat)
