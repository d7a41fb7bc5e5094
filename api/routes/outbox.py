"""What she has sent, and what she could not."""

from typing import Self

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.outbox import post, rows
from fatfish.outbox.rows import Row

routes = Resource(__name__)


class RowView(Schema):
    id: str
    scope: str
    chat: str
    kind: rows.RowKind
    text: str
    image: str
    state: rows.RowState
    attempts: int
    error: str
    platform_id: str
    created_at: Moment

    @classmethod
    def of(cls, row: Row) -> Self:
        return cls.model_validate(row)


class OutboxQuery(Paged):
    trouble: bool = False
    """Only rows that failed or may not have arrived."""


@routes.get("/outbox")
def list_rows(query: OutboxQuery) -> Page[RowView]:
    """Rows of every scope and state, newest first."""
    found = rows.newest(get_app(), query.limit, query.offset, trouble=query.trouble)
    total = get_app().db.zcard(rows.TROUBLE if query.trouble else rows.INDEX)
    return Page.of([RowView.of(row) for row in found], query, total)


@routes.post("/outbox/<id>/retry")
def retry_row(id: str) -> RowView:
    """Send a failed or unknown row again."""
    post.retry(get_app(), id)
    return RowView.of(Row.fetch(get_app().db, id))


@routes.delete("/outbox/<id>")
def drop_row(id: str) -> Done:
    """Give up on what has not left of this row's reply."""
    row = Row.fetch(get_app().db, id)
    with get_app().change() as change:
        post.withdraw(get_app(), change, row.reply, "dropped by hand")
        change.zrem(rows.TROUBLE, row.id)
    return Done()
