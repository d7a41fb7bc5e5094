"""Whether DSH is there, and the session in which she may speak first."""

import re
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.scope import Chat
from fatfish.core.store import Change

SESSIONS, TARGET, CONTACT = "ff:dsh:sessions", "ff:dsh:target", "ff:dsh:contact"
GONE_AFTER_SECONDS = 15
MOST_SESSIONS = 50


def chat_of(session: str) -> Chat:
    is_plain = re.fullmatch(r"[\w.-]{1,100}", session, re.ASCII)
    return Chat(f"dsh:{session if is_plain else sha256(session.encode()).hexdigest()[:24]}")


def chat(app: App) -> Chat | None:
    """Where to speak first, if a running DSH can show it there."""
    target = app.db.get(TARGET)
    return Chat(target) if target else None


def sessions(app: App, most: int = MOST_SESSIONS) -> dict[str, float]:
    """The sessions in which the owner was the last to speak, and when; newest first."""
    return dict(app.db.zrevrange(SESSIONS, 0, most - 1, withscores=True))


def owner_spoke(change: Change, session: str, at: datetime) -> None:
    change.zadd(SESSIONS, {session: at.timestamp()})
    change.zremrangebyrank(SESSIONS, 0, -MOST_SESSIONS - 1)


def other_spoke(change: Change, session: str) -> None:
    """A plugin that relays someone may relay her words to them too."""
    change.zrem(SESSIONS, session)


def check_in(app: App, open_sessions: Iterable[str], can_reopen: bool) -> str | None:
    """A running DSH calls in. Returns the session to speak first in, if this DSH can reach it."""
    target = app.settings.desktop.session_id or next(iter(sessions(app, 1)), "")
    is_reached = bool(target) and (can_reopen or target in open_sessions)
    with app.change() as change:
        change.set(CONTACT, clock.now().timestamp())
        if is_reached:
            change.set(TARGET, chat_of(target), ex=GONE_AFTER_SECONDS)
        elif not target:
            change.delete(TARGET)
    return target if is_reached else None


def last_contact(app: App) -> datetime | None:
    stamp = app.db.get(CONTACT)
    return clock.from_stamp(float(stamp)) if stamp else None


def is_present(app: App) -> bool:
    last = last_contact(app)
    return last is not None and (clock.now() - last).total_seconds() < GONE_AFTER_SECONDS
