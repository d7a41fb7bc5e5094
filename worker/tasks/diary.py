"""Digests, sealing, a day's notes, and retention."""

from fatfish.diary import digesting, reflection, sealing, shelf, upkeep
from worker.jobs import job

job(shelf.DIGEST, digesting.work)
job("background.seal-all", sealing.seal_all)
job(shelf.SEAL, sealing.seal)
job(shelf.REFLECT, reflection.work)
job(shelf.UPKEEP, upkeep.work)
