"""Knowing when she is muted in a group, so that nothing is paid for or sent in vain.

A notice can be missed, in either direction. So the bridge is asked after a refused send, and again
now and then while someone calls her.
"""

from datetime import timedelta

from fatfish.channels.onebot import bridge, lookups, status
from fatfish.channels.onebot.events import Notice
from fatfish.channels.onebot.segments import fields
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable, muted_key
from fatfish.core.scope import Chat, Scope

EVERYONE = "0"
LONGEST_SECONDS = 30 * 24 * 3600
OPEN_ENDED_SECONDS = 6 * 3600
"""A mute of the whole group names no end. Unless it is confirmed, it is forgotten after this."""
TRUSTED_SECONDS = 120


def hear(app: App, notice: Notice, is_lifted: bool) -> None:
    if notice.user_id == notice.self_id:
        _note(app, notice.chat, 0 if is_lifted else notice.duration, is_sure=True)
    elif notice.user_id == EVERYONE:  # which spares her if she is an admin
        _note(app, notice.chat, 0 if is_lifted else OPEN_ENDED_SECONDS, is_sure=False)


def is_muted(app: App, chat: Chat) -> bool:
    if not chat.is_group or (checked_at := app.db.get(_key(chat))) is None:
        return False
    is_fresh = clock.now().timestamp() - float(checked_at) < TRUSTED_SECONDS
    return is_fresh or ask(app, chat) is not False


def ask(app: App, chat: Chat) -> bool | None:
    """None if the bridge cannot tell."""
    try:
        her = lookups.member(app, chat, status.read(app).account or "0", fresh=True)
        seconds = float(her.get("shut_up_timestamp")) - clock.now().timestamp()
        if seconds <= 0 and her.get("role") not in ("owner", "admin"):
            group = bridge.call(app, "get_group_info", no_cache=True, **bridge.address(chat))
            if float(fields(group).get("group_all_shut")):
                seconds = OPEN_ENDED_SECONDS
    except (Refused, Unknown, Unreachable, ValueError):
        return None
    _note(app, chat, seconds, is_sure=True)
    return seconds > 0


def _note(app: App, chat: Chat, seconds: float, *, is_sure: bool) -> None:
    if seconds > 0:
        lasts = timedelta(seconds=min(max(seconds, 1), LONGEST_SECONDS))
        app.db.set(_key(chat), clock.now().timestamp() if is_sure else 0, ex=lasts)
    else:
        app.db.delete(_key(chat))


def _key(chat: Chat) -> str:
    """Holds when the mute was last confirmed, and expires with it."""
    return muted_key(Scope(f"group:{chat.peer}"))
