"""Beat's scheduler. Celery's own goes by the wall clock, and stands still if that steps back."""

import time
from contextlib import suppress
from typing import Any

from celery.beat import Scheduler
from redis import RedisError

from beat_schedule import LOOK_AHEAD_SECONDS, SWEEP
from fatfish.core import jobs, pulse
from worker.app import get_app


class SteadyScheduler(Scheduler):
    """Ticks once a second. Each message is a write to disk, so an idle second sends none."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._seconds = 0
        self._next_at = time.monotonic()

    def tick(self, *_: Any, **__: Any) -> float:
        self._seconds += 1
        for entry in self.schedule.values():
            is_time = self._seconds % entry.schedule.seconds == 0
            if is_time or (entry.task == SWEEP and _has_work()):
                self.apply_entry(entry, producer=self.producer)
        self._next_at = max(self._next_at + 1, time.monotonic())
        return max(self._next_at - time.monotonic(), 0.01)


def _has_work() -> bool:
    with suppress(RedisError):
        app = get_app()
        return (
            jobs.any_due(app, LOOK_AHEAD_SECONDS)
            or not pulse.is_alive(app)
            or bool(pulse.stepped_back(app))
        )
    return False
