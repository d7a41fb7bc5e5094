"""Captions."""

from fatfish.pictures import captions
from worker.jobs import job

job(captions.CAPTION, captions.caption)
