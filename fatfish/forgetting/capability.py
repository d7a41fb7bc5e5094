"""Forgetting in a turn: the tool `fish_forget`, and the commands."""

from pydantic import Field

from fatfish.core import inbox
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure
from fatfish.core.errors import BadInput
from fatfish.core.tools import FROM_A_MODEL, Arguments, Call, Tool
from fatfish.forgetting import asking, consent, plan
from fatfish.forgetting.commands import COMMANDS
from fatfish.forgetting.consent import Consent
from fatfish.memory import comparing
from fatfish.memory.record import LONGEST_TEXT

NOTHING = "没找到，什么都没删。可以换对方当时用过的词再找一次；还找不到就照实说。"


class Forget(Arguments):
    query: str = Field("", description="原话的词", max_length=LONGEST_TEXT)
    confirm: bool = False
    numbers: list[int] = Field([], description="只删清单里的这几条")


def _forget(call: Call, given: Forget) -> str:
    request = call.app, call.change, call.scope, call.line.but(turn=call.turn)
    # Asked outright to delete, a model often sends both at once. The list still comes first.
    is_new = given.query and not plan.load(call.app, call.scope, call.line.speaker)
    is_confirming = given.confirm and not is_new
    if is_confirming and call.line.session == FROM_A_MODEL:
        return asking.refer_to_owner(*request)
    if is_confirming:
        call.reply, call.off_record = asking.confirm(*request, _yes(call, given)), True
    elif query := comparing.clean(given.query):
        call.reply = asking.propose(*request, query)
    else:
        raise BadInput("query: 要写明忘掉什么", "query")
    return "已告诉对方。" if call.reply else NOTHING


def _yes(call: Call, given: Forget) -> Consent:
    """In a conversation only the person's own message counts, whatever the model passes."""
    line, shown = call.line, asking.opened(call.app, call.scope, call.line)
    if not line.turn:  # a program that holds the owner's token
        return Consent(frozenset(given.numbers))
    waiting = inbox.get(call.app, call.scope, line.id)
    if call.turn in shown.turns or (waiting and waiting.arrived < shown.at):
        raise BadInput("要等对方看过清单、在下一条消息里同意了才能删")
    if not (yes := consent.read(line.text)):
        raise BadInput("没有删：对方要单独回一句“确认”或编号才算同意")
    is_awaited = asking.is_awaited(call.app, call.scope, shown, line.speaker, yes)
    if shown.chat != line.chat or not is_awaited:
        raise BadInput("没有删：对方这句不是紧接着清单说的。要删就再用 query 出一次清单")
    return yes


class Forgetting(Capability):
    tools = (
        Tool(
            "fish_forget",
            "彻底删除记忆和聊天记录。先给 query 出清单，原样给对方看；"
            "对方回“确认”或编号后，再用 confirm=true 调一次。",
            Forget,
            _forget,
            enabled=lambda settings: settings.memory.enabled,
            chat_arguments=("query", "confirm"),
            chat_description="删记忆：先query，同意后confirm",
        ),
    )
    commands = COMMANDS

    def forget(self, app: App, erasure: Erasure) -> None:
        plan.forget(app, erasure)
