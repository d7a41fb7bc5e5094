"""How the owner took her care moves the allowance."""

from datetime import datetime, timedelta
from typing import Literal

from fatfish.care.state import NEVER, STEPS_TO_MOST_GAP, CareState
from fatfish.core.settings import Settings
from fatfish.core.text import Worded

PENDING_LIFE = timedelta(days=7)
ANSWERS_AN_OPENER = timedelta(hours=3)
ANSWERS_A_HINT = timedelta(minutes=10)


class Reading(Worded):
    PRAISE = "praise", "夸她：可以多一点", "Praise: a little more"
    TEASING = "teasing", "嘴上嫌弃，其实喜欢：当作夸她", "Teasing: taken as praise"
    ANNOYANCE = "annoyance", "嫌烦：少一点", "Annoyance: a little less"
    VENTING = "venting", "你心情不好，可能只是发泄：先记着", "Perhaps venting: pending"
    BRAVADO = "bravado", "可能只是嘴硬：先记着", "Perhaps bravado: pending"
    REQUEST = "request", "明说的要求：马上照办", "A plain request: done at once"
    NOTHING = "nothing", "不算反馈", "Not feedback"
    UNCLEAR = "unclear", "看不出态度", "No clear reaction"


WEIGHTS = {
    Reading.PRAISE: 1,
    Reading.TEASING: 1,
    Reading.ANNOYANCE: 1,
    Reading.REQUEST: 1,
    Reading.VENTING: 0.25,
    Reading.BRAVADO: 0.25,
}


def is_to_her_care(at: datetime, state: CareState) -> bool:
    """Each thing she says draws one reaction at most, however many messages carry it."""
    cared = [(o.at, ANSWERS_AN_OPENER) for o in state.openers if o.state == "sent"]
    cared += [(hinted, ANSWERS_A_HINT) for hinted in state.hints.values()]
    return any(state.reacted_at < then < at < then + span for then, span in cared)


def step(direction: Literal["more", "less"], state: CareState, settings: Settings) -> None:
    most = max(settings.schedule.max_pokes_per_day - 1, STEPS_TO_MOST_GAP)
    change = 1 if direction == "less" else -1
    state.held_back = max(0, min(most, state.held_back + change))
    state.pending_at = NEVER


def adapt(reading: Reading, now: datetime, state: CareState, settings: Settings) -> None:
    state.reacted_at = now
    if reading in (Reading.PRAISE, Reading.TEASING):
        step("more", state, settings)
    elif reading is Reading.ANNOYANCE:
        step("less", state, settings)
    elif reading in (Reading.VENTING, Reading.BRAVADO):
        if now - state.pending_at <= PENDING_LIFE:
            step("less", state, settings)
        else:
            state.pending_at = now
