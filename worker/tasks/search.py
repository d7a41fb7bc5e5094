"""Embedding what is new, changed or from another model; and loading large indexes early."""

from celery import signals

from fatfish.search import sync
from fatfish.search.corpus import EMBED
from fatfish.upkeep import warming
from worker.app import get_app
from worker.jobs import job

job(EMBED, sync.work)
job("background.embed-all", lambda app, _: sync.request(app))
job(warming.WARM, warming.work)


@signals.worker_ready.connect
def _warm_up(**_: object) -> None:
    warming.request(get_app())
