"""Loading the owner's indexes at a start, if they are large, so that no turn has to wait for it."""

from fatfish.core.app import App
from fatfish.core.jobs import Job
from fatfish.core.scope import OWNER
from fatfish.diary import keys
from fatfish.memory import store
from fatfish.search import mirror

WARM = "chat.warm-up"
"""In the queue of turns, since it is their process that needs the indexes."""
MANY_MEMORIES = 2000


def request(app: App) -> None:
    if store.counts(app, OWNER).active > MANY_MEMORIES:
        with app.change() as change:
            change.owe(WARM, OWNER)


def work(app: App, job: Job) -> None:
    for corpus in (store.corpus(OWNER), keys.corpus(OWNER)):
        mirror.of(app, corpus)
