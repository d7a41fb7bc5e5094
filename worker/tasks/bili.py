"""Bilibili."""

from fatfish.channels.bili import stop
from fatfish.intake import bili
from worker.jobs import job

job(bili.POLL, bili.poll)
job(stop.TELL, bili.tell_of_stop)
