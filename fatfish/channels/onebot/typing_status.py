"""Typing, both ways: the person's notices, and hers while she thinks and between her bubbles."""

from contextlib import suppress
from datetime import datetime, timedelta

from fatfish.channels import composing
from fatfish.channels.onebot import sending
from fatfish.channels.onebot.events import Notice
from fatfish.conversation import merging, typing_notices
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change

BEFORE_REPLY, BETWEEN_BUBBLES = "delivery.qq-thinking", "delivery.qq-typing"
GOES_ON = 2
STRAY_WITHIN = timedelta(seconds=1.5)


def hear(app: App, scope: Scope, notice: Notice) -> None:
    """After quick typing, NapCat's "goes on" can trail its "stopped". New typing says "starts"."""
    if not merging.is_judged(app, notice.chat):
        return
    just_stopped = f"ff:qq:stopped:{notice.chat}"
    with suppress(Conflict), app.change() as change:
        if not notice.status_text:
            change.set(just_stopped, 1, px=STRAY_WITHIN)
            typing_notices.stopped(change, scope, notice.chat)
            return
        if notice.event_type == GOES_ON:
            change.require("EXISTS", just_stopped, equals=0)
        change.delete(just_stopped)
        typing_notices.typing(change, scope, notice.chat, begins=notice.event_type != GOES_ON)


def owe(app: App, change: Change, scope: Scope, line: Line) -> None:
    if app.settings.qq.pacing.enabled and not scope.is_group:
        change.owe(BEFORE_REPLY, f"{scope} {line.chat}")


def before_reply(app: App, job: Job) -> datetime | None:
    return composing.before_reply(app, job, sending.show_typing)


def between_bubbles(app: App, job: Job) -> None:
    sending.show_typing(app, Chat(job.key))
