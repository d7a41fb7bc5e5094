"""What a true delete must remove. Each capability has a `forget` that is handed one of these."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from fatfish.core.scope import Scope


@dataclass(frozen=True)
class Erasure:
    scope: Scope
    line_ids: frozenset[str]
    """The journal lines that go. Whatever was built on one of them goes too."""
    texts: tuple[str, ...]
    """Whatever holds one of these goes."""
    since: datetime
    """Nothing made before this can have been built on what goes."""

    def holds(self, text: str) -> bool:
        folded = text.casefold()
        return any(secret.casefold() in folded for secret in self.texts if secret)

    def touches(self, text: str, line_ids: Iterable[str] = ()) -> bool:
        return self.holds(text) or not self.line_ids.isdisjoint(line_ids)


def orders_key(scope: Scope) -> str:
    """It exists while something in the scope is being deleted."""
    return f"ff:erase:{scope}:orders"
