"""What a person has asked of her. The model says what was meant; this keeps it, and undoes it."""

import re
from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from fatfish.care import hours, openers, reactions, store
from fatfish.care.reactions import Reading
from fatfish.care.state import NEVER, CareState, OccasionKind, Person, Request
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.core.text import defused
from fatfish.core.tools import Arguments

WishKind = Literal["stop", "resume", "pause", "hours", "fewer", "more", "topic", "call", "style"]
KINDS = (
    "stop别再主动找；resume恢复；pause暂停(2小时/今天/到周五)；hours固定时段别找(周末/22:00-07:00)；"
    "fewer/more少找/多找；topic别提(午饭/晚安/任何事)；call称呼(不要就填你)；style说话方式"
)
NO_NAME = "你"
LONGEST_VALUE, MOST_OF_A_KIND = 60, 8
MOST_NOES = 6

TOPICS = {
    OccasionKind.MORNING: "早安",
    OccasionKind.BEFORE_WORK: "上班",
    OccasionKind.LUNCH: "午饭",
    OccasionKind.OFF_WORK: "下班",
    OccasionKind.DINNER: "晚饭",
    OccasionKind.BEDTIME: "晚安",
    OccasionKind.DATES: "纪念日",
}
_OTHER_NAMES = {
    "吃饭 三餐": {OccasionKind.LUNCH, OccasionKind.DINNER},
    "午餐 中饭 吃午饭": {OccasionKind.LUNCH},
    "晚餐 吃晚饭": {OccasionKind.DINNER},
    "睡觉 早睡 熬夜": {OccasionKind.BEDTIME},
    "起床": {OccasionKind.MORNING},
    "生日": {OccasionKind.DATES},
}
_SAME_MATTER = {"resume": "stop", "pause": "stop", "more": "fewer"}
_OPPOSITES: dict[str, WishKind] = {"stop": "resume", "more": "fewer"}


class Wish(Arguments):
    kind: WishKind
    value: str = Field("", max_length=LONGEST_VALUE)
    undo: bool = False

    @property
    def matter(self) -> str:
        return _SAME_MATTER.get(self.kind, self.kind)

    @property
    def is_a_no(self) -> bool:
        return self.kind in ("stop", "pause") and not self.undo


def grant(app: App, change: Change, scope: Scope, line: Line, wish: Wish) -> Person:
    """For the speaker of `line`, whether by the tool, the background pass or the console."""
    with store.editing_person(app, change, scope, line) as person:
        before = person.requests
        apply(wish, line, person, app.settings)
        if person.requests != before and not scope.is_group:
            journal.revise(change, scope)  # they are part of the slow context
        if isinstance(person, CareState):
            openers.settle(app, change, person)
            if line.text:
                store.note(app, change, person, "reaction", reading=Reading.REQUEST, line=line.id)
        return person


def apply(wish: Wish, line: Line, person: Person, settings: Settings) -> None:
    """Raises `BadInput`, with nothing changed, if it cannot be done."""
    state = person if isinstance(person, CareState) else None
    value = " ".join(defused(wish.value).split()).strip("“”「」\"'")
    kind = _OPPOSITES.get(wish.kind, wish.kind) if wish.undo else wish.kind
    occasions = _occasions(value) if state and kind == "topic" else set()
    if kind in ("topic", "call", "style") and not occasions:
        asked = Request(id=new_id(), kind=kind, value=value, line=line.id)
        _request(asked, wish.undo, person, settings)
        if state and kind == "topic" and wish.undo and not value:
            state.muted = set()
    elif state is None:
        raise BadInput(
            "你本来就不会主动找对方，这个不用记",
            en="she never speaks first here, so there is nothing to keep",
        )
    elif occasions:
        state.muted = state.muted - occasions if wish.undo else state.muted | occasions
    elif kind == "stop":
        state.stopped = True
    elif kind == "resume" or (kind == "pause" and wish.undo):
        state.stopped, state.quiet_until, state.busy = False, NEVER, (NEVER, NEVER)
    elif kind == "pause":
        said_at = min(line.at, clock.now()).astimezone(settings.zone)
        state.quiet_until = hours.pause_end(value, said_at)
    elif kind == "hours":
        span = str(hours.parse(value)) if value or not wish.undo else ""
        state.hours = _others(state.hours, span, wish.undo) + ([] if wish.undo else [span])
    elif wish.kind == "fewer" and wish.undo:
        state.held_back = 0
    else:
        reactions.step("less" if kind == "fewer" else "more", state, settings)
    note(wish, line, person)


def note(wish: Wish, line: Line, person: Person) -> None:
    """Remember when a matter was last settled, and each turn that told her to keep away."""
    person.settled[wish.matter] = max(line.at, person.settled.get(wish.matter, NEVER))
    if wish.is_a_no:
        noes = {**person.noes, line.turn or line.id: line.at}
        person.noes = dict(list(noes.items())[-MOST_NOES:])


def reset(state: CareState) -> None:
    """Undo all that reactions and wishes did to her speaking first. Quiet mode runs its course."""
    state.held_back, state.stopped, state.muted, state.hours = 0, False, set(), []
    state.pending_at = NEVER
    state.settled |= dict.fromkeys(("stop", "fewer", "hours", "topic"), clock.now())


def _occasions(topic: str) -> set[OccasionKind]:
    """Empty unless every word names one of her occasions: any other topic is kept in words."""
    names = {name: kinds for many, kinds in _OTHER_NAMES.items() for name in many.split()}
    names |= {name: {kind} for kind, zh in TOPICS.items() for name in (zh, kind.value)}
    named = [names.get(word, set()) for word in re.split("[、，,/和 ]+", topic)]
    return set.union(*named) if all(named) else set()


def _request(asked: Request, undo: bool, person: Person, settings: Settings) -> None:
    if not (undo or asked.value):
        raise BadInput("value: 要写明内容", "value", en="this must not be blank")
    if not (undo or asked.kind == "topic" or settings.care.learn_style):
        raise BadInput(
            "设置里关掉了“记住你要的说话方式”，只能这次照办",
            en="keeping wishes about her way of talking is switched off in Settings",
        )
    # A new name replaces the old one. Other wishes add up.
    left = [] if asked.kind == "call" else _others(person.texts(asked.kind), asked.value, undo)
    kept = [one for one in person.requests if one.kind != asked.kind or one.value in left]
    person.requests = kept if undo else [*kept, asked]


def _others(values: list[str], value: str, undo: bool) -> list[str]:
    """What stays beside `value`, or after it is undone. Undoing with no value undoes them all."""
    others = [one for one in values if one != value]
    if undo and value and others == values:
        raise BadInput(
            f"value: 没有这一条。现有的是：{'；'.join(values) or '（无）'}",
            "value",
            en="there is no such wish",
        )
    if undo:
        return others if value else []
    if len(others) >= MOST_OF_A_KIND:
        raise BadInput(
            f"已经记了 {MOST_OF_A_KIND} 条，先撤销一条：{'；'.join(values)}",
            "value",
            en=f"there are {MOST_OF_A_KIND} already; take one back first",
        )
    return others


def standing(person: Person, settings: Settings) -> list[Wish]:
    """Each wish in force, in the form that undoes it."""
    asked = [Wish(kind=one.kind, value=one.value) for one in person.requests]
    return [*limits(person, settings), *asked] if isinstance(person, CareState) else asked


def limits(state: CareState, settings: Settings) -> Iterator[Wish]:
    """Those that the gate keeps."""
    if state.stopped:
        yield Wish(kind="stop")
    if end := state.quiet_end():
        yield Wish(kind="pause", value=f"到{clock.spoken(end, settings.zone)}")
    yield from (Wish(kind="hours", value=span) for span in state.hours)
    if state.held_back:
        yield Wish(kind="fewer", value=f"一天最多{state.most_a_day(settings)}次")
    yield from (Wish(kind="topic", value=zh) for kind, zh in TOPICS.items() if kind in state.muted)


def spoken(wish: Wish | Request) -> str:
    """For a model."""
    if wish.kind == "call" and wish.value == NO_NAME:
        return "不用任何称呼，只说“你”"
    wordings = {
        "stop": "别再主动找对方",
        "pause": "暂时不主动找对方，{}",
        "hours": "这个时段不主动找对方：{}",
        "fewer": "少找对方，{}",
        "topic": "别主动提“{}”",
        "call": "称呼对方“{}”",
        "style": "说话方式：“{}”",
    }
    return wordings[wish.kind].format(wish.value)


def summary(person: Person, settings: Settings) -> str:
    return "；".join(map(spoken, standing(person, settings))) or "没有"
