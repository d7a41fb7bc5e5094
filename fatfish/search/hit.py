"""What a search finds."""

from dataclasses import dataclass

WORTH_SAYING = 0.45


@dataclass(frozen=True)
class Hit:
    id: str
    relevance: float
    """From 0 to 1. At `WORTH_SAYING`, speaking and staying silent are equally good bets."""
    words: float
    """The share of the message that the document's words cover."""
    meaning: float | None
    """The cosine to the message, if both have a vector."""
