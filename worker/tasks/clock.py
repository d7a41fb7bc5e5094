"""What beat's ticks do."""

from celery import signals
from redis import RedisError

from fatfish.core import jobs, pulse
from worker.app import celery, get_app
from worker.jobs import WORK

# In one sweep. Many reminders share a round hour; background work can trickle.
MOST_NUDGES = {"chat": 256, "delivery": 512, "background": 16}


@celery.task(name="clock.sweep", throws=(RedisError,))
def sweep() -> None:
    for queue, most in MOST_NUDGES.items():
        jobs.sweep(get_app(), queue, WORK, most, ahead_seconds=1.1)
    pulse.beat(get_app())


@celery.task(name="clock.owe", throws=(RedisError,))
def owe(kind: str) -> None:
    with get_app().change() as change:
        change.owe(kind, "tick")


@signals.worker_ready.connect
def _pick_up_at_once(**_: object) -> None:
    sweep.delay()
