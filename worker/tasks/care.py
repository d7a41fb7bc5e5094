"""Her heartbeat, and the background pass over what was said."""

from fatfish.care import heartbeat, openers, reading
from worker.jobs import job

job(openers.HEARTBEAT, heartbeat.beat)
job(reading.READ, reading.read)
job(reading.READ_AGAIN, reading.read_again)
job("background.reaction", lambda app, job: None)  # a store of format 1 may still owe one
