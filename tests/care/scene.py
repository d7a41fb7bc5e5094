"""One owner and her pure rules, driven by wall-clock times in Asia/Shanghai."""

from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from fatfish.care import gate, presence, wishes
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.care.wishes import Wish
from fatfish.core.line import Line
from fatfish.core.scope import WEB
from fatfish.core.settings import Settings

MONDAY = date(2026, 3, 2)
ZONE = ZoneInfo("Asia/Shanghai")


def at(clock, day=0):
    local = datetime.combine(MONDAY + timedelta(days=day), time.fromisoformat(clock), ZONE)
    return local.astimezone(UTC)


class Scene:
    def __init__(self, seed=0, **settings):
        self.settings = Settings.model_validate(settings)
        self.state = CareState(seed=seed, began_at=at("03:00"))

    def says(self, text, clock, day=0):
        """Returns the events whose times she learned from it."""
        before = {series: dict(days) for series, days in self.state.samples.items()}
        presence.hear(text, at(clock, day), self.state, self.settings)
        return [
            s.partition(":")[0] for s, days in self.state.samples.items() if days != before.get(s)
        ]

    def wishes(self, kind, value="", undo=False):
        wish, line = Wish(kind=kind, value=value, undo=undo), Line.new(WEB, at=at("03:00"))
        wishes.apply(wish, line, self.state, self.settings)

    def she_cared(self, clock, day=0):
        opener = Opener(
            id=f"{day} {clock}", kind=OccasionKind.THOUGHT, at=at(clock, day), state="sent"
        )
        gate.take_slot(self.state, opener)

    def decision(self, clock, day=0, **facts):
        return gate.decide(gate.Moment(at(clock, day), self.state, self.settings, **facts))

    def run(self, start, end, day=0, *, answered=False):
        """Beat every minute, and return when each kind of opener last came."""
        now, spoken = at(start, day), {}
        until = at(end, day + (end <= start))
        while now < until:
            decision = gate.decide(gate.Moment(now, self.state, self.settings))
            if decision.silence is None:
                occasion = decision.occasion
                opener = Opener(id=occasion.id, kind=occasion.kind, at=now, state="sent")
                gate.take_slot(self.state, opener)
                spoken[occasion.kind] = f"{now.astimezone(ZONE):%H:%M}"
                if answered:
                    presence.note(now, self.state, self.settings)
            now += timedelta(minutes=1)
        return spoken

    def usual(self, event, day=0, workday=True):
        usual = self.state.usual(event, MONDAY + timedelta(days=day), self.settings, workday)
        return f"{usual.at:%H:%M}", usual.origin, usual.times_said
