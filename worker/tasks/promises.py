"""Reminders and follow-ups."""

from fatfish.promises import firing, tasks
from worker.jobs import job

job(tasks.FIRE, firing.attend)
