"""The state of the QQ connection."""

from api.context import fish
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.channels.channel import Refused, Unknown, Unreachable
from fatfish.channels.qq import bridge
from fatfish.intake import qq

routes = Resource(__name__)


class Status(Schema):
    enabled: bool
    connected: bool
    problem: str
    last_event: Moment | None


@routes.get("/qq/status")
def read_status() -> Status:
    """Whether the bridge answers, and when it last sent an event."""
    try:
        bridge.call(fish(), "get_status", seconds=3)
        problem = ""
    except (Unreachable, Refused, Unknown) as error:
        problem = str(error)
    return Status(
        enabled=fish().settings.qq.enabled,
        connected=not problem,
        problem=problem,
        last_event=fish().db.hget(qq.STATUS, "last_event"),
    )
