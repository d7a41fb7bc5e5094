"""Care's decisions, and a way to see what a sentence would do."""

from datetime import datetime

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Page, Paged, Schema
from fatfish.care import hints, reactions, signals, store
from fatfish.care.feeling_words import Feeling
from fatfish.care.hints import Hint, NoHint
from fatfish.care.reactions import Reading
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event
from fatfish.care.state import OccasionKind
from fatfish.care.store import EntryType
from fatfish.core import clock, journal
from fatfish.core.line import LONGEST_MESSAGE
from fatfish.core.scope import OWNER
from fatfish.core.settings.fields import TimeOfDay
from fatfish.core.text import clipped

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


class Understanding(Schema):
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
    why_no_hint: Explanation | None


@routes.get("/care/log")
def list_decisions(query: CareLogQuery) -> Page[CareEntry]:
    """What she said first, held back and read into a reaction, newest first."""
    found = [
        entry for entry in store.entries(get_app()) if not query.type or entry.type in query.type
    ]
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
    """How her rules would take this as a reply to her care. Nothing is sent or stored."""
    state, settings, now = store.load(get_app()), get_app().settings, clock.now()
    if body.at:
        now = datetime.combine(now.astimezone(settings.zone).date(), body.at, settings.zone)
    before = state.model_copy(deep=True)
    heard = signals.hear("", body.text, now, state, settings, as_reply_to_care=True)
    hint = hints.choose(heard.speech, now, state, settings)
    return Understanding.model_validate(
        {
            "reading": heard.reading,
            "weight": reactions.WEIGHTS.get(heard.reading or Reading.NOTHING, 0),
            "feeling": heard.feeling,
            "learned": heard.learned,
            "covered": heard.covered,
            "busy_until": state.busy[1] if state.busy != before.busy else None,
            "quiet_until": state.quiet_until if heard.wishes.quiet else None,
            "muted": sorted(heard.wishes.mute),
            "styles": list(heard.wishes.styles.values()),
            "allowance": state.allowance(settings),
            "gap_minutes": state.gap(settings).total_seconds() // 60,
            "hint": hint.advice if isinstance(hint, Hint) else None,
            "why_no_hint": None if isinstance(hint, Hint) else hint,
        }
    )
