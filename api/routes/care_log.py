"""Care's decisions, and a way to see what a sentence would do."""

from contextlib import suppress
from datetime import datetime

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Page, Paged, Schema
from fatfish.care import findings, hints, presence, reactions, reading, store, wishes
from fatfish.care.findings import Feeling, Findings
from fatfish.care.hints import Hint, NoHint
from fatfish.care.reactions import Reading
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event
from fatfish.care.state import OccasionKind
from fatfish.care.store import EntryType
from fatfish.care.wishes import WishKind
from fatfish.core import clock, danger, journal
from fatfish.core.errors import BadInput
from fatfish.core.jobs import Waiting
from fatfish.core.line import LONGEST_MESSAGE, Line
from fatfish.core.scope import OWNER, WEB
from fatfish.core.settings.fields import TimeOfDay
from fatfish.core.text import clipped
from fatfish.models import chat
from fatfish.models.openai import Rejected

routes = Resource(__name__)


class Explanation(Schema):
    code: Silence | Reading | NoHint
    zh: str
    en: str


class CareLogQuery(Paged):
    type: list[EntryType] = Field(default_factory=list)


class CareEntry(Schema):
    at: Moment
    type: EntryType
    kind: OccasionKind | None
    reason: Explanation | None
    weight: float | None
    text: str
    allowance: int


class Sentence(Schema):
    text: str = Field(min_length=1, max_length=LONGEST_MESSAGE)
    at: TimeOfDay | None = None
    """Pretend that it is said at this time today."""


class Asked(Schema):
    kind: WishKind
    value: str
    undo: bool


class Understanding(Schema):
    model_read: bool
    """False if no model answered, so that only the routine's rule has read it."""
    concern: bool
    wishes: list[Asked]
    reading: Explanation | None
    weight: float
    feeling: Feeling | None
    learned: list[Event]
    covered: list[str]
    busy_until: Moment | None
    quiet_until: Moment | None
    muted: list[OccasionKind]
    styles: list[str]
    allowance: int
    gap_minutes: int
    hint: str | None
    hint_en: str | None
    why_no_hint: Explanation | None


@routes.get("/care/log")
def list_decisions(query: CareLogQuery) -> Page[CareEntry]:
    """What she said first, held back and read into a reaction, newest first."""
    entries = store.LOG.read(get_app().db)
    found = [entry for entry in entries if not query.type or entry.type in query.type]
    page = found[query.offset : query.offset + query.limit]
    lines = {
        line.id: line for line in journal.get(get_app(), OWNER, {entry.line for entry in page})
    }
    items = [
        {
            **entry.model_dump(include={"at", "type", "kind", "allowance"}),
            "reason": entry.silence or entry.reading,
            "weight": reactions.WEIGHTS.get(entry.reading, 0) if entry.reading else None,
            "text": clipped(lines[entry.line].text, 200) if entry.line in lines else "",
        }
        for entry in page
    ]
    return Page.of([CareEntry.model_validate(item) for item in items], query, len(found))


@routes.post("/care/try")
def try_sentence(body: Sentence) -> Understanding:
    """How she would take this as a reply to her care. It asks the model, and stores nothing."""
    state, settings, now = store.load(get_app()), get_app().settings, clock.now()
    if body.at:
        now = datetime.combine(now.astimezone(settings.zone).date(), body.at, settings.zone)
    line, answer = Line.new(WEB, text=body.text, at=now), None
    with suppress(Waiting, Rejected, chat.BadAnswer):
        answer = None if chat.lacks_key(get_app()) else reading.ask(get_app(), OWNER, [line])
    found, before = answer or Findings(), state.model_copy(deep=True)
    state.told, state.samples = {}, {}
    presence.hear(body.text, now, state, settings)
    findings.note_day(found, {1: line}, state, settings)
    granted = []
    for wish in found.wishes:
        with suppress(BadInput):
            wishes.apply(wish, line, state, settings)
            granted.append(wish.model_dump(exclude={"line"}))
    taken = Reading.REQUEST if granted else found.reaction and Reading(found.reaction.kind)
    if taken and settings.care.adapt:
        reactions.adapt(taken, now, state, settings)
    concern = bool(found.concerning([line]))
    is_grave = concern or danger.may_be_in(body.text)
    hint = NoHint.DANGER if is_grave else hints.choose(now, state, settings)
    return Understanding.model_validate(
        {
            "model_read": answer is not None,
            "concern": concern,
            "wishes": granted,
            "reading": taken,
            "weight": reactions.WEIGHTS.get(taken or Reading.NOTHING, 0),
            "feeling": found.feeling and found.feeling.kind,
            "learned": [series.partition(":")[0] for series in state.samples],
            "covered": list(state.told),
            "busy_until": state.busy[1] if state.busy[1] > max(now, before.busy[1]) else None,
            "quiet_until": state.quiet_until if state.quiet_until > before.quiet_until else None,
            "muted": sorted(state.muted - before.muted),
            "styles": [wish["value"] for wish in granted if wish["kind"] == "style"],
            "allowance": state.allowance(settings),
            "gap_minutes": state.gap(settings).total_seconds() // 60,
            "hint": hint.advice if isinstance(hint, Hint) else None,
            "hint_en": hint.en if isinstance(hint, Hint) else None,
            "why_no_hint": None if isinstance(hint, Hint) else hint,
        }
    )
