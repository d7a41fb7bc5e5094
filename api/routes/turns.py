"""Why she said something, and the turns that were set aside."""

from typing import Any

from api.context import get_app
from api.resource import Resource
from api.routes.chat import Message
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.conversation import aside, traces
from fatfish.conversation.aside import AsideTurn
from fatfish.models import prices
from fatfish.models.usage import Usage, cost_at

routes = Resource(__name__)


class TurnView(Schema):
    id: str
    chat: str
    at: Moment
    model: str
    usage: Usage
    cost: float | None
    """An estimate, if the model's price is known."""
    currency: str = prices.CURRENCY
    level: int
    """Above 0, the service rejected the full request and something was left out."""
    notes: dict[str, Any]
    steps: list[dict[str, Any]]
    prompt: list[dict[str, Any]]
    reply: str


class AsideView(Schema):
    id: str
    scope: str
    at: Moment
    cause: str
    reason: str
    reason_en: str
    messages: list[Message]


@routes.get("/turns/<id>")
def read_turn(id: str, query: Scoped) -> TurnView:
    """What a turn saw and did. `id` is a message's `turn`."""
    trace, prompt = traces.load(get_app(), query.scope, id)
    shown = {name: value for name, value in trace if name in TurnView.model_fields}
    cost = cost_at(get_app(), trace.model, trace.usage, trace.at)
    return TurnView(**shown, prompt=prompt, cost=cost)


@routes.get("/aside")
def list_aside(query: Paged) -> Page[AsideView]:
    """Messages that could not be answered, newest first."""
    items = [
        AsideView(
            id=turn.id,
            scope=turn.scope,
            at=turn.at,
            cause=turn.cause,
            reason=aside.Cause(turn.cause).zh,
            reason_en=aside.Cause(turn.cause).en,
            messages=[Message.of(item.line) for item in turn.items],
        )
        for turn in aside.newest(get_app(), query.limit, query.offset)
    ]
    return Page.of(items, query, get_app().db.zcard(aside.INDEX))


@routes.post("/aside/<id>/retry")
def retry_aside(id: str) -> Done:
    """Put the messages back in their inbox."""
    aside.retry(get_app(), AsideTurn.fetch(get_app().db, id))
    return Done()


@routes.delete("/aside/<id>")
def discard_aside(id: str) -> Done:
    """Throw the messages away."""
    with get_app().change() as change:
        aside.discard(change, AsideTurn.fetch(get_app().db, id))
    return Done()
