"""Alerts and housekeeping."""

from fatfish.upkeep import alerts
from worker.jobs import job

job("delivery.alert", alerts.tell)
