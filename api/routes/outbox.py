"""What she has sent, and what she could not."""

from typing import Self

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Moment, Page, Paged, Schema
from fatfish.core import clock
from fatfish.core.channel import reason, words_of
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
    error_zh: str = ""
    platform_id: str
    created_at: Moment
    next_try: Moment | None = None
    """When a row that was refused is tried again."""

    @classmethod
    def of(cls, row: Row) -> Self:
        view = cls.model_validate(row)
        view.error_zh, view.error = words_of(row.error)
        if row.state == "queued" and row.error and row.not_before:
            view.next_try = clock.from_stamp(row.not_before)
        return view


class OutboxQuery(Paged):
    trouble: bool = False
    """Only rows that were refused, have failed or may not have arrived."""


@routes.get("/outbox")
def list_rows(query: OutboxQuery) -> Page[RowView]:
    """Rows of every scope and state, newest first."""
    found = rows.newest(get_app(), query.limit, query.offset, trouble=query.trouble)
    total = get_app().db.zcard(rows.TROUBLE if query.trouble else rows.INDEX)
    return Page.of([RowView.of(row) for row in found], query, total)


@routes.get("/outbox/<id>")
def read_row(id: str) -> RowView:
    """One row."""
    return RowView.of(Row.fetch(get_app().db, id))


@routes.post("/outbox/<id>/retry")
def retry_row(id: str) -> RowView:
    """Send a row in trouble again."""
    post.retry(get_app(), id)
    return RowView.of(Row.fetch(get_app().db, id))


@routes.delete("/outbox/<id>")
def drop_row(id: str) -> Done:
    """Give up on what has not left of this row's reply."""
    row = Row.fetch(get_app().db, id)
    with get_app().change() as change:
        post.withdraw(get_app(), change, row.reply, reason("你放弃了这条", "given up by hand"))
        change.zrem(rows.TROUBLE, row.id)
    return Done()
