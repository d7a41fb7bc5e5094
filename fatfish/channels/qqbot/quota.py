"""What Tencent lets her send.

A person's message gives her a few seats: numbers under which she may reply to it, for a while.
Tencent takes each seat once, so a send that keeps its seat can be repeated safely. With no seat she
writes unasked, which is counted, and which a person can switch off.
"""

import json
from contextlib import suppress
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from fatfish.channels.calling import OverQuota
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change
from fatfish.outbox import rows

KEYS = "ff:qqbot:quota:"
SEATS, GROUP_SEATS = 4, 5
# Tencent's 60 and 5 minutes, less the time that a send may take.
SEATS_LAST, GROUP_SEATS_LAST = timedelta(minutes=59), timedelta(minutes=4, seconds=30)
UNASKED_A_MINUTE, UNASKED_A_DAY = 20, 1000
DAY = timedelta(days=1)
TENCENTS_ZONE = ZoneInfo("Asia/Shanghai")


class Seat(NamedTuple):
    message: str
    number: int
    is_in_doubt: bool = False
    """Something may have been sent from it."""


def note_message(change: Change, line: Line) -> None:
    until = line.at + (GROUP_SEATS_LAST if line.chat.is_group else SEATS_LAST)
    key = _seats_key(line.chat)
    change.hset(key, mapping={"message": line.ref, "until": until.timestamp(), "taken": 0})
    change.expire(key, SEATS_LAST)


def take_seat(app: App, chat: Chat, *, only_first: bool = False) -> Seat | None:
    key, change = _seats_key(chat), app.change()
    if only_first and app.db.hget(key, "taken") != "0":
        return None
    change.hincrby(key, "taken")
    change.hmget(key, ["message", "until"])
    change.expire(key, SEATS_LAST)
    number, (message, until), _ = change.commit()
    is_free = _is_free(chat, number, until, clock.now())
    return Seat(message, number) if is_free else None


def seat_of(app: App, chat: Chat, row: str) -> Seat | None:
    """The seat that an earlier try of this row took."""
    held = app.db.get(_held_key(chat, row))
    return Seat(*json.loads(held)) if held else None


def hold(app: App, chat: Chat, row: str, seat: Seat) -> None:
    app.db.set(_held_key(chat, row), json.dumps(seat), ex=rows.KEPT)


def give_up(app: App, chat: Chat, row: str, seat: Seat) -> None:
    """Tencent takes no more replies to that message."""
    app.db.delete(_held_key(chat, row))
    with suppress(Conflict), app.change() as change:
        change.require("HGET", _seats_key(chat), "message", equals=seat.message)
        change.hset(_seats_key(chat), "until", 0)


def check_unasked(app: App, chat: Chat) -> None:
    """Raises `OverQuota` if one more would pass a limit."""
    now = clock.now()
    today = int(app.db.get(_day_key(chat, now)) or 0)
    twentieth = float(app.db.lindex(_latest_key(chat), UNASKED_A_MINUTE - 1) or 0)
    if today >= UNASKED_A_DAY or now.timestamp() - twentieth < 60:
        raise OverQuota


def count_unasked(app: App, chat: Chat) -> None:
    today, latest = _day_key(chat, clock.now()), _latest_key(chat)
    with app.change() as change:
        change.incr(today)
        change.expire(today, DAY)
        change.lpush(latest, clock.now().timestamp())
        change.ltrim(latest, 0, UNASKED_A_MINUTE - 1)
        change.expire(latest, 60)


def note_shut(app: App, chat: Chat, *, is_shut: bool) -> None:
    """The news that it is open again can be missed, so this is believed for a day."""
    if is_shut:
        app.db.set(_shut_key(chat), 1, ex=DAY)
    else:
        app.db.delete(_shut_key(chat))


def reaches(app: App, chat: Chat, at: datetime) -> bool:
    taken, until = app.db.hmget(_seats_key(chat), ["taken", "until"])
    is_shut, sent = app.db.mget(_shut_key(chat), _day_key(chat, at))
    may_write = not is_shut and int(sent or 0) < UNASKED_A_DAY
    return may_write or _is_free(chat, int(taken or 0) + 1, until, at)


def _is_free(chat: Chat, number: int, until: str | None, at: datetime) -> bool:
    most = GROUP_SEATS if chat.is_group else SEATS
    return number <= most and at.timestamp() < float(until or 0)


def _seats_key(chat: Chat) -> str:
    return f"{KEYS}seats:{chat}"


def _held_key(chat: Chat, row: str) -> str:
    return f"{KEYS}held:{chat}:{row}"


def _latest_key(chat: Chat) -> str:
    return f"{KEYS}latest:{chat}"


def _shut_key(chat: Chat) -> str:
    return f"{KEYS}shut:{chat}"


def _day_key(chat: Chat, at: datetime) -> str:
    return f"{KEYS}day:{at.astimezone(TENCENTS_ZONE).date()}:{chat}"
