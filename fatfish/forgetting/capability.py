"""Forgetting in a turn: the tool `fish_forget`, and the commands."""

from pydantic import Field

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.tools import Arguments, Call, Tool
from fatfish.forgetting import asking
from fatfish.forgetting.commands import COMMANDS
from fatfish.memory import (
    comparing,
)
from fatfish.memory.record import LONGEST_TEXT


class Forget(Arguments):
    query: str = Field("", description="要忘掉的事", max_length=LONGEST_TEXT)
    confirm: bool = False
    numbers: list[int] = Field([], description="只删清单里的这几条")


def _forget(call: Call, given: Forget) -> str:
    """Her words are fixed, so that the person sees exactly what goes and no model can add to it."""
    request = call.app, call.change, call.scope, call.line.but(turn=call.turn)
    if given.confirm:
        call.reply, call.off_record = asking.confirm(*request, given.numbers), True
    elif query := comparing.clean(given.query):
        call.reply = asking.propose(*request, query)
    else:
        raise BadInput("query: 要写明忘掉什么", "query")
    return "已告诉对方。"


class Forgetting(Capability):
    tools = (
        Tool(
            "fish_forget",
            "彻底删除记忆。先给 query 出清单；对方在之后的消息里同意了，再用 confirm=true 调一次。",
            Forget,
            _forget,
            enabled=lambda settings: settings.memory.enabled,
        ),
    )
    commands = COMMANDS

    def forget(self, app: App, erasure: Erasure) -> None:
        asking.forget(app, erasure)
