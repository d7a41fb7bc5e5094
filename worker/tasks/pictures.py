"""Captions."""

from fatfish.conversation import pictures
from worker.jobs import job

job(pictures.CAPTION, pictures.caption)
