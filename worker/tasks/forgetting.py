"""Deleting."""

from fatfish.diary import forgetting as diary
from fatfish.forgetting import applying, disk, orders
from worker.jobs import job

job(orders.ERASE, applying.carry_out)
job(disk.REWRITE, disk.rewrite)
job(diary.REDO, diary.redo)
