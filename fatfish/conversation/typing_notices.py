"""What a channel has said of messages still to come: one is being typed, or may have been missed.

A channel that cannot tell never calls this.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

from fatfish.core import clock, inbox
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change

STALE_AFTER = timedelta(seconds=8)
"""The notice that typing has stopped can be lost."""
AFTER_STOPPING = timedelta(seconds=3.5)
"""If no message comes with the stop, they may be looking for a word."""
LONGEST_SEARCH = timedelta(minutes=1)
"""How long a chat waits for its channel to look for missed messages."""
KEPT = timedelta(minutes=2)
"""This long after a notice, silence still means that the person is not typing."""


def key(scope: Scope) -> str:
    return f"ff:typing:{scope}"


def typing(change: Change, scope: Scope, chat: Chat, *, begins: bool = False) -> None:
    now = clock.now()
    if begins:
        change.hset(key(scope), f"{chat} began", now.timestamp())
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


def seconds_typed(notices: Mapping[str, str], chat: Chat, arrived: datetime) -> float:
    """How long the message that `arrived` took to type, or 0 if the notices are of another."""
    began, last = (float(notices.get(f"{chat} {name}", 0)) for name in ("began", "at"))
    is_its = 0 < began <= arrived.timestamp() <= last + STALE_AFTER.total_seconds()
    return arrived.timestamp() - began if is_its else 0


def searching(change: Change, scope: Scope, chat: Chat) -> None:
    """Earlier messages may have been missed, so answer none in this chat until `searched`."""
    change.hset(key(scope), f"{chat} search", (clock.now() + LONGEST_SEARCH).timestamp())
    change.expire(key(scope), KEPT)


def searched(change: Change, scope: Scope, chat: Chat, notices: Mapping[str, str]) -> None:
    """`notices` were read before the search. One that was asked for since then is still owed."""
    field = f"{chat} search"
    change.require("HGET", key(scope), field, equals=notices.get(field))
    change.hdel(key(scope), field)
    change.owe(inbox.TURN, scope)


def search_ends(notices: Mapping[str, str], chat: Chat) -> datetime | None:
    stamp = notices.get(f"{chat} search")
    return clock.from_stamp(float(stamp)) if stamp else None


def require_none_since(
    change: Change, scope: Scope, chat: Chat, notices: Mapping[str, str]
) -> None:
    change.require("HGET", key(scope), f"{chat} at", equals=notices.get(f"{chat} at"))


def _hold(change: Change, scope: Scope, chat: Chat, until: datetime) -> None:
    change.hset(key(scope), f"{chat} until", until.timestamp())
    change.expire(key(scope), KEPT)
