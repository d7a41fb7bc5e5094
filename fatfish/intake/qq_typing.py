"""Showing "typing" while she thinks of a reply, and between its bubbles."""

from datetime import datetime

from fatfish.channels.qq import sending
from fatfish.conversation import inbox
from fatfish.core import clock
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.models.chat import MODEL

BEFORE_REPLY, BETWEEN_BUBBLES = "delivery.qq-thinking", "delivery.qq-typing"


def owe(fish: Fish, change: Change, scope: Scope, line: Line) -> None:
    if fish.settings.qq.pacing.enabled and not scope.is_group:
        change.owe(BEFORE_REPLY, f"{scope} {line.chat}")


def before_reply(fish: Fish, job: Job) -> datetime | None:
    """Not during the merging wait: that would stop the other person from finishing."""
    scope, _, chat = job.key.partition(" ")
    letters = [one for one in inbox.waiting(fish, Scope(scope)) if one.line.chat == chat]
    if not letters or MODEL in fish.away:
        return None
    if (ready := inbox.ready_at(letters, fish.settings.qq.debounce)) > clock.now():
        return ready
    sending.show_typing(fish, Chat(chat))
    return None


def between_bubbles(fish: Fish, job: Job) -> None:
    sending.show_typing(fish, Chat(job.key))
