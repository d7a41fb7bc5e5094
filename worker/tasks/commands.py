"""Chat commands."""

from fatfish.conversation import commands
from worker.jobs import job

job(commands.RUN, commands.run, commands.give_up)
