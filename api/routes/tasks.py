"""Reminders and follow-ups."""

from collections.abc import Callable
from datetime import timedelta
from typing import Annotated, Concatenate, Self

from pydantic import Field, StringConstraints

from api.context import fish
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema, Scoped
from fatfish.core import clock, when
from fatfish.core.fish import Fish
from fatfish.core.store import Change
from fatfish.promises import actions, tasks
from fatfish.promises.tasks import Task

routes = Resource(__name__)

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=tasks.LONGEST_TEXT)
]


class TaskView(Schema):
    id: str
    scope: str
    kind: tasks.Kind
    text: str
    state: tasks.State
    due_at: Moment | None
    repeat: str | None
    """How it repeats, in Chinese."""
    chat: str
    asker_name: str
    error: str
    """Why its last firing did not leave."""
    created_at: Moment
    fired_at: Moment | None

    @classmethod
    def of(cls, task: Task) -> Self:
        plain = {name: getattr(task, name) for name in cls.model_fields}
        shown = {
            "due_at": task.due_at or None,
            "fired_at": task.fired_at or None,
            "repeat": task.repeat and task.repeat.spoken(),
        }
        return cls.model_validate(plain | shown)


class TasksQuery(Scoped, Paged):
    show: tasks.Shelf = "all"


class NewTask(Scoped):
    text: Text
    when: str | None = None
    """A phrase or an ISO time. Left out, a reminder's is read from `text`."""
    kind: tasks.Kind = "reminder"


class Edit(Schema):
    text: Text | None = None
    when: str | None = None


class Snooze(Schema):
    minutes: int = Field(10, ge=1, le=actions.LONGEST_SNOOZE_MINUTES)


@routes.get("/tasks")
def list_tasks(query: TasksQuery) -> Page[TaskView]:
    """Open tasks, soonest first, and then those closed in the last 30 days."""
    found = tasks.listed(fish(), query.scope, query.show, query.limit, query.offset)
    total = tasks.count(fish(), query.scope, query.show)
    return Page.of([TaskView.of(task) for task in found], query, total)


@routes.post("/tasks")
def create_task(body: NewTask) -> TaskView:
    """Make a reminder or a follow-up. An unclear or past time is a 422 with a question."""
    line = actions.on_behalf_of(body.scope)
    moment = _moment(body.when or (body.text if body.kind == "reminder" else None))
    with fish().change() as change:
        task = actions.create(fish(), change, body.scope, line, body.text, moment, kind=body.kind)
    return TaskView.of(task)


@routes.get("/tasks/<id>")
def get_task(id: str) -> TaskView:
    """One task."""
    return TaskView.of(Task.fetch(fish().db, id))


@routes.patch("/tasks/<id>")
def edit_task(id: str, body: Edit) -> TaskView:
    """Change the text or the time. A new time opens a closed task again."""
    return _act(id, actions.edit, body.text, _moment(body.when))


@routes.post("/tasks/<id>/done")
def finish_task(id: str) -> TaskView:
    """Finish a task. Of a repeat, only today's turn is finished."""
    return _act(id, actions.finish)


@routes.post("/tasks/<id>/cancel")
def cancel_task(id: str) -> TaskView:
    """Cancel a task, with all its repeats."""
    return _act(id, actions.cancel)


@routes.post("/tasks/<id>/snooze")
def snooze_task(id: str, body: Snooze) -> TaskView:
    """Fire it again in so many minutes, or put it off by them."""
    return _act(id, actions.snooze, timedelta(minutes=body.minutes))


@routes.post("/tasks/<id>/retry")
def retry_task(id: str) -> TaskView:
    """Send again a reminder that could not be sent."""
    return _act(id, actions.retry)


@routes.delete("/tasks/<id>")
def delete_task(id: str) -> Done:
    """Remove a task for good."""
    _act(id, actions.delete)
    return Done()


def _moment(phrase: str | None) -> when.Moment | None:
    return None if phrase is None else when.parse(phrase, clock.now(), fish().settings.zone)


def _act(
    id: str, action: Callable[Concatenate[Fish, Change, Task, ...], None], *arguments: object
) -> TaskView:
    task = Task.fetch(fish().db, id)
    with fish().change() as change:
        action(fish(), change, task, *arguments)
    return TaskView.of(task)
