"""Chat commands."""

from fatfish.intake import commands
from worker.jobs import job

job(commands.RUN, commands.run, commands.give_up)
