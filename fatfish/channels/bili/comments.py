"""New comments from the notification feeds, and the chat that stands for each one's place."""

import logging
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AliasChoices, Field, ValidationError

from fatfish.channels.bili import site
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope

log = logging.getLogger(__name__)

FEEDS = ("at", "reply")
MOST_PAGES = 5
PLACE = ("type", "oid", "root", "parent")
LONGEST_COMMENT = 5000

Number = Annotated[int, Field(ge=0, lt=10**20)]


class Commenter(Data):
    mid: Number
    nickname: str = ""


class Comment(Data):
    type: str
    business_id: Number
    subject_id: Number
    source_id: Number
    root_id: Number | None = 0
    source_content: str = ""


class Notice(Data):
    time: int = Field(validation_alias=AliasChoices("at_time", "reply_time"), ge=0, lt=2**33)
    user: Commenter
    item: Comment

    @property
    def scope(self) -> Scope:
        return Scope(f"person:bili:{self.user.mid}")

    @property
    def is_comment(self) -> bool:
        """An @ in the body of a post is not one, and has no place for a reply."""
        return self.item.type == "reply" and bool(self.item.source_content.strip())

    def to_line(self) -> Line:
        item = self.item
        # A chat of its own for each comment, so that her reply lands under that very comment.
        place = (item.business_id, item.subject_id, item.root_id or item.source_id, item.source_id)
        return Line.new(
            Chat(":".join(map(str, ("bili", self.user.mid, *place)))),
            at=min(clock.from_stamp(self.time), clock.now()),
            text=item.source_content.strip()[:LONGEST_COMMENT],
            speaker=f"bili:{self.user.mid}",
            name=self.user.nickname,
            ref=str(item.source_id),
        )


def place_of(chat: Chat) -> dict[str, str]:
    """Where a reply in this chat goes, in Bilibili's words."""
    return dict(zip(PLACE, chat.split(":")[2:], strict=True))


def notices(app: App, feed: str) -> Iterator[Notice]:
    """Newest first. A page is asked for only when the one before it is used up."""
    query: dict[str, Any] = {}
    for _ in range(MOST_PAGES):
        page = site.feed(app, feed, query)
        items, cursor = page.get("items"), page.get("cursor")
        for item in items if isinstance(items, list) else ():
            try:
                yield Notice.model_validate(item)
            except ValidationError:
                log.warning("An item of Bilibili's %s feed cannot be read, and is skipped", feed)
        if not (items and isinstance(cursor, dict)) or cursor.get("is_end", True):
            return
        query = {"id": cursor.get("id"), f"{feed}_time": cursor.get("time")}
