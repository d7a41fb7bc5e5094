"""What she remembers, and what a turn would recall of it."""

from datetime import datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from api.context import get_app
from api.resource import Resource
from api.routes.deletions import Deleted
from api.schema import Moment, Page, Paged, Schema, Scoped
from fatfish.core import clock
from fatfish.core.errors import BadValue
from fatfish.core.line import LONGEST_MESSAGE
from fatfish.forgetting import applying, planning
from fatfish.memory import decay, editing, listing, recall, store
from fatfish.memory.record import LONGEST_TEXT, Memory, MemoryKind, MemoryState

MOST_AT_ONCE = 1000
routes = Resource(__name__)


def _not_blank(text: str) -> str:
    if not (text := text.replace("\r\n", "\n").strip().strip("\ufeff\u200b").strip()):
        raise BadValue("must not be blank", zh="这一项不能空着")
    return text


def _plausible(at: datetime) -> datetime:
    if not 1900 <= at.year <= 2200:
        raise BadValue("expected a year from 1900 to 2200", zh="年份要在 1900 到 2200 之间")
    return at if at.tzinfo else at.replace(tzinfo=get_app().settings.zone)


Text = Annotated[str, Field(min_length=1, max_length=LONGEST_TEXT), AfterValidator(_not_blank)]
Share = Annotated[float, Field(ge=0, le=1)]


class Origin(Schema):
    channel: str
    name: str
    message_ids: list[str]
    snippet: str
    verified: bool


class Earlier(Schema):
    text: str
    valid_from: Moment
    until: Moment


class MemoryView(Schema):
    id: str
    scope: str
    text: str
    kind: MemoryKind
    subject: str
    speaker: str
    name: str
    cues: list[str]
    importance: float
    emotion: float
    energy: float
    half_life_days: float | None
    """None if it never fades."""
    confidence: float
    confirmed: bool
    pinned: bool
    shared: bool
    """The owner lets her know it in groups and with other people."""
    state: MemoryState
    replaced_by: str
    successor_text: str
    """What she believes in its place. Restoring this one sends that one to the archive."""
    valid_from: Moment
    first_seen: Moment
    last_seen: Moment
    hits: int
    source: Origin
    history: list[Earlier]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        rules = get_app().settings.memory
        origin = memory.model_dump(include={"channel", "snippet", "verified"})
        successor = editing.successor(get_app(), memory)
        derived = {
            "successor_text": successor.text if successor else "",
            "energy": round(decay.energy(memory, rules, clock.now()), 4),
            "half_life_days": decay.half_life_days(memory, rules),
            "source": origin | {"name": memory.source, "message_ids": memory.line_ids},
            "history": [version for version in memory.history if not version.undone],
        }
        own = {name: getattr(memory, name) for name in cls.model_fields if name not in derived}
        return cls.model_validate(own | derived)


class Memories(Schema):
    items: list[MemoryView]


class MemoriesQuery(Scoped, Paged):
    kind: MemoryKind | None = None
    state: listing.Shelf = "active"
    q: str = Field("", max_length=LONGEST_TEXT)


class Details(Scoped):
    kind: MemoryKind = "fact"
    importance: Share = 0.5
    emotion: float = Field(0, ge=-1, le=1)
    pinned: bool = False
    at: Annotated[datetime, AfterValidator(_plausible)] | None = None
    """Valid from. Without an offset it is in the `timezone` setting."""
    cues: list[Annotated[str, Field(max_length=40)]] = Field([], max_length=12)


class NewMemory(Details):
    text: Text


class NewMemories(Details):
    """One memory, or `items`. Anything beside `items` is a default for each of them."""

    text: Text | None = None
    items: list[NewMemory] | None = Field(None, max_length=MOST_AT_ONCE)

    @model_validator(mode="after")
    def _one_or_many(self) -> Self:
        if (self.text is None) == (self.items is None):
            raise ValueError("give either text or items")
        return self


class Edit(Schema):
    text: Text | None = None
    kind: MemoryKind | None = None
    importance: Share | None = None
    pinned: bool | None = None
    confirmed: bool | None = None
    shared: bool | None = None


class RecallQuery(Scoped):
    q: str = Field(max_length=LONGEST_MESSAGE)
    items: int | None = Field(None, ge=1, le=100)
    context: list[str] = []
    """Earlier lines of the conversation, oldest first."""
    silent: bool = False
    """Also list what came to mind but would be left out."""


class Hit(Schema):
    id: str
    text: str
    kind: MemoryKind
    score: float
    relevance: float
    energy: float
    cue: recall.Cue


class Hits(Schema):
    items: list[Hit]


@routes.get("/memories")
def list_memories(query: MemoriesQuery) -> Page[MemoryView]:
    """A scope's memories, newest first; with `q`, those that match, best first."""
    where = get_app(), query.scope, query.state, query.kind
    if query.q.strip():
        return Page.cut([MemoryView.of(one) for one in listing.search(*where, query.q)], query)
    found, total = listing.page(*where, query.limit, query.offset)
    return Page.of([MemoryView.of(memory) for memory in found], query, total)


@routes.post("/memories")
def add_memories(body: NewMemories) -> MemoryView | Memories:
    """Store one memory, which may repeat or correct another; or up to 1,000, as given."""
    shared = {name: value for name, value in body if name != "items"}
    if body.items is None:
        return MemoryView.of(editing.add(get_app(), **shared))
    given = ({name: getattr(one, name) for name in one.model_fields_set} for one in body.items)
    memories = [Memory.stated(**shared | item) for item in given]
    with get_app().change() as change:
        store.add(change, memories)
    return Memories(items=[MemoryView.of(memory) for memory in memories])


@routes.get("/memories/<id>")
def get_memory(id: str) -> MemoryView:
    """One memory, with its source and history."""
    return MemoryView.of(Memory.fetch(get_app().db, id))


@routes.patch("/memories/<id>")
def edit_memory(id: str, body: Edit) -> MemoryView:
    """Correct, pin, confirm or share a memory. Its old text goes to its history."""
    memory, changes = Memory.fetch(get_app().db, id), body.model_dump(exclude_none=True)
    return MemoryView.of(editing.edit(get_app(), memory, **changes))


@routes.post("/memories/<id>/undo")
def undo_memory(id: str) -> MemoryView:
    """Go one version back."""
    return MemoryView.of(editing.undo(get_app(), Memory.fetch(get_app().db, id)))


@routes.post("/memories/<id>/restore")
def restore_memory(id: str) -> MemoryView:
    """Bring a memory back from the archive."""
    return MemoryView.of(editing.restore(get_app(), Memory.fetch(get_app().db, id)))


@routes.delete("/memories/<id>")
def delete_memory(id: str) -> Deleted:
    """Delete a memory, its lines, her replies and her copies. `/deletions/plans` offers more."""
    applying.take_only(get_app(), planning.for_memory(get_app(), Memory.fetch(get_app().db, id)))
    return Deleted()


@routes.get("/recall")
def recall_memories(query: RecallQuery) -> Hits:
    """What a turn would recall, before the character budget. It changes nothing."""
    limit = query.items or get_app().settings.memory.recall_top_k
    found = recall.passive(get_app(), query.scope, query.q, query.context, limit)
    return Hits(
        items=[
            Hit(
                id=one.memory.id,
                text=one.memory.text,
                kind=one.memory.kind,
                score=round(one.score, 4),
                relevance=round(one.relevance, 4),
                energy=round(one.energy, 4),
                cue=one.cue,
            )
            for one in found
            if query.silent or one.cue != "silent"
        ]
    )
