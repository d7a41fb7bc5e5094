"""Turns."""

from fatfish.conversation import answering
from fatfish.core import inbox
from worker.jobs import job

job(inbox.TURN, answering.take, answering.give_up)
