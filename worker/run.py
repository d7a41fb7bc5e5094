"""Running a worker, beat or Flower in this process."""

import gc
import os
import socket
import warnings
from collections.abc import Sequence
from importlib import import_module

from celery import signals
from celery.beat import EmbeddedService
from celery.exceptions import CPendingDeprecationWarning, SecurityWarning

from fatfish.core import logs
from fatfish.core.store import queue_of
from fatfish.outbox import rows
from worker.app import CLOCK, FOLLOW_ON, celery, get_app
from worker.beat import SteadyScheduler
from worker.jobs import SLOTS


def load() -> None:
    """Import every task, so that a launcher can share them with the processes it forks."""
    for module in ("apps.worker", "concurrency.thread", "worker.consumer"):
        import_module(f"celery.{module}")
    import_module("kombu.transport.redis")
    celery.loader.import_default_modules()


def worker(queues: Sequence[str], threads: int | None = None, *, with_beat: bool = False) -> None:
    if queue_of(rows.SEND) in queues:  # a message between a turn and its send costs a sixth of both
        FOLLOW_ON.add(rows.SEND)
    gc.set_threshold(20_000)  # a turn makes many objects and almost no cycles
    if with_beat:
        clock = EmbeddedService(celery, thread=True, scheduler_cls=SteadyScheduler)
        signals.worker_ready.connect(lambda **_: clock.start(), weak=False)
        signals.worker_shutting_down.connect(lambda **_: clock.service.stop(), weak=False)
    # Small servers often have only root. Celery's worry is pickle, which is never accepted here.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    instance = celery.Worker(
        hostname=f"{'+'.join(queues)}-{os.getpid()}@{socket.gethostname()}",
        queues=[*queues, CLOCK],
        pool="threads",
        concurrency=threads or sum(SLOTS[queue] for queue in queues) + 2,
        without_gossip=True,
        without_mingle=True,
        quiet=True,
        redirect_stdouts=False,
    )
    # Making the worker has turned these on, and each lost connection would print one.
    warnings.filterwarnings("ignore", category=CPendingDeprecationWarning)
    instance.start()


def beat() -> None:
    logs.start(get_app())
    celery.Beat(quiet=True, redirect_stdouts=False).run()


def flower(port: int) -> None:
    env = get_app().env
    # Not an argument: anyone on the machine can read those.
    os.environ["FLOWER_BASIC_AUTH"] = f"admin:{env.admin_token}"
    from celery.bin.celery import celery as command

    command(["--quiet", "--app=worker.app", "flower", f"--address={env.host}", f"--port={port}"])
