"""Calling a tool from outside a turn: from the API, MCP or DSH, always as the owner."""

from fatfish.conversation.faculties import tools_for
from fatfish.conversation.tools import Call
from fatfish.core.errors import NotFound
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import OWNER


def call(fish: Fish, line: Line, name: str, arguments: object) -> Call:
    """`line` stands for the message that the call acts for. The result is in `reply`."""
    if not (tool := tools_for(OWNER, fish.settings).get(name)):
        raise NotFound("name: there is no such tool, or its feature is switched off", "name")
    with fish.change() as change:
        made = Call(fish, change, OWNER, line, turn=line.turn or line.id)
        result = tool.use(made, arguments)
    made.reply = made.reply or result
    return made
