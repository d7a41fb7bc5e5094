"""Care inside a reply: at most one hint, about what the model cannot see in the message itself."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from fatfish.care import rhythm, routine
from fatfish.care.routine import Event
from fatfish.care.sayings import MEAL
from fatfish.care.state import NEVER, CareState, OccasionKind
from fatfish.core.settings import Settings
from fatfish.core.text import Worded

HOUR = timedelta(hours=1)


class NoHint(Worded):
    OFF = "off", "聊天时的关心关着", "Care inside a reply is off"
    NO_SIGNAL = "noSignal", "没什么需要特别关心的", "Nothing calls for it"
    ENOUGH = "enough", "这一小时关心得够多了", "Enough for this hour"
    TOO_SOON = "tooSoon", "刚关心过", "Too soon after the last one"
    REPEATED = "repeated", "这件事不久前提过", "She brought this up not long ago"
    DANGER = "danger", "可能有危险，别的都不提", "There may be danger: nothing else is raised"
    NIGHT = "night", "夜里只关心要紧的", "Only strong hints at night"


@dataclass(frozen=True)
class Hint:
    signal: str
    advice: str
    en: str
    """For the console."""
    strong: bool = False

    @property
    def line(self) -> str:
        return f"如果对方只是在闲聊，可以顺口关心：{self.advice}。对方有心事或要紧事就别提。"


def _meal_due(now: datetime, state: CareState, settings: Settings) -> str:
    workday = routine.is_workday(now.date(), settings.care)
    for event, name in ((Event.LUNCH, "午饭"), (Event.DINNER, "晚饭")):
        usual = state.usual(event, now.date(), settings, workday).at
        mentioned = [state.told.get(event, NEVER), state.told.get(MEAL, NEVER)]
        mentioned += [opener.at for opener in state.spoken() if opener.kind == event.value]
        if (
            rhythm.minutes_from(usual, now.time()) < 60
            and now - max(mentioned) > 3 * HOUR
            and OccasionKind(event) not in state.muted
        ):
            return name
    return ""


def signals(now: datetime, state: CareState, settings: Settings) -> list[Hint]:
    """What there is to care about, the weightiest first."""
    care, found = settings.care, []
    now = now.astimezone(settings.zone)
    if state.cheered_at < state.low_at and 2 * HOUR < now - state.low_at < 24 * HOUR:
        advice = "对方之前有些累或者不好受。问一句好点没有"
        found.append(Hint("lately", advice, "You were low earlier: ask how you are", strong=True))
    going_to_bed = now - state.told.get(Event.BED, NEVER) < HOUR / 6
    late = rhythm.between(now.time(), care.in_chat_late_from, time(5))
    if late and not going_to_bed and OccasionKind.BEDTIME not in state.muted:
        advice = "已经很晚了。轻轻提一句早点休息，别催"
        found.append(Hint("late", advice, "It is late: gently mention sleep", strong=True))
    if meal := _meal_due(now, state, settings):
        advice = f"到{meal}的点了。对方没提过的话，问一句吃了没"
        found.append(Hint("meal", advice, "It is mealtime: ask whether you have eaten"))
    if state.turns_today + 1 >= care.in_chat_long_turns:
        advice = "今天已经聊了很久。提一句喝口水、起来动一动"
        found.append(Hint("longChat", advice, "You have talked for long: suggest a break"))
    return found


def choose(now: datetime, state: CareState, settings: Settings) -> Hint | NoHint:
    care = settings.care
    if not care.in_chat:
        return NoHint.OFF
    if sum(now - at < HOUR for at in state.hinted) >= care.in_chat_per_hour:
        return NoHint.ENOUGH
    if now - max(state.hinted, default=NEVER) < timedelta(minutes=care.in_chat_gap_minutes):
        return NoHint.TOO_SOON
    if not (found := signals(now, state, settings)):
        return NoHint.NO_SIGNAL
    again_after = care.in_chat_repeat_hours * HOUR
    if not (fresh := [h for h in found if now - state.hints.get(h.signal, NEVER) >= again_after]):
        return NoHint.REPEATED
    at_night = rhythm.night_silence(now.astimezone(settings.zone).time(), care)
    if at_night and care.in_chat_night_strong_only:
        return next((hint for hint in fresh if hint.strong), NoHint.NIGHT)
    return fresh[0]


def note_given(signal: str, now: datetime, state: CareState) -> None:
    state.hints[signal] = now
    state.hinted = [*(at for at in state.hinted if now - at < HOUR), now]
