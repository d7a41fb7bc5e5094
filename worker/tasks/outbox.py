"""Sends."""

from fatfish.outbox import delivery, rows
from worker.jobs import job

job(rows.SEND, delivery.deliver, delivery.give_up)
