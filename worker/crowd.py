"""Keeping a crowd of threads on one core.

Only one thread runs Python at a time, and each hands over at every call to Redis. Across cores
that costs about as much as the turns themselves. A few threads are left to the system's scheduler.
"""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

CROWDED_FROM = 6
CALM_AFTER_SECONDS = 10


class Crowd:
    def __init__(self, may_gather: Callable[[], bool]) -> None:
        self._may_gather = may_gather
        self._lock = threading.Lock()
        self._size, self._crowded_at = 0, 0.0
        self._cores_before: set[int] = set()

    @contextmanager
    def joined(self) -> Iterator[None]:
        with self._lock:
            self._size += 1
            self._gather_or_spread()
        try:
            yield
        finally:
            with self._lock:
                self._size -= 1

    def _gather_or_spread(self) -> None:
        if sys.platform != "linux":
            return
        if self._size >= CROWDED_FROM:
            self._crowded_at = time.monotonic()
            if self._cores_before or not self._may_gather():
                return
            self._cores_before = os.sched_getaffinity(0)
            # The scheduler chose this core, so two busy workers seldom take the same one.
            cores = {ctypes.CDLL(None).sched_getcpu()}
        elif self._cores_before and time.monotonic() > self._crowded_at + CALM_AFTER_SECONDS:
            cores, self._cores_before = self._cores_before, set()
        else:
            return
        # A thread that starts later takes the cores of the one that starts it.
        for thread in Path("/proc/self/task").glob("*"):
            with suppress(OSError):  # it has ended, or the system forbids this
                os.sched_setaffinity(int(thread.name), cores)
