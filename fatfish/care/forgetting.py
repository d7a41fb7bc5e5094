"""Care's share of a true delete."""

from datetime import timedelta

from fatfish.care import openers, store
from fatfish.care.reasons import Silence
from fatfish.care.state import NEVER, CareState, Remembered
from fatfish.core import journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from fatfish.core.store import Change


def forget(app: App, erasure: Erasure) -> None:
    """Unlearn what the erased lines taught. A request that they made still stands."""
    times = {line.at for line in journal.get(app, OWNER, erasure.line_ids) if line.role == "user"}
    local = (at.astimezone(app.settings.zone) for at in times)
    minutes = {(at.date(), at.time().replace(second=0, microsecond=0)) for at in local}
    minutes |= {(day - timedelta(days=1), at) for day, at in minutes if at.hour <= 4}

    def unlearn(change: Change, state: CareState) -> None:
        openers.settle(app, change, state, Silence.FORGOTTEN)
        store.drop_entries(app, change, erasure.line_ids)
        state.remembered = Remembered()
        state.low_at = NEVER if state.low_at in times else state.low_at
        state.hurt_at = NEVER if state.hurt_at in times else state.hurt_at
        state.samples = {
            series: dict(sample for sample in days.items() if sample not in minutes)
            for series, days in state.samples.items()
        }

    store.update(app, unlearn)
