"""Quiet mode: she does not speak first. She still answers, and reminders still fire."""

from datetime import datetime, timedelta
from typing import Literal

from fatfish.care import openers, spans, store
from fatfish.care.reasons import Silence
from fatfish.care.state import NEVER, CareState
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.store import Change

Mode = Literal["minutes", "today", "off"]
MOST_MINUTES = 30 * 24 * 60


def switch(app: App, change: Change, mode: Mode, minutes: int = 60) -> datetime | None:
    """Returns when the quiet ends, or None if it is off."""
    now = clock.now()
    tonight = spans.end_of_day(now.astimezone(app.settings.zone))
    ends = {"minutes": now + timedelta(minutes=minutes), "today": tonight}
    with store.editing(app, change) as state:
        state.quiet_until = ends.get(mode, NEVER)
        openers.settle(app, change, state, None if mode == "off" else Silence.QUIET)
        return until(state)


def until(state: CareState) -> datetime | None:
    return state.quiet_until if state.quiet_until > clock.now() else None


def spoken(app: App, end: datetime | None) -> str:
    if end is None:
        return "安静模式关了，之后还会主动找你。"
    return f"安静到{clock.spoken(end, app.settings.zone)}：不主动找你，消息照回，提醒照常。"
