"""Asking the bridge for what a message only points to."""

import logging
from contextlib import suppress
from datetime import timedelta

from fatfish.channels.arrivals import LONGEST_QUOTE, TRANSCRIBED, Arrivals, picture
from fatfish.channels.onebot import lookups, names, sending
from fatfish.channels.onebot.events import MessageEvent, identity
from fatfish.conversation import receive
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.errors import TryAgain
from fatfish.core.jobs import Job
from fatfish.core.line import LONGEST_MESSAGE, Extra, Line
from fatfish.core.scope import Scope
from fatfish.core.text import clipped, label
from fatfish.outbox import rows
from fatfish.voice import speech

log = logging.getLogger(__name__)

PATIENCE = timedelta(seconds=40)
TRIES_FOR_THE_BRIDGE = 3
PICTURES = ("image", "sticker")
WITHDRAWN = Extra.unreadable("引用的消息已经撤回了")


def _unfolded(app: App, job: Job, scope: Scope, line: Line) -> Line:
    line, deadline = names.filled_in(app, scope, line), clock.now() + PATIENCE
    # Images come last, so that asking the bridge again never fetches one twice.
    for extra in line.extras:
        if extra.ref and extra.kind not in PICTURES and clock.now() < deadline:
            line = _looked_up(app, job, scope, line, extra)
    room, extras = app.settings.qq.max_images, []
    for extra in line.extras:
        if extra.ref and extra.kind in PICTURES and clock.now() < deadline:
            room -= 1
            extra = (
                _picture(app, scope, extra) if room >= 0 else Extra.unreadable("图片太多，这张没看")
            )
        extras.append(extra)
    return line.but(extras=tuple(extras))


def _looked_up(app: App, job: Job, scope: Scope, line: Line, extra: Extra) -> Line:
    found: list[Extra] = []
    try:
        if extra.kind == "quote":
            found = _quoted(app, scope, line, extra.ref)
        elif extra.kind == "forward" and (text := lookups.forwarded(app, extra.ref)):
            found = [Extra(kind="forward", text=text)]
        elif extra.kind == "voice" and (words := _heard(app, scope, line, extra.ref)):
            line = line.but(text=f"{line.text} {words}".strip()[:LONGEST_MESSAGE])
            found = [TRANSCRIBED]
    except (Unreachable, Refused, Unknown) as error:
        if isinstance(error, Unreachable) and job.tries < TRIES_FOR_THE_BRIDGE:
            raise TryAgain("the QQ bridge is away") from None
        log.info("A %s in %s cannot be read: %s", extra.kind, scope, error)
    extras = (new for old in line.extras for new in (found if found and old is extra else [old]))
    return line.but(extras=tuple(extras))


def _heard(app: App, scope: Scope, line: Line, file: str) -> str:
    """QQ's own transcript comes first, since it is free."""
    with suppress(Refused, Unknown):
        if words := lookups.speech(app, line.ref):
            return words
    return speech.transcript(app, scope, line, lambda: lookups.recording(app, file))


def _quoted(app: App, scope: Scope, line: Line, message_id: str) -> list[Extra]:
    """Our own copy comes first: NapCat forgets its ids when it restarts."""
    if row := rows.sent_as(app, line.chat, message_id):
        return [_quote("你", row.text or "[图片]")] if row.text or row.image else []
    line_id = receive.line_id_of(app, identity(line.chat, message_id))
    if line_id == receive.TAKEN_BACK:  # the bridge may still have it
        return [WITHDRAWN]
    copy = inbox.find_line(app, scope, line_id)
    if copy and not any(one.kind == "image" and not one.media for one in copy.extras):
        image = next((one.media for one in copy.extras if one.media), "")
        return [_quote(copy.name, copy.content, media=image, quoted=line_id)]
    message = lookups.message(app, message_id)
    if not (message and _is_from(message, scope, line)):
        return []
    original = message.to_line("", clock.now(), app.settings.self_name)
    images = (one for one in original.extras if one.kind == "image")
    name = "你" if message.is_hers else original.name
    return [_quote(name, original.content, quoted=line_id), *images]


def _is_from(message: MessageEvent, scope: Scope, line: Line) -> bool:
    """Ids can clash, and the bridge would then hand us a message from another chat."""
    is_unplaced = message.is_hers and message.message_type == "private" and not message.target_id
    return scope.is_owner if is_unplaced else message.chat == line.chat


def _quote(name: str, content: str, **fields: str) -> Extra:
    text = f"{label(name) or '对方'}说过「{clipped(content, LONGEST_QUOTE)}」"
    return Extra(kind="quote", text=text, **fields)


def _picture(app: App, scope: Scope, extra: Extra) -> Extra:
    if not app.settings.qq.receive_images:
        return Extra.unreadable("图片，看图功能关着")
    return picture(lookups.image, app, scope, extra)


ARRIVALS = Arrivals("chat.qq-unfold", _unfolded, "delivery.qq-thinking", sending.show_typing)
