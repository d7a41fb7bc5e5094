"""The shapes that routes share."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, PlainSerializer, WithJsonSchema
from pydantic.alias_generators import to_camel

from api.context import get_app
from fatfish.core.scope import OWNER, Scope

Item = TypeVar("Item")

Moment = Annotated[
    datetime,
    PlainSerializer(
        lambda at: at.astimezone(get_app().settings.zone).isoformat(timespec="seconds")
    ),
    WithJsonSchema({"type": "string", "format": "date-time"}),
]
"""Written in the `timezone` setting. Can be given as epoch seconds."""


class Schema(BaseModel):
    """A body, a query or an answer. Fields are camelCase on the wire."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        from_attributes=True,
        extra="forbid",
        allow_inf_nan=False,
        hide_input_in_errors=True,
        defer_build=True,
    )


class Scoped(Schema):
    scope: Scope = OWNER


class Paged(Schema):
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class Page(Schema, Generic[Item]):
    items: Sequence[Item]
    total: int
    next: int | None = None
    """The offset of the next page, if there is one."""

    @classmethod
    def of(cls, items: Sequence[Item], query: Paged, total: int) -> Self:
        end = query.offset + query.limit
        return cls(items=items, total=total, next=end if end < total else None)

    @classmethod
    def cut(cls, every: Sequence[Item], query: Paged) -> Self:
        return cls.of(every[query.offset : query.offset + query.limit], query, len(every))


class Done(Schema):
    ok: bool = True


class Problem(Schema):
    code: str
    message: str
    field: str | None = None
    zh: str
    en: str
    """The same, for a person who reads that language."""


class Error(Schema):
    error: Problem
