"""Fetching what a message only points to, as soon as it arrives: links expire.

Its turn is held meanwhile. Whatever cannot be had becomes a note, so that she can say so.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from fatfish.channels.onebot import lookups, names, reading, typing_status
from fatfish.channels.onebot.events import MessageEvent, identity
from fatfish.conversation import receive
from fatfish.core import clock, download, inbox, journal, media
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.errors import BadInput, Conflict, TooLarge, TryAgain
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job
from fatfish.core.line import LONGEST_MESSAGE, Extra, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped, label
from fatfish.outbox import rows
from fatfish.pictures import captions
from fatfish.voice import speech

log = logging.getLogger(__name__)

FETCH = "chat.qq-unfold"
# The job lifts the hold. It is long so that it also outlasts a restart.
HOLD = timedelta(hours=1)
PATIENCE = timedelta(seconds=40)
TRIES_FOR_THE_BRIDGE = 3
LONGEST_QUOTE = 500
PICTURES = ("image", "sticker")
NAMES = {"quote": "引用的消息", "forward": "转发的聊天记录", "voice": "语音"}
WITHDRAWN = reading.unreadable("引用的消息已经撤回了")


def owe(change: Change, scope: Scope, line: Line, hold: datetime | None) -> datetime | None:
    """Returns the hold that the line needs, given that it must wait until `hold` anyway."""
    if not (any(extra.ref for extra in line.extras) or names.are_missing(scope, line)):
        return hold
    change.owe(FETCH, f"{scope} {line.id}", hold)
    return clock.now() + HOLD


def is_whole(line: Line) -> bool:
    """Whether its text is final: a transcript or a name may still have to go into it."""
    is_spoken = any(one.kind == "voice" and one.ref for one in line.extras)
    return not is_spoken and all(one.name for one in line.mentions)


def fetch(app: App, job: Job) -> None:
    scope, item = _waiting(app, job)
    if not item:
        return
    line, deadline = names.filled_in(app, scope, item.line), clock.now() + PATIENCE
    # Images come last, so that asking the bridge again never fetches one twice.
    for extra in item.line.extras:
        if extra.ref and extra.kind not in PICTURES and clock.now() < deadline:
            line = _looked_up(app, job, scope, line, extra)
    room, extras = app.settings.qq.max_images, []
    for extra in line.extras:
        if extra.ref and extra.kind in PICTURES and clock.now() < deadline:
            room -= 1
            extra = (
                _picture(app, scope, extra)
                if room >= 0
                else reading.unreadable("图片太多，这张没看")
            )
        extras.append(extra)
    line = line.but(extras=tuple(extras))
    try:
        _release(app, job, scope, item, line)
    except Conflict:  # it was withdrawn meanwhile
        captions.remove(app, scope, [line])
        raise


def give_up(app: App, job: Job) -> None:
    """Fetching keeps crashing: let the turn go on without."""
    scope, item = _waiting(app, job)
    if item:
        _release(app, job, scope, item, item.line)


def _waiting(app: App, job: Job) -> tuple[Scope, InboxItem | None]:
    scope, _, line_id = job.key.partition(" ")
    return Scope(scope), inbox.get(app, Scope(scope), line_id)


def _release(app: App, job: Job, scope: Scope, item: InboxItem, line: Line) -> None:
    extras = (
        reading.unreadable(NAMES.get(one.kind, "图片")) if one.ref else one for one in line.extras
    )
    line = line.but(extras=tuple(extras))
    with job.change() as change:
        inbox.take_out(change, scope, [line.id])
        inbox.put(change, scope, InboxItem(line=line, arrived=item.arrived))
        typing_status.owe(app, change, scope, line)
        if item.hold and not is_whole(item.line):
            receive.hear(app, change, scope, line)


def _looked_up(app: App, job: Job, scope: Scope, line: Line, extra: Extra) -> Line:
    found: list[Extra] = []
    try:
        if extra.kind == "quote":
            found = _quoted(app, scope, line, extra.ref)
        elif extra.kind == "forward" and (text := lookups.forwarded(app, extra.ref)):
            found = [Extra(kind="forward", text=text)]
        elif extra.kind == "voice" and (words := _heard(app, scope, line, extra.ref)):
            line = line.but(text=f"{line.text} {words}".strip()[:LONGEST_MESSAGE])
            found = [Extra(kind="voice", text="这句是语音转的文字，可能有错字")]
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
    copy = _our_copy(app, scope, line_id)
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


def _our_copy(app: App, scope: Scope, line_id: str) -> Line | None:
    if item := inbox.get(app, scope, line_id):
        return item.line
    return next(iter(journal.get(app, scope, [line_id])), None)


def _is_from(message: MessageEvent, scope: Scope, line: Line) -> bool:
    """Ids can clash, and the bridge would then hand us a message from another chat."""
    is_unplaced = message.is_hers and message.message_type == "private" and not message.target_id
    return scope.is_owner if is_unplaced else message.chat == line.chat


def _quote(name: str, content: str, **fields: str) -> Extra:
    text = f"{label(name) or '对方'}说过「{clipped(content, LONGEST_QUOTE)}」"
    return Extra(kind="quote", text=text, **fields)


def _picture(app: App, scope: Scope, extra: Extra) -> Extra:
    if not app.settings.qq.receive_images:
        return reading.unreadable("图片，看图功能关着")
    try:
        return Extra(kind=extra.kind, media=media.store(app, scope, lookups.image(app, extra.ref)))
    except (download.Unavailable, BadInput, OSError) as error:
        log.info("An image in %s cannot be read: %s", scope, error)
        return reading.unreadable("图片太大了" if isinstance(error, TooLarge) else "图片打不开")
