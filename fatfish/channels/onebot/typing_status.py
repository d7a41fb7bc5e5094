"""Typing, both ways: the person's notices, and hers between her bubbles."""

from contextlib import suppress
from datetime import timedelta

from fatfish.channels.onebot import sending
from fatfish.channels.onebot.events import Notice
from fatfish.conversation import merging, typing_notices
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.jobs import Job
from fatfish.core.scope import Chat, Scope

BETWEEN_BUBBLES = "delivery.qq-typing"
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


def between_bubbles(app: App, job: Job) -> None:
    sending.show_typing(app, Chat(job.key))
