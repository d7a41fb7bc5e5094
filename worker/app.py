"""The Celery application. A message is only a nudge: it names a job, and Redis holds the rest."""

import logging
import pkgutil
from contextlib import suppress
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from pathlib import Path

from celery import Celery, signals, uuid
from kombu import Queue
from kombu.exceptions import OperationalError
from redis import RedisError

from beat_schedule import SCHEDULE
from fatfish.core import clock, jobs, logs, store
from fatfish.core.app import App
from fatfish.core.env import Env
from fatfish.wiring import assemble

CLOCK = "clock"
"""Beat's queue. Every worker takes from it, whatever else it serves."""


def _broker_url(url: str) -> str:
    """Celery has its own spelling for a socket."""
    if not url.startswith("unix://"):
        return url
    return url.replace("unix://", "redis+socket://", 1).replace("?db=", "?virtual_host=")


env = Env.read()
celery = Celery("fatfish")
celery.conf.update(
    broker_url=_broker_url(env.redis_url),
    include=[
        f"worker.tasks.{module.name}"
        for module in pkgutil.iter_modules([str(Path(__file__).with_name("tasks"))])
    ],
    task_queues=[Queue(name) for name in (*jobs.QUEUES, CLOCK)],
    task_routes=(lambda name, *_, **__: {"queue": store.queue_of(name)},),
    task_ignore_result=True,
    task_acks_late=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    # A lost nudge is made up for by the sweep; with emulation on, a Redis restart kills a worker.
    broker_transport_options={"ack_emulation": False, "priority_steps": [0], "socket_timeout": 10},
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_cancel_long_running_tasks_on_connection_loss=False,
    beat_schedule=SCHEDULE,
    beat_scheduler="worker.beat:SteadyScheduler",
)


FOLLOW_ON: set[str] = set()
"""The kinds of job that this worker runs straight after the job that owes them, with no message."""
in_hand: ContextVar[dict[tuple[str, str], None] | None] = ContextVar("in hand", default=None)


@cache
def get_app() -> App:
    return assemble(env, store.connect(env.redis_url), nudge)


def nudge(kind: str, key: str, delay: float) -> None:
    """Version 2 of Celery's message protocol, bare: `send_task` would cost an eighth of a turn."""
    if delay <= 0 and kind in FOLLOW_ON and (following := in_hand.get()) is not None:
        following[kind, key] = None
        return
    headers = {"lang": "py", "task": kind, "id": uuid(), "argsrepr": key}
    if delay > 0:
        headers["eta"] = (clock.now() + timedelta(seconds=delay)).isoformat()
    # A nudge that is lost is made up for by the sweep.
    with (
        suppress(OperationalError, RedisError, OSError),
        celery.producer_pool.acquire(block=True) as producer,
    ):
        producer.publish([[key], {}, {}], routing_key=store.queue_of(kind), headers=headers)


@signals.setup_logging.connect
def _start_logging(**_: object) -> None:
    logs.start(get_app())
    logging.getLogger("celery.apps.worker").setLevel(logging.ERROR)
