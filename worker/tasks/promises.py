"""Reminders and follow-ups."""

from fatfish.promises import firing, store, wording, zones
from worker.jobs import job

job(store.FIRE, firing.attend)
job(store.WORD, wording.prepare)
job(store.REZONE, zones.follow)
