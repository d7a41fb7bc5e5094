"""A real worker with one more kind of job, which always fails and counts its runs."""

from fatfish.core.errors import TryAgain
from worker import run
from worker.app import celery
from worker.jobs import job

FAILING = "background.failing"


def fail(app, job):
    app.db.rpush("runs", job.tries)
    raise TryAgain("it always fails")


if __name__ == "__main__":
    job(FAILING, fail)
    celery.conf.worker_send_task_events = True
    run.worker(["background"], with_beat=True)
