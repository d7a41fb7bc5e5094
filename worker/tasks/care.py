"""Her heartbeat, her mood, and the closer reading of a reaction."""

from fatfish.care import deep_read, heartbeat
from fatfish.conversation.faculties import care
from fatfish.mood import judging
from worker.jobs import job

job(heartbeat.HEARTBEAT, care.beat)
job(judging.JUDGE, judging.judge)
job(deep_read.DEEP_READ, deep_read.read)
