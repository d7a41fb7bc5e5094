"""How a capability takes part in a turn. Each has one subclass, in `faculties`."""

from collections.abc import Iterable, Sequence

from fatfish.conversation.scene import Block, Scene
from fatfish.conversation.tools import Tool
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change


class Faculty:
    """The steps, in the order in which they happen. All but `standing` run on every message."""

    tools: Sequence[Tool] = ()

    def heard(self, fish: Fish, change: Change, scope: Scope, line: Line) -> None:
        """A message for her is being stored, before any wait. Rules only: the sender is waiting."""

    def standing(self, fish: Fish, scene: Scene) -> Iterable[Block]:
        """Slow context. Asked when the history is cut, and after `journal.revise`."""
        return ()

    def still_wanted(self, fish: Fish, change: Change, scene: Scene) -> bool:
        """Whether `scene.thought` still stands. Asked before the model and at the commit."""
        return True

    def context(self, fish: Fish, scene: Scene) -> Iterable[str]:
        """Notes for this turn's context block. Changes nothing: the turn may never commit."""
        return ()

    def without_model(self, fish: Fish, change: Change, scene: Scene) -> None:
        """No model answers: the messages wait, or are set aside. May be called many times."""

    def amend(self, fish: Fish, scene: Scene, reply: str) -> str:
        """The last word on a cleaned reply."""
        return reply

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        """The turn is being committed. `reply` is None if she stayed silent."""

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        """True delete. Runs before the lines leave the journal, and may run twice."""
