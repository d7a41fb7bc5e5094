"""Importing. The readers are loaded only when there is something to read."""

from datetime import datetime

from fatfish.core.app import App
from fatfish.core.jobs import Job
from worker.jobs import job


def work(app: App, owed: Job) -> datetime | None:
    from fatfish.upkeep.importing import run

    return run.work(app, owed)


def give_up(app: App, owed: Job) -> datetime | None:
    from fatfish.upkeep.importing import run

    return run.give_up(app, owed)


job("background.import", work, give_up)
