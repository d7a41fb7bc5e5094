"""Alerts, backups and housekeeping."""

from fatfish.core import parking
from fatfish.models import budget
from fatfish.upkeep import alerts, housekeeping
from fatfish.upkeep.backup import stale, stored
from fatfish.upkeep.doctor import parts
from worker.jobs import job

job("delivery.alert", alerts.tell)
job(budget.NOTICE, alerts.tell_of_budget)
job(parking.REDO, lambda app, job: parking.redo(app))
job(housekeeping.HOUSEKEEPING, housekeeping.work)
job(stored.MAKE, stored.work)
job(stale.SETTLE, stale.work)
for kind in parts.PROBES:
    job(kind, lambda app, job: None)
