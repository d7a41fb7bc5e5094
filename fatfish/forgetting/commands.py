"""The commands `/forget` and `/undo`."""

import re

from fatfish.conversation.commands import QUEUE, parsed
from fatfish.core import inbox, journal
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.core.text import plain
from fatfish.forgetting import asking, orders

UNDO_LOOKS_BACK = 200


_CONSENT = re.compile(
    r"(?:(?:确[认定]|yes)[\s!。]*|(?=[1-9]))((?:[1-9](?:[\s,、]+|$))*)", re.IGNORECASE
)


def _awaits_consent(app: App, text: str) -> bool:
    """Whether this is a yes, and the very last thing said was her answer to `/forget <words>`."""
    if not _CONSENT.fullmatch(text):
        return False
    asked = journal.get(app, OWNER, (line.turn for line in journal.latest(app, OWNER, 1)))
    name, words = parsed(plain(asked[0].text)) if asked else ("", "")
    is_preview = name == "forget" and bool(words) and not _CONSENT.fullmatch(words)
    return is_preview and not inbox.waiting(app, OWNER)


def _forget(app: App, change: Change, line: Line, words: str) -> str:
    if not words:
        return "要忘掉什么？像这样写：/forget 前任的名字"
    if consent := _CONSENT.fullmatch(words):
        numbers = [int(number) for number in re.findall("[1-9]", consent[1])]
        return asking.confirm(app, change, OWNER, line, numbers)
    return asking.propose(app, change, OWNER, line, words)


def _undo(app: App, change: Change, line: Line, _: str) -> str:
    items = (item.line for item in inbox.waiting(app, OWNER) if not item.is_thought)
    if unanswered := [one.id for one in items if one.chat == line.chat and one.at <= line.at]:
        orders.erase_lines(change, OWNER, unanswered)
        inbox.take_out(change, OWNER, unanswered)
        return "好，刚才还没回的话就当没说。"
    recent = journal.latest(app, OWNER, UNDO_LOOKS_BACK)
    for said in reversed(recent):
        # The erasing follows in a moment, and a second /undo may come before it.
        undone = f"{QUEUE}:undone:{said.turn}"
        is_theirs = (
            said.role == "user" and said.kind == "chat" and not app.channel(said.chat).keeps_history
        )
        if is_theirs and said.turn and said.at <= line.at and not app.db.exists(undone):
            change.claim(undone, 3600)
            orders.erase_lines(change, OWNER, (one.id for one in recent if one.turn == said.turn))
            return "好，上一轮就当没说过，从里面记下的也忘掉了。"
    return "没有可以收回的对话。"


COMMANDS = (
    Command("forget", "/forget 关键词　忘掉一件事，删之前会先问你", _forget, _awaits_consent),
    Command("undo", "/undo　收回上一轮对话，和我从里面记下的东西", _undo),
)
