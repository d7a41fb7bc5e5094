"""How far a turn has got, saved with each tool's effect so that a retry resumes."""

from pydantic import AliasChoices, Field

from fatfish.core.record import Data
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.models.openai import Json
from fatfish.models.usage import Usage


class Progress(Data):
    line_ids: list[str] = Field(validation_alias=AliasChoices("line_ids", "letters"))
    steps: list[Json] = []
    """The model's tool calls and their results, as messages."""
    said: list[str] = []
    sent: list[str] = []
    usage: Usage = Usage()
    reply: str = ""
    off_record: bool = False
    quoted: str = ""
    """The results that hold strangers' words."""
    sources: list[Json] = []
    is_guarded: bool = False
    """The model had those words before it when it wrote the last round's calls."""
    own_calls: list[Json] = []
    """The calls that it wrote without them, as it wrote them."""

    @property
    def rounds(self) -> int:
        return sum(step["role"] == "assistant" for step in self.steps)

    @property
    def words(self) -> list[str]:
        """What the model wrote beside its tool calls."""
        return [step["content"] for step in self.steps if step["role"] == "assistant"]

    @property
    def open_calls(self) -> list[Json]:
        """The calls of the last round that have no result yet."""
        for done, step in enumerate(reversed(self.steps)):
            if step["role"] == "assistant":
                return list(step["tool_calls"][done:])
        return []

    def save(self, change: Change, scope: Scope) -> None:
        change.set(key(scope), self.dump())


def key(scope: Scope) -> str:
    return f"ff:inbox:{scope}:progress"
