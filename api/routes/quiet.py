"""Quiet mode."""

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.care import quiet, store

routes = Resource(__name__)


class QuietRequest(Schema):
    mode: quiet.Mode
    minutes: int = Field(60, ge=1, le=quiet.MOST_MINUTES)


class QuietView(Schema):
    quiet: bool
    until: Moment | None


@routes.get("/quiet")
def quiet_mode() -> QuietView:
    """Whether she has been asked for quiet, and until when."""
    until = quiet.until(store.load(get_app()))
    return QuietView(quiet=until is not None, until=until)


@routes.post("/quiet")
def switch_quiet(body: QuietRequest) -> QuietView:
    """Stop her speaking first for some minutes or until 04:00, or let her again."""
    until = store.update(
        get_app(), lambda change, _: quiet.switch(get_app(), change, body.mode, body.minutes)
    )
    return QuietView(quiet=until is not None, until=until)
