"""Showing "typing" while she thinks of a reply, and between its bubbles."""

from datetime import datetime

from fatfish.channels.onebot import sending
from fatfish.conversation import merging
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.models.chat import MODEL

BEFORE_REPLY, BETWEEN_BUBBLES = "delivery.qq-thinking", "delivery.qq-typing"


def owe(app: App, change: Change, scope: Scope, line: Line) -> None:
    if app.settings.qq.pacing.enabled and not scope.is_group:
        change.owe(BEFORE_REPLY, f"{scope} {line.chat}")


def before_reply(app: App, job: Job) -> datetime | None:
    """Not during the merging wait: that would stop the other person from finishing."""
    scope, _, chat = job.key.partition(" ")
    items = [one for one in inbox.waiting(app, Scope(scope)) if one.line.chat == chat]
    if not items or MODEL in app.away:
        return None
    if (ready := merging.ready_at(app, items)) > clock.now():
        return ready
    sending.show_typing(app, Chat(chat))
    return None


def between_bubbles(app: App, job: Job) -> None:
    sending.show_typing(app, Chat(job.key))
