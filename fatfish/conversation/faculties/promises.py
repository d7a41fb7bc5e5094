"""Promises in a turn."""

from collections.abc import Iterator
from datetime import timedelta

from fatfish.conversation import inbox
from fatfish.conversation.faculties.promises_tools import TOOLS
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Scene
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.promises import actions, hearing, honesty, tasks, wording
from fatfish.promises.tasks import Task

NEW_CONVERSATION_AFTER = timedelta(minutes=30)
MOST_TOPICS = 2


class Promises(Faculty):
    tools = TOOLS

    def heard(self, fish: Fish, change: Change, scope: Scope, line: Line) -> None:
        hearing.hear(fish, change, scope, line)

    def context(self, fish: Fish, scene: Scene) -> Iterator[str]:
        for one in hearing.outcomes(fish, scene.scope, scene.lines):
            if one.task:
                entry = wording.entry(one.task, fish.settings.zone)
                yield f"这条提醒已经自动记下，不用再调工具（记错了才用 fish_remind 改）：{entry}"
            else:
                yield f"对方要的提醒还没记上，别说记下了。要告诉对方：{one.problem}"
        for task in _topics_to_raise(fish, scene):
            scene.notes.setdefault("topics", []).append(task.id)
            yield f"上次说好要接着聊「{task.text}」，这次找机会提起。"

    def without_model(self, fish: Fish, change: Change, scene: Scene) -> None:
        # The scope's other chats wait behind this turn, and are owed their word too.
        waiting = [letter.line for letter in inbox.waiting(fish, scene.scope)]
        hearing.confirm(fish, change, scene.scope, waiting)

    def amend(self, fish: Fish, scene: Scene, reply: str) -> str:
        if not scene.lines or scene.scope.is_commenter:
            return reply
        return honesty.corrected(fish, scene.scope, scene.lines, _last_heard(scene), reply)

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        if reply and (raised := scene.notes.get("topics")):
            for task in Task.load_many(fish.db, raised):
                if task.state == "pending" and not task.due_at:
                    tasks.save(fish, change, task, state="sent")

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        actions.forget(fish, erasure)


def _last_heard(scene: Scene) -> Line | None:
    return next((line for line in reversed(scene.history) if line.role == "user"), None)


def _topics_to_raise(fish: Fish, scene: Scene) -> list[Task]:
    last = _last_heard(scene)
    if not scene.lines or (last and scene.now - last.at < NEW_CONVERSATION_AFTER):
        return []
    present = {actions.asker_of(scene.scope, line) for line in scene.lines}
    return [task for task in tasks.topics(fish, scene.scope) if task.asker in present][:MOST_TOPICS]
