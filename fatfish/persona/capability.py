"""A preset's lore in a turn. The rest of her persona opens every prompt: see `voice`."""

from collections.abc import Iterator

from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.text import clipped
from fatfish.core.turn import Turn
from fatfish.persona import voice

LORE_CHARS, MOST_LORE = 600, 2


class Lore(Capability):
    def context(self, app: App, turn: Turn) -> Iterator[str]:
        if turn.text:
            for lore in voice.lore_for(app, turn.scope, turn.text)[:MOST_LORE]:
                yield f"你的设定里写着：{clipped(lore, LORE_CHARS)}"
