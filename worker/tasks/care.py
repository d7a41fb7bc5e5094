"""Her heartbeat, and the background pass over what was said."""

from fatfish.care import capability, heartbeat, reading
from worker.jobs import job

job(heartbeat.HEARTBEAT, capability.beat)
job(reading.READ, reading.read)
job(reading.READ_AGAIN, reading.read_again)
job("background.reaction", lambda app, job: None)  # a store of format 1 may still owe one
