"""Looking ahead through the gate, for the console."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from fatfish.care import occasions
from fatfish.care.gate import Moment, held_back, ruled_out, standing_limit
from fatfish.care.occasions import Occasion
from fatfish.care.reasons import Silence
from fatfish.care.state import OccasionKind


@dataclass(frozen=True)
class Upcoming:
    kind: OccasionKind
    at: datetime
    delayed_by: Silence | None


def next_up(at: Moment) -> Upcoming | None:
    """What would first pass the gate, today or tomorrow, if nothing else happened before it."""
    days = (at.now, at.now + occasions.DAY)
    both = (o for now in days for o in occasions.around(now, at.state, at.settings))
    ahead = [o for o in dict.fromkeys(both) if ruled_out(o, _later(at, o.due)) is None]
    found = filter(None, (_first_chance(occasion, ahead, at) for occasion in ahead))
    return min(found, key=lambda upcoming: upcoming.at, default=None)


def why_not(occasion: Occasion, at: Moment) -> Silence | None:
    """Why it will not come: it is ruled out, or a wish or a setting covers its whole window."""
    ends = occasion.due, occasion.closes - timedelta(minutes=1)
    first, last = (standing_limit(occasion, _later(at, then)) for then in ends)
    return ruled_out(occasion, at) or (first if last else None)


def _later(at: Moment, then: datetime) -> Moment:
    return replace(at, now=max(at.now, then), owes_a_reply=False)


def _first_chance(occasion: Occasion, ahead: list[Occasion], at: Moment) -> Upcoming | None:
    then, why = _later(at, occasion.due), occasion.moved_by
    step = timedelta(minutes=2 if occasion.closes - then.now <= occasions.WINDOW else 15)
    while then.now < occasion.closes:
        if not (held := held_back(occasion, [o for o in ahead if o.closes > then.now], then)):
            return Upcoming(occasion.kind, then.now, why)
        then, why = _later(at, then.now + step), held
    return None
