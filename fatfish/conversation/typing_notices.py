"""What a channel has said of a person's typing. A channel that cannot tell never calls this."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from fatfish.core import clock, inbox
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change

STALE_AFTER = timedelta(seconds=8)
"""The notice that typing has stopped can be lost."""
AFTER_STOPPING = timedelta(seconds=1.5)
"""The notice comes just before the message, if there is one."""
KEPT = timedelta(minutes=2)
"""This long after a notice, silence still means that the person is not typing."""


def key(scope: Scope) -> str:
    return f"ff:typing:{scope}"


def typing(change: Change, scope: Scope, chat: Chat) -> None:
    now = clock.now()
    change.hset(key(scope), f"{chat} at", now.timestamp())
    _hold(change, scope, chat, now + STALE_AFTER)


def stopped(change: Change, scope: Scope, chat: Chat) -> None:
    until = clock.now() + AFTER_STOPPING
    _hold(change, scope, chat, until)
    change.owe(inbox.TURN, scope, until)


def are_given(notices: Mapping[str, str], chat: Chat) -> bool:
    return f"{chat} at" in notices


def held_until(notices: Mapping[str, str], chat: Chat, last_message: datetime) -> datetime:
    """A message ends the typing that came before it."""
    if float(notices.get(f"{chat} at", 0)) <= last_message.timestamp():
        return last_message
    return clock.from_stamp(float(notices[f"{chat} until"]))


def require_none_since(
    change: Change, scope: Scope, chat: Chat, notices: Mapping[str, str]
) -> None:
    change.require("HGET", key(scope), f"{chat} at", equals=notices.get(f"{chat} at"))


def _hold(change: Change, scope: Scope, chat: Chat, until: datetime) -> None:
    change.hset(key(scope), f"{chat} until", until.timestamp())
    change.expire(key(scope), KEPT)
