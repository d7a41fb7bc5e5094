"""Reminders and follow-ups."""

from fatfish.promises import firing, store
from worker.jobs import job

job(store.FIRE, firing.attend)
