"""Turns."""

from fatfish.conversation import inbox, turn
from worker.jobs import job

job(inbox.TURN, turn.take, turn.give_up)
