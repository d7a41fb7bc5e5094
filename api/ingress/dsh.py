"""What our plugin in DeepSeek Harness calls. Each needs the plugin's token, or the admin token."""

from flask import request
from werkzeug.exceptions import Unauthorized

from api.access import bearer, matches, open_to_all
from api.context import get_app
from api.resource import Resource
from api.schema import Done, Schema
from fatfish.channels.dsh import briefing, presence, receiving, reports, sending, token
from fatfish.channels.dsh.briefing import Brief
from fatfish.channels.dsh.turns import DshTurn, Name, Report, ToolCall

LARGEST_BODY = 32 << 20
routes = Resource(__name__)


class ToolAnswer(Schema):
    text: str


class Poll(Schema):
    sessions: list[str] = []
    can_reopen: bool = False


class Speech(Schema):
    id: str
    session: str
    text: str


class News(Schema):
    speech: Speech | None = None


class Outcome(Schema):
    id: Name
    shown: bool


@routes.before_request
def _check_plugin() -> None:
    env = get_app().env
    if not any(matches(bearer(), secret) for secret in (token.for_plugin(env), env.admin_token)):
        raise Unauthorized("the token is not this instance's: run `fatfish dsh install` again")
    request.max_content_length = LARGEST_BODY
    get_app().refresh()


@routes.post("/dsh/context")
@open_to_all
def brief_turn(body: DshTurn) -> Brief:
    """The persona, context and tools for a turn that is about to run. Changes nothing."""
    return briefing.for_turn(get_app(), body)


@routes.post("/dsh/tool")
@open_to_all
def use_tool(body: ToolCall) -> ToolAnswer:
    """Call one of her tools, in a turn that is the owner's."""
    return ToolAnswer(text=receiving.use_tool(get_app(), body))


@routes.post("/dsh/turn")
@open_to_all
def take_report(body: Report) -> Done:
    """Report a finished turn. A repeat adds nothing."""
    reports.take(get_app(), body)
    return Done()


@routes.post("/dsh/poll")
@open_to_all
def poll(body: Poll) -> News:
    """Say that DSH is running, and take what she has to say first."""
    session = presence.check_in(get_app(), body.sessions, body.can_reopen)
    if session and (offer := sending.take(get_app(), session)):
        return News(speech=Speech(id=offer.id, session=session, text=offer.text))
    return News()


@routes.post("/dsh/shown")
@open_to_all
def take_outcome(body: Outcome) -> Done:
    """Say whether her words reached their session."""
    sending.answer(get_app(), body.id, body.shown)
    return Done()
