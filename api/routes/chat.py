"""The owner's conversation."""

import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Self

from flask import Response, stream_with_context
from pydantic import Field
from redis import RedisError
from werkzeug.exceptions import TooManyRequests

from api import access
from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Page, Paged, Schema, Scoped
from fatfish.channels.console import history, receiving
from fatfish.conversation import aside
from fatfish.core import events, inbox, journal
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.language import markdown

MOST_STREAMS = 16
_streams = threading.BoundedSemaphore(MOST_STREAMS)  # each holds a thread that ingress may need
routes = Resource(__name__)


class ExtraView(Schema):
    kind: str
    text: str
    media: str
    audio: str


class Message(Schema):
    id: str
    at: Moment
    role: str
    kind: str
    chat: str
    name: str
    text: str
    extras: list[ExtraView]
    turn: str
    waiting: bool = False
    aside: str = ""
    """If she could not answer it, its id in `/aside`."""
    marked: list[str] = []
    """The pieces of her text that are code or bold. Other stars and backticks are her own."""

    @classmethod
    def of(cls, line: Line, *, waiting: bool = False, aside: str = "") -> Self:
        marked = markdown.marked(line.text) if line.role == "assistant" else []
        more = {"waiting": waiting, "aside": aside, "marked": marked}
        return cls.model_validate(line).model_copy(update=more)


class NewMessage(Schema):
    text: str = ""
    images: list[str] = Field([], max_length=16, description="Ids from `POST /media`")
    key: str = Field("", max_length=200, description="Sending again with one key adds nothing")


class ChatQuery(Scoped, Paged):
    pass


@routes.post("/chat")
def send_message(body: NewMessage) -> Message:
    """Say something. Her reply arrives in `/chat/events`, with this message's id as its `turn`."""
    line = receiving.take(get_app(), body.text, body.images, body.key)
    return Message.of(line, waiting=True)


@routes.get("/chat")
def list_messages(query: ChatQuery) -> Page[Message]:
    """The latest messages, oldest first. `offset` counts back from the newest."""
    app, scope = get_app(), query.scope
    waiting = [] if query.offset else inbox.waiting(app, scope)
    turns = [] if query.offset else aside.of(app, scope)
    unanswered = [one.line for turn in turns for one in turn.items]
    turn_of = {one.line.id: turn.id for turn in turns for one in turn.items}
    lines = history.page(app, scope, query.limit, query.offset, unanswered)
    items = {line.id: Message.of(line, aside=turn_of.get(line.id, "")) for line in lines}
    for one in waiting:
        if not one.is_thought:
            items.setdefault(one.line.id, Message.of(one.line, waiting=True))
    return Page.of(list(items.values()), query, journal.count(app, scope))


@routes.get("/chat/events")
def follow() -> Response:
    """Server-sent events: `message`, `draft` (a reply so far), `revised` and `state`."""
    position = events.latest(get_app())
    if not _streams.acquire(blocking=False):
        raise TooManyRequests(f"{MOST_STREAMS} streams are open already", retry_after=5)
    response = Response(stream_with_context(_stream(position)), mimetype="text/event-stream")
    response.headers["X-Accel-Buffering"] = "no"
    response.call_on_close(_streams.release)
    return response


def _stream(position: str) -> Iterator[str]:
    yield "retry: 1000\n\n"
    with suppress(RedisError):
        while True:
            news = events.after(get_app(), position, wait_ms=2000)
            if not access.is_still_let_in():
                yield "event: state\ndata: {}\n\n"  # the page asks, is refused, and shows the login
                return
            position = news[-1][0] if news else position
            # Only a write finds out that the reader has gone.
            yield "".join(_frame(event) for _, event in news) or ":\n\n"


def _frame(event: dict[str, str]) -> str:
    if (kind := event.pop("kind")) != "line":
        return f"event: {kind}\ndata: {json.dumps(event, ensure_ascii=False)}\n\n"
    if item := inbox.get(get_app(), OWNER, event["id"]):
        messages = [Message.of(item.line, waiting=True)]
    else:
        messages = [Message.of(line) for line in journal.get(get_app(), OWNER, [event["id"]])]
    return "".join(f"event: message\ndata: {one.model_dump_json()}\n\n" for one in messages)
