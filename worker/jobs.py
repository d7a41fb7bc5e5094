"""Making a Celery task of a job, and keeping one queue from taking all of a worker's threads."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from celery import Task
from redis import RedisError

from fatfish.core import inbox, jobs
from fatfish.core.errors import TryAgain
from fatfish.core.store import queue_of
from worker.app import celery, get_app, in_hand
from worker.crowd import Crowd

log = logging.getLogger(__name__)

SLOTS = {"chat": 256, "delivery": 48, "background": 4}
"""How many jobs of each queue one worker runs at once."""

WORK: dict[str, tuple[jobs.Work, jobs.Work | None]] = {}


class _Lane:
    def __init__(self, queue: str) -> None:
        self._queue = queue
        self._slots = threading.Semaphore(SLOTS[queue])
        self._turned_away = False

    def run(self, work: Callable[[], None]) -> None:
        """A job that finds no slot stays owed, and is nudged when a slot comes free."""
        if not self._slots.acquire(blocking=False):
            self._turned_away = True
            return
        try:
            with _crowd.joined():
                work()
        finally:
            self._slots.release()
            if self._turned_away:
                self._turned_away = jobs.sweep(get_app(), self._queue, WORK, most=2)


# A local embedder works outside Python, and can use every core.
_crowd = Crowd(lambda: get_app().settings.embeddings.provider != "local")
_lanes = {queue: _Lane(queue) for queue in jobs.QUEUES}


def _run(kind: str, key: str, is_retry: bool = False) -> None:
    _lanes[queue_of(kind)].run(
        lambda: jobs.run(get_app(), kind, key, *WORK[kind], is_retry=is_retry)
    )


@contextmanager
def _following_on() -> Iterator[None]:
    """What is left undone here is still owed, so the sweep finds it within a second."""
    following: dict[tuple[str, str], None] = {}
    before = in_hand.set(following)
    try:
        yield
    finally:
        in_hand.reset(before)
    for kind, key in following:
        _run(kind, key)


def job(kind: str, work: jobs.Work, give_up: jobs.Work | None = None) -> None:
    """Register the task that runs jobs of this kind. Only the job's key travels."""
    WORK[kind] = work, give_up

    @celery.task(
        name=kind,
        bind=True,
        autoretry_for=(TryAgain,),
        throws=(TryAgain, jobs.StillFailing),
        retry_backoff=True,
        retry_jitter=False,
        max_retries=jobs.QUICK_RETRIES,
        shared=False,
    )
    def run(task: Task, key: str) -> None:
        is_retry = bool(task.request.retries)
        try:
            with _following_on() if kind == inbox.TURN else nullcontext():
                _run(kind, key, is_retry)
        except (TryAgain, jobs.StillFailing) as fault:
            raise fault from None
        except RedisError as error:  # a retry would need Redis too; the sweep brings the job back
            log.warning("Redis failed %s: %s", kind, type(error).__name__)
        except Exception as error:
            raise jobs.Crash.of(error) from None
