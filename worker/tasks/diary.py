"""Digests, sealing, a day's notes, and retention."""

from fatfish.diary import digesting, keys, reflection, sealing, upkeep
from fatfish.search.corpus import PACK
from fatfish.upkeep import packing
from worker.jobs import job

job(keys.DIGEST, digesting.work)
job(digesting.AGAIN, digesting.redo)
job("background.seal-all", sealing.seal_all)
job(keys.SEAL, sealing.seal)
job(keys.REFLECT, reflection.work)
job(reflection.AGAIN, reflection.redo)
job(keys.UPKEEP, upkeep.work)
job(PACK, packing.work)
