"""Deleting in two steps: make a plan and show it, then apply it."""

import datetime as dt
from collections import Counter
from typing import Annotated, Self

from more_itertools import map_reduce
from pydantic import Field, model_validator

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Schema, Scoped
from fatfish.core import journal
from fatfish.core.erasure import Item
from fatfish.core.errors import NotFound
from fatfish.core.record import is_id
from fatfish.core.scope import Scope
from fatfish.forgetting import applying, asking, lines, plan, planning
from fatfish.forgetting.plan import LINES, Plan, Shown
from fatfish.memory import comparing
from fatfish.memory.record import LONGEST_TEXT, Memory

routes = Resource(__name__)
Words = Annotated[str, Field(pattern=r"\S", max_length=LONGEST_TEXT)]


class Target(Scoped):
    """Exactly one of these, beside the scope."""

    memory: str | None = None
    line: str | None = None
    day: Annotated[dt.date, Field(ge=dt.date(1970, 1, 3), le=dt.date(2200, 1, 1))] | None = None
    query: Words | None = Field(None, description="As in `/forget`")
    mentions: list[Words] | None = Field(None, description="The `words` of an earlier plan")
    is_shared: bool = Field(False, description="With `mentions`, as that plan gave it")
    everything: bool = False

    @model_validator(mode="after")
    def _one(self) -> Self:
        if sum(bool(value) for name, value in self if name not in ("scope", "is_shared")) != 1:
            raise ValueError("give one of memory, line, day, query, mentions and everything")
        if self.everything and "scope" not in self.model_fields_set:
            raise ValueError("name the scope whose everything is to go")
        return self


class ItemView(Schema):
    kind: str
    id: str
    text: str
    at: Moment | None
    detail: str
    pictures: list[str]


class Offer(Schema):
    item: ItemView
    along: list[ItemView]
    ticked: bool
    """A suggestion. Only what is sent back as `ticked` goes."""


class PlanView(Schema):
    id: str
    scope: Scope
    taken: list[ItemView]
    """When a whole scope is cleared, only the newest 1,000 of each kind are listed."""
    counts: dict[str, int]
    """All that is taken, by kind. Her lines count as `line`."""
    offered: list[Offer]
    words: list[str]
    is_shared: bool
    """Her lines in other scopes were searched too, for a memory that she knew everywhere."""


class Choices(Schema):
    plan: str
    ticked: list[str] = []


class Deleted(Done):
    notice: str = asking.COPIES


@routes.post("/deletions/plans")
def make_plan(body: Target) -> PlanView:
    """What a delete would take, and what else it offers. Nothing is deleted yet."""
    made = _planned(body)
    if made.taken or made.offered:
        with get_app().change() as change:
            plan.keep(change, made.scope, made.id, Shown.of(made))
    by_kind = map_reduce(made.taken, _counted_as)
    counts = Counter({kind: len(items) for kind, items in by_kind.items()})
    if made.everything:
        counts["line"] = max(counts["line"], journal.count(get_app(), made.scope))
        made.taken = [one for items in by_kind.values() for one in items[-planning.NEWEST_OF_ALL :]]
    shown = {name: value for name, value in made if name in PlanView.model_fields.keys() - {"id"}}
    return PlanView(id=f"{made.scope}:{made.id}", counts=+counts, **shown)


@routes.post("/deletions")
def apply_plan(body: Choices) -> Deleted:
    """Delete what a plan of the last 30 minutes takes, and the offers whose ids are `ticked`."""
    scope, _, name = body.plan.rpartition(":")
    if not (is_id(body.plan) and (shown := plan.load(get_app(), Scope(scope), name))):
        raise NotFound(
            "plan: this list is out of date, and nothing was deleted",
            "plan",
            zh="这份清单过期了，什么都没删。关掉再点一次删除",
        )
    with get_app().change() as change:
        applying.accept(get_app(), change, Scope(scope), shown, body.ticked)
        plan.close(change, Scope(scope), name)
    return Deleted()


def _planned(target: Target) -> Plan:
    app, scope = get_app(), target.scope
    if target.memory:
        return planning.for_memory(app, Memory.fetch(app.db, target.memory))
    if target.line:
        for line in lines.get(app, scope, [target.line]):
            return planning.for_line(app, scope, line)
        raise NotFound("there is no line with this id", "line", zh="这条消息已经不在了")
    if target.day:
        return planning.for_day(app, scope, target.day)
    if target.query:
        return planning.for_words(app, scope, comparing.clean(target.query))
    if target.mentions:
        return planning.for_mentions(app, scope, target.mentions, target.is_shared)
    return planning.for_scope(app, scope)


def _counted_as(item: Item) -> str:
    return "line" if item.kind in LINES else item.kind
