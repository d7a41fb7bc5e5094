"""Binding the owner's QQ number: the console shows a code, and whoever sends it to her is bound."""

import re
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from fatfish.core import clock, config, events
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.scope import Chat
from fatfish.core.text import plain
from fatfish.outbox import post

KEY, GUESSES = "ff:qq:bind", "ff:qq:bind:guesses"
LASTS = timedelta(minutes=10)
DIGITS = 8
MOST_GUESSES = 5
WELCOME = "绑定好啦，以后这个号就是你。发 /help 可以看我听得懂的命令。"


def new_code(app: App) -> tuple[str, datetime]:
    """It replaces any earlier code. Returns it, and when it expires."""
    code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"
    with app.change() as change:
        change.set(KEY, code, ex=LASTS)
        change.delete(GUESSES)
    return code, clock.now() + LASTS


def redeem(app: App, chat: Chat, text: str) -> bool:
    """Returns whether the message was the code, and so is no part of a conversation."""
    typed = "".join(plain(text).split()) if len(text) < 40 and not chat.is_group else ""
    found = re.fullmatch(rf"(?:/?绑定码?|/bind)?:?([0-9]{{{DIGITS}}})", typed, re.IGNORECASE)
    if not (found and (code := app.db.get(KEY))):
        return False
    if app.db.hincrby(GUESSES, chat.peer) > MOST_GUESSES or found[1] != code:
        return False
    with suppress(Conflict):
        with app.change() as change:
            change.require("GET", KEY, equals=code)
            change.delete(KEY, GUESSES)
        config.update(app, {"identity": {"ownerQQ": [*app.settings.identity.owner_qq, chat.peer]}})
        with app.change() as change:
            post.tell_owner(app, change, WELCOME, chat)
            events.emit(change, "state")
    return True
