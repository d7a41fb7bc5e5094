"""Quiet mode."""

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.care import store, wishes
from fatfish.care.tools import MOST_QUIET_MINUTES, Quiet, QuietMode
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB

routes = Resource(__name__)


class QuietRequest(Schema):
    mode: QuietMode
    minutes: int = Field(60, ge=1, le=MOST_QUIET_MINUTES)


class QuietView(Schema):
    quiet: bool
    until: Moment | None


@routes.get("/quiet")
def quiet_mode() -> QuietView:
    """Whether she has been asked for quiet, and until when."""
    until = store.load(get_app()).quiet_end()
    return QuietView(quiet=until is not None, until=until)


@routes.post("/quiet")
def switch_quiet(body: QuietRequest) -> QuietView:
    """Stop her speaking first for some minutes or until 04:00, or lift both quiet and a stop."""
    app, wish = get_app(), Quiet(mode=body.mode, minutes=body.minutes).wish
    store.update(app, lambda change, _: wishes.grant(app, change, OWNER, Line.new(WEB), wish))
    return quiet_mode()
