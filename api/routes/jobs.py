"""Running periodic work now, the jobs that kept crashing, and the work that is parked."""

from more_itertools import map_reduce

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.core import jobs, parking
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


class ParkedWork(Schema):
    kind: str
    cause: str
    count: int
    since: Moment
    again: Moment | None
    """The next try that comes by itself."""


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


@routes.get("/jobs/parked")
def list_parked(query: Paged) -> Page[ParkedWork]:
    """Background work that the model service would not do, by kind and cause."""
    alike = map_reduce(parking.every(get_app()), lambda one: (one.kind, one.cause))
    items = [
        ParkedWork(
            kind=kind,
            cause=cause,
            count=len(some),
            since=min(one.since for one in some),
            again=min((one.again for one in some if one.again), default=None),
        )
        for (kind, cause), some in sorted(alike.items())
    ]
    return Page.cut(items, query)


@routes.post("/jobs/parked/<kind>/retry")
def redo_parked(kind: str) -> Done:
    """Try now all the parked work of one kind."""
    parking.redo(get_app(), [kind])
    return Done()


@routes.delete("/jobs/parked/<kind>")
def give_up_parked(kind: str) -> Done:
    """Leave the parked work of one kind undone."""
    parking.give_up(get_app(), [kind])
    return Done()
