"""When WeChat lets her write: a few times, for a while, after each message of the person's."""

from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change

KEYS = "ff:wechat:window:"
SENDS = 10
LASTS = timedelta(hours=23, minutes=58)
"""Tencent's day, less the time that a send may take."""


class Window(NamedTuple):
    token: str
    """It came with the person's last message, and goes with each send."""
    left: int


def open_with(app: App, change: Change, line: Line, token: str) -> None:
    key = _key(app, line.chat)
    change.hset(key, mapping={"left": SENDS, "until": (line.at + LASTS).timestamp()})
    if token:
        change.hset(key, "token", token)
    change.expire(key, LASTS)


def of(app: App, chat: Chat, at: datetime | None = None) -> Window:
    token, left, until = app.db.hmget(_key(app, chat), ["token", "left", "until"])
    is_open = (at or clock.now()).timestamp() < float(until or 0)
    return Window(token or "", max(int(left or 0), 0) if is_open else 0)


def reaches(app: App, chat: Chat, at: datetime) -> bool:
    return of(app, chat, at).left > 0


def use(app: App, chat: Chat, window: Window, sends: int = 1) -> None:
    """Unless a newer message has opened another."""
    with suppress(Conflict), app.change() as change:
        change.require("HGET", _key(app, chat), "token", equals=window.token or None)
        change.hincrby(_key(app, chat), "left", -sends)


def _key(app: App, chat: Chat) -> str:
    return f"{KEYS}{app.settings.wechat.account}:{chat.peer}"
