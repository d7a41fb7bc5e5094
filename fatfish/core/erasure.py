"""What a true delete must remove. Each capability has a `forget` that is handed one of these."""

from dataclasses import dataclass
from datetime import datetime

from fatfish.core.scope import Scope


@dataclass(frozen=True, slots=True)
class Item:
    """One stored thing, as a plan to delete shows it."""

    kind: str
    """`line`, `memory`, `reminder`, `note` and so on."""
    id: str
    text: str
    at: datetime | None = None
    """When it was made, if that is known."""
    lines: tuple[str, ...] = ()
    """The messages that it came of."""
    speaker: str = ""
    """Whose it is. In a group, nobody else can choose it."""
    detail: str = ""
    """Who said a line, or when a reminder is due."""
    is_derived: bool = False
    """It goes with any of its `lines`, unlisted. Anything else goes only by its own id."""
    pictures: tuple[str, ...] = ()
    changed_in: str = ""
    """The turn that last changed it. Taking that turn back does not change it back."""
    is_retold: bool = False
    """Its words may be a stranger's, so a list that stays in the chat does not repeat them."""


@dataclass(frozen=True)
class Erasure:
    scope: Scope
    line_ids: frozenset[str]
    """The journal lines that go. Whatever was built on one of them goes too."""
    since: datetime
    """Nothing made before this can have been built on what goes."""
    item_ids: frozenset[str] = frozenset()
    """The other items that were shown and chosen. A memory is here by its whole id."""
    edited: frozenset[str] = frozenset()
    """Lines that stay, but have lost their quote of one that goes."""
    everything: bool = False
    """The whole scope is being cleared."""

    def takes(self, *ids: str) -> bool:
        """Whether any of these lines or items goes."""
        return not (self.line_ids.isdisjoint(ids) and self.item_ids.isdisjoint(ids))


def orders_key(scope: Scope) -> str:
    """It exists while something in the scope is being deleted."""
    return f"ff:erase:{scope}:orders"
