"""What QQ needs besides turns and sends."""

from celery import signals

from fatfish.intake import qq_typing, qq_unfold, qq_watch
from worker.app import fish
from worker.jobs import job

job(qq_watch.WATCH, qq_watch.watch)
job(qq_unfold.UNFOLD, qq_unfold.unfold, qq_unfold.give_up)
job(qq_typing.BEFORE_REPLY, qq_typing.before_reply)
job(qq_typing.BETWEEN_BUBBLES, qq_typing.between_bubbles)


@signals.worker_ready.connect
def _catch_up(**_: object) -> None:
    with fish().change() as change:
        change.owe(qq_watch.WATCH, qq_watch.AFTER_GAP)
