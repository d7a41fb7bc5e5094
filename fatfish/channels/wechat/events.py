"""A message as WeChat sends it, and as a line of ours."""

from fatfish.channels.arrivals import TRANSCRIBED, quote
from fatfish.channels.calling import Json
from fatfish.channels.wechat import pictures
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.line import LONGEST_MESSAGE, OWNER_SPEAKER, Extra, Line
from fatfish.core.scope import OWNER, Chat
from fatfish.core.text import clipped
from fatfish.outbox import rows

TEXT, IMAGE, VOICE, FILE, VIDEO = 1, 2, 3, 4, 5
FROM_BOT = 2
QUOTED_WITHIN_LINES = 200


def to_line(app: App, chat: Chat, message: Json) -> Line:
    items, now = message.get("item_list") or [], clock.now()
    quotes = [_quote(app, chat, item["ref_msg"]) for item in items if item.get("ref_msg")]
    extras = [*quotes, *filter(None, map(_extra, items))]
    text = " ".join(filter(None, map(_words, items)))[:LONGEST_MESSAGE]
    written = int(message.get("create_time_ms") or 0) / 1000
    return Line.new(
        chat,
        at=clock.from_stamp(written) if 0 < written < now.timestamp() else now,
        text=text,
        extras=extras if text or extras else [Extra(kind="unreadable")],
        speaker=OWNER_SPEAKER,
        ref=str(message.get("message_id") or message.get("client_id") or message["seq"]),
    )


def _words(item: Json) -> str:
    return str((item.get("text_item") or item.get("voice_item") or {}).get("text") or "").strip()


def _extra(item: Json) -> Extra | None:
    kind = item.get("type")
    if kind == IMAGE and (item.get("image_item") or {}).get("media"):
        return Extra(kind="image", ref=pictures.ref_of(item["image_item"]))
    if kind == VOICE and _words(item):
        return TRANSCRIBED
    if kind == FILE:
        name = (item.get("file_item") or {}).get("file_name") or ""
        return Extra(kind="file", text=clipped(name, 100))
    names: dict[object, str] = {IMAGE: "图片打不开", VOICE: "语音", VIDEO: "视频"}
    return None if kind == TEXT else Extra(kind="unreadable", text=names.get(kind, ""))


def _quote(app: App, chat: Chat, quoted: Json) -> Extra:
    """A newer WeChat sends only the id of what is quoted."""
    item = quoted.get("message_item") or {}
    words, line_id = _known(app, chat, str(quoted.get("svr_id") or item.get("msg_id") or ""))
    if words := _words(item) or words or str(quoted.get("title") or ""):
        return quote(words, line_id)
    picture = _extra(item) if item.get("type") == IMAGE else None
    return picture or Extra(kind="unreadable", text="引用的消息")


def _known(app: App, chat: Chat, ref: str) -> tuple[str, str]:
    """The words of an earlier message, and its line's id."""
    if row := rows.sent_as(app, chat, ref):
        return row.text, row.reply.rpartition(":")[2]
    lines = journal.latest(app, OWNER, QUOTED_WITHIN_LINES) if ref else []
    return next(
        ((one.text, one.id) for one in lines if (one.chat, one.ref) == (chat, ref)), ("", "")
    )
