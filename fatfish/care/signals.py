"""What one verified message of the owner's tells her, and what that changes."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from fatfish.care import reactions, routine, sayings, spans
from fatfish.care.feeling_words import HURT, LOW, Feeling, feeling_in
from fatfish.care.occasions import EVENTS
from fatfish.care.reactions import Reading
from fatfish.care.routine import Event
from fatfish.care.speech import Speech, about_software, own_words
from fatfish.care.state import CareState, Undo
from fatfish.care.wishes import Wishes, wishes_in
from fatfish.core.settings import Settings

ECHO = timedelta(minutes=10)


@dataclass
class Heard:
    speech: Speech
    feeling: Feeling | None = None
    learned: list[Event] = field(default_factory=list)
    covered: list[str] = field(default_factory=list)
    wishes: Wishes = field(default_factory=Wishes)
    reading: Reading | None = None  # None: neither a request nor a reply to her care
    wants_deep_read: bool = False


def _echoes_her(event: Event, speech: Speech, at: datetime, state: CareState) -> bool:
    """早安 in answer to her 早安 tells when she spoke, not when the owner woke."""
    return sayings.is_greeting(speech) and any(
        EVENTS.get(opener.kind) is event and at - opener.at < ECHO for opener in state.spoken()
    )


def _note_day(heard: Heard, at: datetime, state: CareState, settings: Settings) -> None:
    events = sayings.routine_events(heard.speech, at.time())
    if settings.care.learn_schedule:
        heard.learned = [e for e in events if not _echoes_her(e, heard.speech, at, state)]
    for event in heard.learned:
        routine.learn(state.samples, event, at, settings.care)
    heard.covered = list(dict.fromkeys([*events, *sayings.covered(heard.speech)]))
    state.told |= dict.fromkeys(heard.covered, at)
    state.busy = spans.busy(heard.speech, at) or state.busy


def _note_feeling(heard: Heard, at: datetime, state: CareState) -> None:
    heard.feeling = feeling_in(heard.speech)
    if heard.feeling in LOW:
        state.low_at = at
    if heard.feeling in HURT:
        state.hurt_at = at
    if heard.feeling in (Feeling.BETTER, Feeling.GLAD):
        state.cheered_at = at


def _note_reaction(
    heard: Heard, message_id: str, at: datetime, state: CareState, settings: Settings, to_care: bool
) -> None:
    heard.wishes = wishes_in(heard.speech, state.muted)
    if not settings.care.learn_style:
        heard.wishes.styles = {}
    if heard.wishes:
        heard.reading, state.reacted_at = Reading.REQUEST, at
        reactions.obey(heard.wishes, state, settings)
        if heard.wishes.quiet:
            state.quiet_until = max(state.quiet_until, spans.quiet_until(heard.wishes.quiet, at))
    elif to_care and settings.care.adapt:
        heard.reading = reactions.read(
            heard.speech, feels_low=state.feels_low(at), likes_care=state.remembered.likes_care
        )
        heard.wants_deep_read = reactions.wants_deep_read(heard.reading, at, state, settings)
        if heard.wants_deep_read:
            state.deep_read_at = at
        if heard.wants_deep_read or heard.reading in reactions.WEIGHTS:
            state.undo = Undo(
                message_id=message_id, held_back=state.held_back, pending_at=state.pending_at
            )
        reactions.adapt(heard.reading, at, state, settings)


def note_presence(at: datetime, state: CareState, settings: Settings) -> None:
    if at.astimezone(settings.zone).date() > state.heard_at.astimezone(settings.zone).date():
        state.turns_today = 0
        state.days_talked += 1
    state.heard_at = max(state.heard_at, at)
    state.chatted_at = max(state.chatted_at, at)


def hear(
    message_id: str,
    text: str,
    sent_at: datetime,
    state: CareState,
    settings: Settings,
    *,
    as_reply_to_care: bool = False,
) -> Heard:
    """Change `state` by one message, counted from when it was sent."""
    at = sent_at.astimezone(settings.zone)
    heard = Heard(own_words(text, (settings.self_name, *settings.self_aliases)))
    to_care = as_reply_to_care or reactions.answers_her_care(at, state)
    note_presence(at, state, settings)
    _note_feeling(heard, at, state)
    if not about_software(heard.speech):
        _note_day(heard, at, state, settings)
        _note_reaction(heard, message_id, at, state, settings, to_care)
    elif to_care:
        heard.reading = Reading.NOTHING
    return heard
