"""Running periodic work now, and the jobs that kept crashing."""

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.core import jobs
from fatfish.core.errors import NotFound

KINDS = {
    "heartbeat": "chat.heartbeat",
    "extract": "background.extract-all",
    "embed": "background.embed-all",
    "consolidate": "background.consolidate-all",
    "nightly": "background.nightly",
    "seal": "background.seal-all",
    "bili-poll": "background.bili-poll",
    "housekeeping": "background.housekeeping",
}
routes = Resource(__name__)


class AsideJob(Schema):
    name: str
    at: Moment


class JobName(Schema):
    name: str


@routes.post("/jobs/<name>")
def run_job(name: str) -> Done:
    """Run heartbeat, extract, embed, consolidate, nightly, seal, bili-poll or housekeeping now."""
    if name not in KINDS:
        raise NotFound(f"name: expected one of {', '.join(KINDS)}", "name")
    with get_app().change() as change:
        change.owe(KINDS[name], "now")
    return Done()


@routes.get("/jobs/aside")
def list_aside_jobs(query: Paged) -> Page[AsideJob]:
    """Jobs that crashed five times in a row."""
    return Page.cut(
        [AsideJob(name=name, at=at) for name, at in jobs.aside(get_app()).items()], query
    )


@routes.post("/jobs/aside/retry")
def retry_job(body: JobName) -> Done:
    """Give a job that was set aside five more tries."""
    jobs.retry(get_app(), body.name)
    return Done()
