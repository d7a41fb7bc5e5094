"""Making up her day."""

from fatfish.doings import planning
from worker.jobs import job

job(planning.PLAN, planning.plan)
