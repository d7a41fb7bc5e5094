"""What each channel needs besides turns and sends."""

from celery import signals

from fatfish.channels import listening
from fatfish.core.settings.link import LISTEN
from fatfish.wiring import CHANNELS
from worker.app import get_app
from worker.jobs import job

job(LISTEN, listening.listen, listening.start_over)
for channel in CHANNELS:
    for kind, work in channel.jobs.items():
        job(kind, *work)


@signals.worker_ready.connect
def _catch_up(**_: object) -> None:
    with get_app().change() as change:
        for channel in CHANNELS:
            channel.started(change)


@signals.worker_shutting_down.connect
def _hang_up(**_: object) -> None:
    listening.stopping.set()
