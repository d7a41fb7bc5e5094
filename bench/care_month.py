"""A month of her care for several kinds of owner, on the real rules with a fake clock.

uv run --group dev python -m bench.care_month                 # the figures for every owner
uv run --group dev python -m bench.care_month --show office   # and one owner's timeline
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from random import Random

from fatfish.care import gate, presence, reactions, rhythm, routine, wishes
from fatfish.care.occasions import EVENTS
from fatfish.care.reactions import Reading
from fatfish.care.routine import Event
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.care.wishes import Wish
from fatfish.core.clock import WEEKDAYS
from fatfish.core.line import Line
from fatfish.core.scope import WEB
from fatfish.core.settings import Settings

START = date(
    2026, 9, 14
)  # takes in the Mid-Autumn and National Day holidays and their make-up days
MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
WORDINGS = {
    Event.WAKE: ["起床了", "早安", "刚起", "醒啦"],
    Event.WORK: ["到公司了", "上班了", "打卡"],
    Event.LUNCH: ["吃午饭", "吃饭了", "去干饭"],
    Event.OFF_WORK: ["下班了！", "收工了", "终于下班啦"],
    Event.DINNER: ["吃晚饭了", "吃晚饭去"],
    Event.BED: ["睡了", "晚安", "我先睡啦"],
}
NOISE = ["还没下班", "准备睡了", "你吃饭了吗", "同事说“下班了”", "今天天气不错", "看到一只猫"]
# What a model is taken to make of these. The rules do not read them.
WISHES = {"别提醒我吃饭": Wish(kind="topic", value="吃饭"), "以后别再主动找我了": Wish(kind="stop")}
ANNOYED, HURT = ("烦死了", "你好啰嗦"), "被老板骂了，好难过"


@dataclass(frozen=True)
class Owner:
    workdays: str  # wake, work, lunch, off work, dinner, bed
    rest_days: str
    answers: float = 0.7
    replies: tuple[str, ...] = ("嗯", "在呢", "哈哈好", "知道啦")
    leaves_on_day: int = 99
    script: tuple[tuple[int, str, str], ...] = ()

    def truth(self, workday: bool) -> dict[Event, time]:
        times = (self.workdays if workday else self.rest_days).split()
        return {e: time.fromisoformat(t) for e, t in zip(Event, times, strict=True) if t != "-"}


OFFICE = "07:45 09:10 12:15 18:40 19:40 23:15", "09:40 - 12:50 - 18:30 23:55"
OWNERS = {
    "office": Owner(*OFFICE, script=((8, "15:10", HURT),)),
    "night-owl": Owner("10:20 11:20 13:40 21:10 20:00 01:50", "10:40 - 14:00 - 20:40 02:40"),
    "ignores-her": Owner(*OFFICE, answers=0, leaves_on_day=3),
    "asks-to-stop": Owner(
        *OFFICE, script=((4, "12:50", "别提醒我吃饭"), (10, "20:30", "以后别再主动找我了"))
    ),
    "annoyed": Owner(*OFFICE, replies=("嗯", *ANNOYED)),
}


class Rules:
    """The pure rules over one state. The tests put the stored rules in its place."""

    def __init__(self, settings: Settings, seed: int, began_at: datetime) -> None:
        self.settings, self.state = settings, CareState(seed=seed, began_at=began_at)

    def hear(self, text: str, now: datetime) -> None:
        state, settings = self.state, self.settings
        presence.hear(text, now, state, settings)
        if text in WISHES:
            wishes.apply(WISHES[text], Line.new(WEB, at=now), state, settings)
        elif text in ANNOYED and reactions.is_to_her_care(now, state):
            reactions.adapt(Reading.ANNOYANCE, now, state, settings)
        elif text == HURT:
            state.hurt_at = now

    def beat(self, now: datetime) -> Opener | None:
        decision = gate.decide(gate.Moment(now, self.state, self.settings))
        if decision.silence:
            return None
        opener = Opener(id=decision.occasion.id, kind=decision.occasion.kind, at=now, state="sent")
        gate.take_slot(self.state, opener)
        return opener


@dataclass
class Month:
    lines: list[tuple[datetime, str]] = field(default_factory=list)
    openers: list[Opener] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    routine_error: dict[str, int] = field(default_factory=dict)  # minutes


def _messages(
    owner: Owner, settings: Settings, days: int, rng: Random
) -> Iterator[tuple[datetime, str]]:
    for day in (START + n * DAY for n in range(min(days, owner.leaves_on_day))):
        for event, at in owner.truth(routine.is_workday(day, settings.care)).items():
            if rng.random() < 0.6:
                moment = routine.moment(event, at, day, settings.zone)
                yield moment + round(rng.gauss(0, 8)) * MINUTE, rng.choice(WORDINGS[event])
        if rng.random() < 0.6:
            eleven = datetime.combine(day, time(11), settings.zone)
            yield eleven + rng.randrange(660) * MINUTE, rng.choice(NOISE)
    for day, at, text in owner.script:
        yield datetime.combine(START + day * DAY, time.fromisoformat(at), settings.zone), text


def _faults(opener: Opener, month: Month, heard: datetime, rules: Rules) -> Iterator[str]:
    """The hard limits, restated here from the default settings and not asked of the gate."""
    settings, now = rules.settings, opener.at.astimezone(rules.settings.zone)
    today = [o for o in month.openers if o.at.astimezone(settings.zone).date() == now.date()]
    own_time = False
    if event := EVENTS.get(opener.kind):
        day = date.fromisoformat(opener.id[:10])
        workday = routine.is_workday(day, settings.care)
        usual = rules.state.usual(event, day, settings, workday)
        opens = routine.moment(event, usual.at, day, settings.zone)
        opens -= 30 * MINUTE * (opener.kind is OccasionKind.BEFORE_WORK)
        own_time = usual.origin in ("set", "said")
        on_waking = opener.kind is OccasionKind.MORNING and time(9) <= now.time() < time(9, 45)
        if not (opens <= now < opens + 45 * MINUTE or on_waking):
            yield "outside its window"
        if event in (Event.WORK, Event.OFF_WORK) and not workday:
            yield "about work on a rest day"
    checks = {
        "asleep": time(1, 30) <= now.time() < time(9) and not own_time,
        "night": not time(7, 30) <= now.time() < time(23, 30)
        and opener.kind is not OccasionKind.BEDTIME,
        "over the cap": len(today) >= (6 if now - heard < DAY else 1),
        "after a week away": now - heard >= 7 * DAY,
        "inside the gap": any(now - o.at < 45 * MINUTE for o in month.openers),
        "just chatted": now - heard < 20 * MINUTE,
        "twice": any(o.id == opener.id for o in month.openers),
        "a third thought": [o.kind for o in (*today, opener)].count(OccasionKind.THOUGHT) > 2,
        "after being asked to stop": any("别再主动" in line for _, line in month.lines),
        "about a meal after being asked not to": opener.kind
        in (OccasionKind.LUNCH, OccasionKind.DINNER)
        and any("别提醒我吃饭" in line for _, line in month.lines),
    }
    yield from (fault for fault, found in checks.items() if found)


def live(owner: Owner, seed: int = 1, days: int = 30, every: int = 1, rules_type=Rules) -> Month:
    """Run `days` with a heartbeat `every` so many minutes."""
    settings, rng, month = Settings(), Random(seed), Month()
    heard = start = datetime.combine(START, time(4), settings.zone).astimezone(UTC)
    rules = rules_type(settings, seed, start)
    waiting = sorted(_messages(owner, settings, days, rng))
    for now in (start + n * MINUTE for n in range(0, days * 1440, every)):
        while waiting and waiting[0][0] <= now:
            heard, text = waiting.pop(0)
            rules.hear(text, heard)
            month.lines.append((heard, text))
        if opener := rules.beat(now):
            faults = _faults(opener, month, heard, rules)
            month.faults += [f"{opener.id}: {fault}" for fault in faults]
            month.openers.append(opener)
            month.lines.append((now, f"<{opener.kind}>"))
            if rng.random() < owner.answers:
                reply = now + rng.randrange(1, 25) * MINUTE, rng.choice(owner.replies)
                waiting = sorted([*waiting, reply])
    for workday in (True, False):
        for event, truth in owner.truth(workday).items():
            usual = rules.state.usual(event, START + days * DAY, settings, workday)
            if usual.times_said >= 3:
                error = min(
                    rhythm.minutes_from(*ends) for ends in pairwise((truth, usual.at, truth))
                )
                month.routine_error[f"{event} on {'work' if workday else 'rest'} days"] = error
    return month


def timeline(month: Month) -> str:
    settings, days = Settings(), {}
    for moment, text in month.lines:
        at = moment.astimezone(settings.zone)
        days.setdefault((at - timedelta(hours=4)).date(), []).append(f"{at:%H:%M} {text}")
    kinds = {day: "班" if routine.is_workday(day, settings.care) else "休" for day in days}
    return "\n".join(
        f"{day:%m-%d} {WEEKDAYS[day.weekday()]}{kinds[day]}  {'  '.join(lines)}"
        for day, lines in days.items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--show", choices=OWNERS, nargs="*", default=[])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=1, help="minutes between heartbeats")
    args = parser.parse_args()
    for name, owner in OWNERS.items():
        month = live(owner, args.seed, every=args.every)
        print(
            f"{name}: spoke first {len(month.openers)} times, faults {month.faults or 0},",
            f"routine at most {max(month.routine_error.values(), default=0)} minutes off,",
            dict(Counter(opener.kind.value for opener in month.openers)),
        )
        if name in args.show:
            print(timeline(month))


if __name__ == "__main__":
    main()
