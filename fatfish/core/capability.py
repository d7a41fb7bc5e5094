"""How a capability takes part in a turn. Each has one subclass, in its `capability.py`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from fatfish.core.app import App
from fatfish.core.erasure import Erasure, Item
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change, Read
from fatfish.core.tools import Tool
from fatfish.core.turn import Block, Turn


@dataclass(frozen=True)
class Command:
    """What the owner types after a slash. It needs no model."""

    name: str
    help: str
    run: Callable[[App, Change, Line, str], str]
    """Given the words after the name, returns the answer. `BadInput` undoes its effects."""
    awaits: Callable[[App, str], bool] = lambda app, text: False
    """Whether a message with no slash answers a question that this command has asked."""


class Capability:
    """The steps, in the order in which they happen. All but `standing` run on every message."""

    tools: Sequence[Tool] = ()
    commands: Sequence[Command] = ()

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        """A message for her is being stored, before any wait. Rules only: the sender is waiting."""

    def commanded(self, app: App, change: Change, line: Line) -> None:
        """In place of all these steps: the owner's message is a command."""

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        """Slow context. Asked when the history is cut, and after `journal.revise`."""
        return ()

    def still_wanted(self, app: App, change: Change, turn: Turn) -> bool:
        """Whether `turn.thought` still stands. Asked before the model and at the commit."""
        return True

    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        """What `context` needs on every turn. All capabilities share one round trip for these."""
        return ()

    def context(self, app: App, turn: Turn) -> Iterable[str]:
        """Notes for this turn's context block. Changes nothing: the turn may never commit."""
        return ()

    def without_model(self, app: App, change: Change, turn: Turn) -> None:
        """No model answers: the messages wait, or are set aside. May be called many times."""

    def amend(self, app: App, turn: Turn, reply: str) -> str:
        """The last word on a cleaned reply."""
        return reply

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        """The turn is being committed. `reply` is None if she stayed silent."""

    def kept(self, app: App, scope: Scope, since: datetime) -> Iterable[Item]:
        """The words that it stores, for a delete to show. Older derived ones may be left out."""
        return ()

    def forget(self, app: App, erasure: Erasure) -> None:
        """True delete. Runs before the lines leave the journal, and may run twice."""


def tools_for(app: App, scope: Scope) -> dict[str, Tool]:
    every = (tool for capability in app.capabilities for tool in capability.tools)
    return {tool.name: tool for tool in every if tool.is_for(scope, app.settings)}


def tools_for_hosts(app: App) -> dict[str, Tool]:
    """For other programs. There we could not keep a model to reading after a quotation."""
    return {name: tool for name, tool in tools_for(app, OWNER).items() if not tool.quotes}
