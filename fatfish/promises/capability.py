"""Promises in a turn."""

from collections.abc import Iterator
from datetime import timedelta

from fatfish.core import inbox
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.promises import actions, honesty, plain_requests, sentences, store
from fatfish.promises.commands import COMMANDS
from fatfish.promises.store import Promise
from fatfish.promises.tools import TOOLS

NEW_CONVERSATION_AFTER = timedelta(minutes=30)
MOST_TOPICS = 2


class Promises(Capability):
    tools, commands = TOOLS, COMMANDS

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        plain_requests.hear(app, change, scope, line)

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        for one in plain_requests.outcomes(app, turn.scope, turn.lines):
            if one.promise:
                entry = sentences.entry(one.promise, app.settings.zone)
                yield f"这条提醒已经自动记下，不用再调工具（记错了才用 fish_remind 改）：{entry}"
            else:
                yield f"对方要的提醒还没记上，别说记下了。要告诉对方：{one.problem}"
        for promise in _topics_to_raise(app, turn):
            turn.notes.setdefault("topics", []).append(promise.id)
            yield f"上次说好要接着聊「{promise.text}」，这次找机会提起。"

    def without_model(self, app: App, change: Change, turn: Turn) -> None:
        # The scope's other chats wait behind this turn, and are owed their word too.
        waiting = [item.line for item in inbox.waiting(app, turn.scope)]
        plain_requests.confirm(app, change, turn.scope, waiting)

    def amend(self, app: App, turn: Turn, reply: str) -> str:
        if not turn.lines or turn.scope.is_public:
            return reply
        return honesty.corrected(app, turn.scope, turn.lines, _last_heard(turn), reply)

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        if reply and (raised := turn.notes.get("topics")):
            for promise in Promise.load_many(app.db, raised):
                if promise.state == "pending" and not promise.due_at:
                    store.save(app, change, promise, state="sent")

    def forget(self, app: App, erasure: Erasure) -> None:
        actions.forget(app, erasure)


def _last_heard(turn: Turn) -> Line | None:
    return next((line for line in reversed(turn.history) if line.role == "user"), None)


def _topics_to_raise(app: App, turn: Turn) -> list[Promise]:
    last = _last_heard(turn)
    if not turn.lines or (last and turn.now - last.at < NEW_CONVERSATION_AFTER):
        return []
    present = {actions.asker_of(turn.scope, line) for line in turn.lines}
    return [promise for promise in store.topics(app, turn.scope) if promise.asker in present][
        :MOST_TOPICS
    ]
