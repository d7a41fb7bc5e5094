"""Care inside a reply: at most one hint for the context block, by rule."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from fatfish.care import rhythm, routine
from fatfish.care.feeling_words import LOW, Feeling, feeling_in, pressing_matter
from fatfish.care.reasons import Worded
from fatfish.care.routine import Event
from fatfish.care.sayings import MEAL
from fatfish.care.speech import Speech, about_software
from fatfish.care.state import NEVER, CareState, OccasionKind
from fatfish.core.settings import Settings

HOUR = timedelta(hours=1)
_FEELINGS = {
    Feeling.SAD: "对方听起来很难过。先接住情绪，别急着讲道理",
    Feeling.UNWELL: "对方身体不舒服。问一句现在怎么样，严重就劝去看医生",
    Feeling.ANXIOUS: "对方有些焦虑。先让人安心，别再添压力",
    Feeling.ANGRY: "对方在生气。先站在对方这边，听完再说",
    Feeling.TIRED: "对方累了。心疼一句，让对方歇一歇",
    Feeling.HUNGRY: "对方饿着。劝对方先吃点东西",
}


class NoHint(Worded):
    OFF = "off", "聊天时的关心关着", "Care inside a reply is off"
    NO_SIGNAL = "noSignal", "没什么需要特别关心的", "Nothing calls for it"
    ENOUGH = "enough", "这一小时关心得够多了", "Enough for this hour"
    TOO_SOON = "tooSoon", "刚关心过", "Too soon after the last one"
    REPEATED = "repeated", "这件事不久前提过", "She brought this up not long ago"
    NIGHT = "night", "夜里只关心要紧的", "Only strong hints at night"


@dataclass(frozen=True)
class Hint:
    signal: str
    advice: str
    strong: bool = False

    @property
    def line(self) -> str:
        return f"可以顺口关心：{self.advice}。一句就够，不合适就不提，正事照常答完。"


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


def signals(speech: Speech, now: datetime, state: CareState, settings: Settings) -> list[Hint]:
    """What there is to care about, the weightiest first."""
    care, found = settings.care, []
    now = now.astimezone(settings.zone)
    feeling = feeling_in(speech)
    if feeling in _FEELINGS:
        found.append(Hint(feeling, _FEELINGS[feeling], strong=feeling in LOW))
    if feeling is Feeling.GLAD:
        found.append(Hint("goodNews", "对方有好消息。真心替对方高兴，问一句细节"))
    going_to_bed = now - state.told.get(Event.BED, NEVER) < HOUR / 6
    late = rhythm.between(now.time(), care.in_chat_late_from, time(5))
    if late and not going_to_bed and OccasionKind.BEDTIME not in state.muted:
        found.append(Hint("late", "已经很晚了。轻轻提一句早点休息，别催", strong=True))
    if meal := _meal_due(now, state, settings):
        found.append(Hint("meal", f"到{meal}的点了。问一句吃了没"))
    if now - state.remembered.low_at < 24 * HOUR and state.remembered.low_at > state.cheered_at:
        found.append(Hint("lately", "对方最近有些累或者不安。问一句好点没有"))
    said = "" if about_software(speech) else pressing_matter(speech.text)
    if matter := said or state.remembered.pressing:
        found.append(Hint("focus", f"对方最近在忙{matter}的事。打打气，别添压力"))
    if state.turns_today + 1 >= care.in_chat_long_turns:
        found.append(Hint("longChat", "今天已经聊了很久。提一句喝口水、起来动一动"))
    return found


def choose(speech: Speech, now: datetime, state: CareState, settings: Settings) -> Hint | NoHint:
    care = settings.care
    if not care.in_chat:
        return NoHint.OFF
    if sum(now - at < HOUR for at in state.hinted) >= care.in_chat_per_hour:
        return NoHint.ENOUGH
    if now - max(state.hinted, default=NEVER) < timedelta(minutes=care.in_chat_gap_minutes):
        return NoHint.TOO_SOON
    if not (found := signals(speech, now, state, settings)):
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
