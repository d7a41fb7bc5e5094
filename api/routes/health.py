"""Is she alive, is she ready, and what is wrong."""

from importlib.metadata import version

from werkzeug.exceptions import ServiceUnavailable

from api.access import open_to_all
from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.conversation import aside
from fatfish.core import clock, inbox, jobs, logs, parking, pulse
from fatfish.core.scope import OWNER
from fatfish.outbox import rows
from fatfish.upkeep import alerts

VERSION = version("fatfish")
routes = Resource(__name__)


class Trouble(Schema):
    service: str
    cause: str
    message: str
    message_en: str
    since: Moment | None


class Overview(Schema):
    version: str
    now: Moment
    enabled: bool
    name: str
    ready: bool
    troubles: list[Trouble]
    waiting: int
    """The owner's messages that are not answered yet."""
    queues: dict[str, int]
    unsent: int
    """Rows that failed or may not have arrived."""
    set_aside: int


class LogLine(Schema):
    at: Moment
    level: str
    message: str


@routes.get("/ping")
@open_to_all
def ping() -> Done:
    """The web process is alive."""
    return Done()


@routes.get("/ready")
@open_to_all
def ready() -> Done:
    """Redis answers, and a worker has finished one of beat's ticks in the last 10 s."""
    if not pulse.is_alive(get_app()):
        raise ServiceUnavailable("no worker has finished a tick lately; are worker and beat up?")
    return Done()


@routes.get("/state")
def state() -> Overview:
    """How she is doing."""
    app = get_app()
    return Overview(
        version=VERSION,
        now=clock.now(),
        enabled=app.settings.enabled,
        name=app.settings.self_name,
        ready=pulse.is_alive(app),
        troubles=[Trouble.model_validate(one) for one in alerts.troubles(app)],
        waiting=app.db.hlen(inbox.key(OWNER)),
        queues=jobs.backlog(app),
        unsent=app.db.zcard(rows.TROUBLE),
        set_aside=app.db.zcard(aside.INDEX) + app.db.hlen(jobs.ASIDE) + app.db.hlen(parking.KEY),
    )


@routes.get("/logs")
def list_logs(query: Paged) -> Page[LogLine]:
    """The last 300 log lines of every process, newest first."""
    return Page.cut([LogLine(**line) for line in logs.recent(get_app())], query)
