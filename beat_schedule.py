"""Every periodic job.

A tick only records that a job is owed, and the job asks the store what is to be done. So a tick
that is missed, late or doubled is harmless, and a changed setting needs no restart.
"""

from typing import Any

from fatfish.core import pulse
from fatfish.wiring import CHANNELS

SWEEP, LOOK_AHEAD_SECONDS = "clock.sweep", 1.1


def every(seconds: int, task: str, *args: str) -> dict[str, Any]:
    # An old tick says nothing that the next will not. The slack is for hosts whose clocks differ.
    return {"task": task, "args": args, "schedule": seconds, "options": {"expires": seconds + 30}}


def owed(seconds: int, kind: str) -> dict[str, Any]:
    return every(seconds, "clock.owe", kind)


SCHEDULE = {
    "sweep, and in any second that has work": every(pulse.EVERY_SECONDS, SWEEP),
    "heartbeat": owed(60, "chat.heartbeat"),
    "seal the diary (00:10)": owed(60, "background.seal-all"),
    "nightly round": owed(600, "background.nightly"),
    "her day": owed(60, "background.doings"),
    "backup and retention": owed(600, "background.housekeeping"),
    **{kind: owed(seconds, kind) for one in CHANNELS for kind, seconds in one.ticks.items()},
}
