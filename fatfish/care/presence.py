"""What the owner's messages tell of their day: that they are here, and what they have done."""

from datetime import datetime, timedelta

from fatfish.care import routine, sayings
from fatfish.care.occasions import EVENTS
from fatfish.care.routine import Event
from fatfish.care.state import NEVER, CareState
from fatfish.core.settings import Settings

ECHO = timedelta(minutes=10)


def note(at: datetime, state: CareState, settings: Settings) -> None:
    if at.astimezone(settings.zone).date() > state.heard_at.astimezone(settings.zone).date():
        state.turns_today = 0
        state.days_talked += 1
    state.heard_at = max(state.heard_at, at)
    state.chatted_at = max(state.chatted_at, at)


def read_by_rule(text: str, at: datetime, settings: Settings) -> list[str] | None:
    names = settings.self_name, *settings.self_aliases
    return sayings.topics(text, at.astimezone(settings.zone).time(), names)


def hear(text: str, at: datetime, state: CareState, settings: Settings) -> None:
    """One message, counted from when it was sent."""
    note(at, state, settings)
    for topic in read_by_rule(text, at, settings) or ():
        told(topic, text, at, state, settings, just_now=True)


def told(
    topic: str, text: str, at: datetime, state: CareState, settings: Settings, *, just_now: bool
) -> None:
    """She need not ask about this. If it is happening just now, it also teaches the usual time."""
    state.told[topic] = max(at, state.told.get(topic, NEVER))
    if not (just_now and settings.care.learn_schedule and topic in list(Event)):
        return
    event, local = Event(topic), at.astimezone(settings.zone)
    # 早安 in answer to her 早安 tells when she spoke, not when the owner woke.
    echoes_her = sayings.is_greeting(text) and any(
        EVENTS.get(opener.kind) is event and abs(at - opener.at) < ECHO for opener in state.spoken()
    )
    if routine.believable(event, local.time()) and not echoes_her:
        routine.learn(state.samples, event, local, settings.care)
