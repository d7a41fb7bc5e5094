"""Whose turn a DSH turn is, and the tools that it may use if it is the owner's."""

from functools import partial

from fatfish.channels.dsh import forgetting
from fatfish.channels.dsh.turns import DshTurn, ToolCall
from fatfish.conversation import direct, receive
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import OWNER
from fatfish.core.text import defused
from fatfish.memory import sources


def lines_of(app: App, turn: DshTurn) -> list[Line]:
    """What people said in it. A plugin's text is left out; an unknown source's is unverified."""
    lines = [
        turn.line(message, verified=trust == "human")
        for message in turn.spoken
        if (trust := sources.classify(app.settings.memory, message.source, message.text))
        != "plugin"
    ]
    return [line.but(turn=lines[0].id, preset=app.settings.persona.preset) for line in lines]


def owners_turn(turn: DshTurn, lines: list[Line]) -> str:
    """The turn's id if the owner alone spoke in it, or if it carries on a turn of that kind."""
    if not turn.spoken:
        return turn.memo.owners_turn
    is_alone = len(lines) == len(turn.spoken) and all(line.verified for line in lines)
    return lines[0].turn if is_alone else ""


def hear(app: App, lines: list[Line]) -> None:
    """As on arrival elsewhere: once for each line, and before any tool acts for it."""
    for line in lines:
        receive.once(
            app, f"dsh:heard:{line.id}", partial(receive.hear, app, scope=OWNER, line=line)
        )


def use_tool(app: App, call: ToolCall) -> str:
    lines = lines_of(app, call)
    turn = owners_turn(call, lines)
    if call.subagent or not (turn and app.settings.enabled):
        raise BadInput("这一轮不是主人本人说的，不能用她的工具")
    hear(app, lines)
    # Carrying on is no new message, so it cannot be the owner's yes to anything.
    line = lines[-1] if lines else Line.new(call.chat, id=turn, turn=turn, speaker=OWNER_SPEAKER)
    made = direct.call(app, line, call.name, call.arguments or {})
    if made.off_record:
        forgetting.put_off_record(app, turn)
    return defused(made.reply)
