"""Calling a tool from outside a turn: from the API or another program, always as the owner."""

from fatfish.core.app import App
from fatfish.core.capability import tools_for_hosts
from fatfish.core.errors import NotFound
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.tools import Call


def call(app: App, line: Line, name: str, arguments: object) -> Call:
    """`line` stands for the message that the call acts for. The result is in `reply`."""
    if not (tool := tools_for_hosts(app).get(name)):
        raise NotFound("name: there is no such tool, or its feature is switched off", "name")
    with app.change() as change:
        made = Call(app, change, OWNER, line, turn=line.turn or line.id)
        result = tool.use(made, arguments)
    made.reply = made.reply or result
    return made
