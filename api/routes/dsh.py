"""The state of the DSH plugin, and what was said on the owner's behalf."""

from flask import request

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.channels.dsh import outbound, presence, token

routes = Resource(__name__)


class Session(Schema):
    id: str
    last_spoke: Moment


class Status(Schema):
    present: bool
    last_contact: Moment | None
    url: str
    install_command: str = "fatfish dsh install"
    sessions: list[Session]


class Token(Schema):
    token: str


class Said(Schema):
    id: str
    at: Moment
    channel: str
    tool: str
    sentence: str
    target: str
    text: str
    failed: bool
    session: str


@routes.get("/dsh/status")
def read_status() -> Status:
    """Whether the plugin is calling in, and the sessions in which you spoke last."""
    return Status(
        present=presence.is_present(get_app()),
        last_contact=presence.last_contact(get_app()),
        url=request.url_root.rstrip("/"),
        sessions=[
            Session(id=one, last_spoke=at) for one, at in presence.sessions(get_app()).items()
        ],
    )


@routes.post("/dsh/token")
def read_token() -> Token:
    """The plugin's token, for installing it on another machine."""
    return Token(token=token.for_plugin(get_app().env))


@routes.get("/outbound")
def list_said(query: Paged) -> Page[Said]:
    """What DSH's tools sent outward, newest first."""
    found = outbound.newest(get_app(), query.limit, query.offset)
    return Page.of(
        [Said.model_validate(one) for one in found], query, get_app().db.zcard(outbound.KEY)
    )


@routes.delete("/outbound")
def clear_said() -> Done:
    """Empty that log."""
    get_app().db.delete(outbound.KEY)
    return Done()
