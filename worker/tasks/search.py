"""Embedding what is new, changed or from another model."""

from fatfish.search import sync
from fatfish.search.corpus import EMBED
from worker.jobs import job

job(EMBED, sync.work)
job("background.embed-all", lambda app, _: sync.request(app))
