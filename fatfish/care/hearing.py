"""The owner's messages as they arrive, and care's share of a true delete."""

from datetime import timedelta

from fatfish.care import deep_read, listening, memories, openers, store
from fatfish.care.reactions import Reading
from fatfish.care.reasons import Silence
from fatfish.care.state import NEVER, CareState, Remembered
from fatfish.core import clock, journal
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change


def heard(fish: Fish, change: Change, line: Line) -> None:
    """Joins the write that stores the message, so a request holds even if no model answers."""
    with store.editing(fish, change) as state:
        openers.settle(fish, change, state, Silence.OWNER_SPOKE)
        sent_at = min(line.at, clock.now())  # the bridge's clock may run ahead
        found = listening.hear(line.id, line.text, sent_at, state, fish.settings)
        if found.reading and (found.reading is not Reading.UNCLEAR or found.wants_deep_read):
            store.note(fish, change, state, type="reaction", reading=found.reading, line=line.id)
        for aspect, wish in found.wishes.styles.items():
            memories.keep_style(fish, change, line, aspect, wish)
        if found.wants_deep_read:
            change.owe(deep_read.DEEP_READ, line.id, clock.now() + timedelta(seconds=3))


def forget(fish: Fish, erasure: Erasure) -> None:
    """Unlearn what the erased lines taught. A request that they made still stands."""
    times = {line.at for line in journal.get(fish, OWNER, erasure.line_ids) if line.role == "user"}
    local = (at.astimezone(fish.settings.zone) for at in times)
    minutes = {(at.date(), at.time().replace(second=0, microsecond=0)) for at in local}
    minutes |= {(day - timedelta(days=1), at) for day, at in minutes if at.hour <= 4}

    def unlearn(change: Change, state: CareState) -> None:
        openers.settle(fish, change, state, Silence.FORGOTTEN)
        store.drop_entries(fish, change, erasure.line_ids)
        state.remembered = Remembered()
        state.low_at = NEVER if state.low_at in times else state.low_at
        state.hurt_at = NEVER if state.hurt_at in times else state.hurt_at
        state.samples = {
            series: dict(sample for sample in days.items() if sample not in minutes)
            for series, days in state.samples.items()
        }

    store.update(fish, unlearn)
