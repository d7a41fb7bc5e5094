"""The owner's messages as they arrive."""

from datetime import timedelta

from fatfish.care import deep_read, memories, openers, signals, store
from fatfish.care.reactions import Reading
from fatfish.care.reasons import Silence
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.store import Change


def heard(app: App, change: Change, line: Line) -> None:
    """Joins the write that stores the message, so a request holds even if no model answers."""
    with store.editing(app, change) as state:
        openers.settle(app, change, state, Silence.OWNER_SPOKE)
        sent_at = min(line.at, clock.now())  # the bridge's clock may run ahead
        found = signals.hear(line.id, line.text, sent_at, state, app.settings)
        if found.reading and (found.reading is not Reading.UNCLEAR or found.wants_deep_read):
            store.note(app, change, state, type="reaction", reading=found.reading, line=line.id)
        for aspect, wish in found.wishes.styles.items():
            memories.keep_style(app, change, line, aspect, wish)
        if found.wants_deep_read:
            change.owe(deep_read.DEEP_READ, line.id, clock.now() + timedelta(seconds=3))
