"""The one way in for a message, whatever its channel."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from fatfish.conversation import commands, merging
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.errors import Conflict, TooLarge
from fatfish.core.inbox import InboxItem
from fatfish.core.line import LONGEST_MESSAGE, Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change

# Longer than catch-up ever looks back.
REPEATS_WITHIN_SECONDS = 2 * 24 * 3600
MOST_CONFLICTS = 20
TAKEN_BACK = "taken back"


def accept(
    app: App,
    change: Change,
    scope: Scope,
    line: Line,
    hold: datetime | None = None,
    *,
    is_whole: bool = True,
) -> None:
    """Store a message that is for her. Unless it `is_whole`, the channel calls `hear` later."""
    check_length(line.text)
    if command := commands.named_by(app, scope, line):
        commands.put(app, change, line, command)
    else:
        item = InboxItem(line=line, arrived=clock.now(), hold=hold)
        is_judged = merging.is_judged(app, line.chat)  # which takes reading, so the turn does it
        due = hold if is_judged else merging.batch_of(app, scope, [item], {}).ready
        inbox.put(change, scope, item, due)
        if is_whole:
            hear(app, change, scope, line)


def hear(app: App, change: Change, scope: Scope, line: Line) -> None:
    for capability in app.capabilities:
        capability.heard(app, change, scope, line)


def check_length(text: str) -> None:
    if len(text) > LONGEST_MESSAGE:
        raise TooLarge(
            f"text: a message has at most {LONGEST_MESSAGE:,} characters",
            "text",
            zh=f"一条消息最多 {LONGEST_MESSAGE:,} 个字",
        )


def once(
    app: App,
    identity: str,
    store: Callable[[Change], None],
    *,
    sent: str = "",
    line_id: str = "",
    seconds: int = REPEATS_WITHIN_SECONDS,
) -> bool:
    """Commit what `store` writes, unless a message of this identity is in, or was taken back.

    A platform's ids can clash: one that was `sent` at another time is another message.
    """
    key, before = _seen_key(identity), ""
    for _ in range(MOST_CONFLICTS):
        try:
            with app.change() as change:
                change.require("GET", key, equals=before)
                change.set(key, f"{before} {sent}={line_id}", ex=seconds)
                store(change)
        except Conflict:
            before = app.db.get(key) or ""
            if _holds(before, sent):
                return False
        else:
            return True
    raise Conflict


def has_seen(app: App, identity: str, sent: str) -> bool:
    return _holds(app.db.get(_seen_key(identity)) or "", sent)


def line_id_of(app: App, identity: str) -> str:
    """The line that `once` made of this message, if that is still known, or `TAKEN_BACK`."""
    return _last_line(app.db.get(_seen_key(identity)))


def take_back(app: App, identity: str, erase: Callable[[Change, str], None]) -> None:
    """The sender withdrew a message. If this news has overtaken it, it will never be let in."""
    key = _seen_key(identity)
    while True:
        before = app.db.get(key)
        with suppress(Conflict):
            with app.change() as change:
                change.require("GET", key, equals=before)
                change.set(key, TAKEN_BACK, ex=REPEATS_WITHIN_SECONDS)
                if (line_id := _last_line(before)) not in ("", TAKEN_BACK):
                    erase(change, line_id)
            return


def _seen_key(identity: str) -> str:
    return f"ff:seen:{identity}"


def _holds(seen: str, sent: str) -> bool:
    return seen == TAKEN_BACK or f" {sent}=" in seen


def _last_line(seen: str | None) -> str:
    return (seen or "").rpartition("=")[2]
