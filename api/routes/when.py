"""Reading a time from words."""

import re
from datetime import datetime

from pydantic import field_validator

from api.console.repeats import in_english
from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.core import clock
from fatfish.core.errors import BadInput
from fatfish.language import when
from fatfish.promises import actions
from fatfish.promises.store import Promise

routes = Resource(__name__)

YEARS = range(1970, 2090)


class WhenQuery(Schema):
    text: str
    now: datetime | None = None
    """When it was said. Without an offset, in the `timezone` setting."""
    deed: str = ""
    """What the time is for, which may tell the half of the day."""
    task: str = ""
    """The id of a task, to read the text as its new time."""

    @field_validator("now", mode="before")
    @classmethod
    def _with_its_plus(cls, value: object) -> object:
        """An unescaped +08:00 reaches a query as a space."""
        return re.sub(r"(?<=:\d\d) (?=\d\d:\d\d$)", "+", value) if isinstance(value, str) else value


class WhenView(Schema):
    at: Moment
    spoken: str
    repeat: str | None
    repeat_en: str | None


@routes.get("/when")
def read_time(query: WhenQuery) -> WhenView:
    """The time named in a phrase or sentence (a repeat's first), or a 422 with a question."""
    zone, now = get_app().settings.zone, query.now or clock.now()
    if now.year not in YEARS:
        raise BadInput(f"now: the year must be from {YEARS[0]} to {YEARS[-1]}", "now")
    now = now if now.tzinfo else now.replace(tzinfo=zone)
    if query.task:
        promise = Promise.fetch(get_app().db, query.task)
        moment = actions.new_time(get_app(), promise, query.text, now)
    else:
        moment = when.parse(query.text, now, zone, query.deed)
    repeat = moment.repeat.spoken() if moment.repeat else None
    repeat_en = in_english(moment.repeat) if moment.repeat else None
    spoken = clock.spoken(moment.at, zone)
    return WhenView(at=moment.at, spoken=spoken, repeat=repeat, repeat_en=repeat_en)
