"""What beat's ticks do."""

from celery import signals
from redis import RedisError

from beat_schedule import LOOK_AHEAD_SECONDS, SWEEP
from fatfish.core import jobs, pulse
from worker.app import celery, get_app
from worker.jobs import WORK

# In one sweep. Many reminders share a round hour; background work can trickle.
MOST_NUDGES = {"chat": 256, "delivery": 512, "background": 16}


@celery.task(name=SWEEP, throws=(RedisError,))
def sweep() -> None:
    if seconds := pulse.stepped_back(get_app()):
        jobs.bring_forward(get_app(), seconds)
    for queue, most in MOST_NUDGES.items():
        jobs.sweep(get_app(), queue, WORK, most, LOOK_AHEAD_SECONDS)
    pulse.beat(get_app())


@celery.task(name="clock.owe", throws=(RedisError,))
def owe(kind: str) -> None:
    with get_app().change() as change:
        change.owe(kind, "tick")


@signals.worker_ready.connect
def _pick_up_at_once(**_: object) -> None:
    sweep.delay()
