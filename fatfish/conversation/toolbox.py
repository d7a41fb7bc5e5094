"""Which tools a chat request offers, and which of the model's calls may run."""

import json
from collections.abc import Mapping
from functools import cache

from more_itertools import split_before

from fatfish.conversation.progress import Progress
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.text import folded
from fatfish.core.tools import Tool, chat_definition
from fatfish.core.turn import Turn
from fatfish.language import replies
from fatfish.models.openai import Json

MOST_CHARS = 2500
"""All the tools of one chat request, as JSON."""
MOST_SENDS = 3
FAILED = "没办成："
ONLY_READING = "这一轮读过别人写的话，不能再搜、记、改、删或发。对方真要办，请对方再说一遍"


def offered(app: App, turn: Turn, tools: Mapping[str, Tool]) -> list[Json]:
    among_several = len({line.speaker for line in turn.lines}) > 1
    fitting = [tool for tool in tools.values() if tool.offered(app, turn)]
    sizes = {tool.name: _size(tool, among_several) for tool in fitting}
    if sum(sizes.values()) > MOST_CHARS:
        fitting = _with_room(fitting, sizes, turn)
    return [chat_definition(tool, among_several) for tool in fitting]


def _with_room(tools: list[Tool], sizes: Mapping[str, int], turn: Turn) -> list[Tool]:
    theirs = [folded(line.text) for line in (*turn.ongoing, *turn.lines) if line.role == "user"]

    def last_cued(tool: Tool) -> int:
        cued = (at for at, text in enumerate(theirs) if any(cue in text for cue in tool.cues))
        return max(cued, default=-1)

    kept = {tool.name for tool in tools if not tool.cues}
    room = MOST_CHARS - sum(sizes[name] for name in kept)
    for tool in sorted(tools, key=last_cued, reverse=True):
        if tool.cues and sizes[tool.name] <= room:
            kept.add(tool.name)
            room -= sizes[tool.name]
    return [tool for tool in tools if tool.name in kept]


@cache
def _size(tool: Tool, among_several: bool) -> int:
    return len(json.dumps([chat_definition(tool, among_several)], ensure_ascii=False))


def allowed(tools: Mapping[str, Tool], name: str, progress: Progress) -> Tool:
    if not (tool := tools.get(name)):
        raise BadInput("没有这个工具")
    if not tool.only_reads and had_quoted(tools, progress):
        raise BadInput(ONLY_READING)
    return tool


def admit_sends(texts: list[str], progress: Progress) -> list[str]:
    """Refuses a call that would send something again, or too much. Returns what to remember."""
    gists = [replies.gist(text) for text in texts]
    if any(gist in progress.sent for gist in gists):
        raise BadInput("这条刚才已经发出去了，不用再发")
    if len(progress.sent) + len(gists) > MOST_SENDS:
        raise BadInput("这一轮发得够多了，还有话就直接回答")
    return gists


def has_quoted(tools: Mapping[str, Tool], progress: Progress) -> bool:
    """Whether a tool has given the turn strangers' words."""
    return _any_quotes(tools, _rounds(progress))


def had_quoted(tools: Mapping[str, Tool], progress: Progress) -> bool:
    """The same, as of when the model wrote the calls in hand: it had read none of their results."""
    return _any_quotes(tools, _rounds(progress)[:-1])


def _rounds(progress: Progress) -> list[list[Json]]:
    """Each is the model's step, and then the results of its calls so far."""
    return list(split_before(progress.steps, lambda step: step["role"] == "assistant"))


def _any_quotes(tools: Mapping[str, Tool], rounds: list[list[Json]]) -> bool:
    succeeded = (
        tools.get(call["function"]["name"])
        for step, *results in rounds
        for call, result in zip(step["tool_calls"], results, strict=False)
        if not result["content"].startswith(FAILED)
    )
    # A tool that has been switched off since may have been one that quotes.
    return any(tool is None or tool.quotes for tool in succeeded)
