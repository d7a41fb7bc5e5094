"""Her heartbeat, her mood, and the closer reading of a reaction."""

from fatfish.care import capability, deep_read, heartbeat
from fatfish.mood import judging
from worker.jobs import job

job(heartbeat.HEARTBEAT, capability.beat)
job(judging.JUDGE, judging.judge)
job(deep_read.DEEP_READ, deep_read.read)
