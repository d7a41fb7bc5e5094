"""The owner's chat commands. They need no model, skip the merging wait, and are not history."""

import re
from datetime import datetime

from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.capability import Command
from fatfish.core.channel import Part
from fatfish.core.errors import BadInput
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.text import clipped, plain
from fatfish.outbox import post

RUN = "chat.command"
QUEUE = f"ff:commands:{OWNER}"
LONGEST_COMMAND, LONGEST_ANSWER = 500, 3500

_COMMAND = re.compile(r"/([a-z]+)(?![a-z0-9/._-])[\s:]*(.*)", re.IGNORECASE | re.DOTALL)


def named_by(app: App, scope: Scope, line: Line) -> str:
    """The command that the message gives or answers, if any."""
    if not (scope.is_owner and line.verified) or line.extras or len(line.text) > LONGEST_COMMAND:
        return ""
    text, every = plain(line.text), _every(app)
    if (name := parsed(text)[0]) in every:
        return name
    return next((one.name for one in every.values() if one.awaits(app, text)), "")


def put(app: App, change: Change, line: Line, name: str) -> None:
    for capability in app.capabilities:
        capability.commanded(app, change, line)
    journal.append(change, OWNER, line.but(kind="command", turn=line.id))
    change.rpush(QUEUE, f"{line.id} {name}")
    change.owe(RUN, OWNER)


def run(app: App, job: Job) -> None:
    """The job `chat.command`. A command's effect and its answer are one write."""
    while queued := app.db.lindex(QUEUE, 0):
        change, (line_id, _, answered) = job.change(), queued.partition(" ")
        for line in journal.get(app, OWNER, [line_id]):
            name, rest = parsed(plain(line.text))
            try:
                answer = _every(app)[name or answered or "help"].run(app, change, line, rest)
            except BadInput as error:
                change, answer = job.change(), str(error)
            _answer(app, change, line, answer)
        with change:
            change.lpop(QUEUE)


def give_up(app: App, job: Job) -> datetime:
    """A command keeps crashing: skip it, so that the next can run."""
    with job.change() as change:
        first = (queued.partition(" ")[0] for queued in app.db.lrange(QUEUE, 0, 0))
        for line in journal.get(app, OWNER, first):
            _answer(app, change, line, "这条命令没能执行，控制台的「状态」页里有日志。")
        change.lpop(QUEUE)
    return clock.now()


def _answer(app: App, change: Change, command: Line, text: str) -> None:
    line = Line.new(command.chat, role="assistant", kind="command", text=text, turn=command.id)
    post.say(app, change, OWNER, line, parts=[Part(clipped(text, LONGEST_ANSWER))])


def parsed(text: str) -> tuple[str, str]:
    found = _COMMAND.fullmatch(text)
    return (found[1].lower(), found[2]) if found else ("", text)


def _every(app: App) -> dict[str, Command]:
    offered = (command for capability in app.capabilities for command in capability.commands)
    return {command.name: command for command in (*offered, _HELP)}


_HELP = Command(
    "help", "/help　这份说明", lambda app, *_: "\n".join(one.help for one in _every(app).values())
)
