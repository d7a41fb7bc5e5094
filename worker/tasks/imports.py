"""Importing. The readers are loaded only when there is something to read."""

from datetime import datetime

from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from worker.jobs import job


def work(fish: Fish, owed: Job) -> datetime | None:
    from fatfish.upkeep.importing import run

    return run.work(fish, owed)


def give_up(fish: Fish, owed: Job) -> datetime | None:
    from fatfish.upkeep.importing import run

    return run.give_up(fish, owed)


job("background.import", work, give_up)
