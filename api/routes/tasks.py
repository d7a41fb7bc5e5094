"""Reminders and follow-ups."""

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Concatenate, Self

from pydantic import Field, StringConstraints

from api.console.repeats import in_english
from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import words_of
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.promises import actions, plain_requests, sentences, store
from fatfish.promises.store import Promise

routes = Resource(__name__)

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=store.LONGEST_TEXT)
]


class PromiseView(Schema):
    id: str
    scope: str
    kind: store.PromiseKind
    text: str
    state: store.PromiseState
    due_at: Moment | None
    repeat: str | None
    """How it repeats, in Chinese."""
    repeat_en: str | None
    year_without_calendar: int | None
    """Set if it goes by work days, and that year's make-up days are not known."""
    chat: str
    asker_name: str
    target_name: str
    """Whom it calls, if not the asker."""
    error: str
    """Why its last firing did not leave."""
    error_zh: str
    created_at: Moment
    fired_at: Moment | None

    @classmethod
    def of(cls, promise: Promise) -> Self:
        plain = {name: getattr(promise, name, None) for name in cls.model_fields}
        zh, en = words_of(promise.error)
        shown = {
            "error": en,
            "error_zh": zh,
            "due_at": promise.due_at or None,
            "fired_at": promise.fired_at or None,
            "repeat": promise.repeat and promise.repeat.spoken(),
            "repeat_en": promise.repeat and in_english(promise.repeat),
            "year_without_calendar": sentences.year_without_calendar(
                promise, get_app().settings.zone
            ),
        }
        return cls.model_validate(plain | shown)


class TasksQuery(Scoped, Paged):
    show: store.Shelf = "all"


class NewTask(Scoped):
    text: Text
    when: str | None = None
    """A phrase or an ISO time. Left out, a reminder's is taken out of `text`."""
    kind: store.PromiseKind = "reminder"


class Edit(Schema):
    text: Text | None = None
    when: str | None = None


class Snooze(Schema):
    minutes: int = Field(10, ge=1, le=actions.LONGEST_SNOOZE_MINUTES)


@routes.get("/tasks")
def list_tasks(query: TasksQuery) -> Page[PromiseView]:
    """Open tasks, soonest first, and then those closed in the last 30 days."""
    found = store.listed(get_app(), query.scope, query.show, query.limit, query.offset)
    total = store.count(get_app(), query.scope, query.show)
    return Page.of([PromiseView.of(promise) for promise in found], query, total)


@routes.post("/tasks")
def create_task(body: NewTask) -> PromiseView:
    """Make a reminder or a follow-up. An unclear or past time is a 422 with a question."""
    app, text, moment = get_app(), body.text, None
    line = actions.on_behalf_of(app, body.scope)
    if body.when:
        moment = when.parse(body.when, line.at, app.settings.zone, text)
    elif body.kind == "reminder":
        text, moment = plain_requests.from_sentence(app, text)
    with app.change() as change:
        promise = actions.create(app, change, body.scope, line, text, moment, kind=body.kind)
    return PromiseView.of(promise)


@routes.get("/tasks/<id>")
def get_task(id: str) -> PromiseView:
    """One task."""
    return PromiseView.of(Promise.fetch(get_app().db, id))


@routes.patch("/tasks/<id>")
def edit_task(id: str, body: Edit) -> PromiseView:
    """Change the text or the time, keeping what `when` leaves unsaid. It reopens a closed task."""
    promise, moment = Promise.fetch(get_app().db, id), None
    if body.when is not None:
        moment = actions.new_time(get_app(), promise, body.when, clock.now())
    with get_app().change() as change:
        actions.edit(get_app(), change, promise, body.text, moment)
    return PromiseView.of(promise)


@routes.post("/tasks/<id>/done")
def finish_task(id: str) -> PromiseView:
    """Finish a task. Of a repeat, only today's turn is finished."""
    return _act(id, actions.finish)


@routes.post("/tasks/<id>/skip")
def skip_task(id: str) -> PromiseView:
    """Leave out the next turn of a repeat."""
    return _act(id, actions.skip)


@routes.post("/tasks/<id>/cancel")
def cancel_task(id: str) -> PromiseView:
    """Cancel a task, with all its repeats."""
    return _act(id, actions.cancel)


@routes.post("/tasks/<id>/snooze")
def snooze_task(id: str, body: Snooze) -> PromiseView:
    """Fire it again in so many minutes, or put it off by them."""
    return _act(id, actions.snooze, timedelta(minutes=body.minutes))


@routes.post("/tasks/<id>/retry")
def retry_task(id: str) -> PromiseView:
    """Send again a reminder that could not be sent."""
    return _act(id, actions.retry)


@routes.delete("/tasks/<id>")
def delete_task(id: str) -> Done:
    """Remove a task for good."""
    _act(id, actions.delete)
    return Done()


def _act(
    id: str, action: Callable[Concatenate[App, Change, Promise, ...], None], *arguments: object
) -> PromiseView:
    promise = Promise.fetch(get_app().db, id)
    with get_app().change() as change:
        action(get_app(), change, promise, *arguments)
    return PromiseView.of(promise)
