"""The one gate for speaking first. Every answer is a reason."""

from dataclasses import dataclass
from datetime import datetime, time, timedelta

from fatfish.care import concern, hours, occasions, rhythm, routine
from fatfish.care.occasions import EVENTS, Occasion
from fatfish.care.reasons import Silence
from fatfish.care.routine import Event, Origin
from fatfish.care.sayings import DAY_OFF, MEAL
from fatfish.care.state import NEVER, CareState, OccasionKind, Opener
from fatfish.core.settings import Settings

NEED_NO_ANSWER = (OccasionKind.DATES, OccasionKind.BEDTIME)
LIFE = (OccasionKind.BEFORE_EVENT, OccasionKind.AFTER_EVENT)
KEEP_THEIR_SLOT = (*NEED_NO_ANSWER, *LIFE)
MOST_LIFE_A_DAY = 2
SMALL_TALK = (*EVENTS, OccasionKind.THOUGHT)
BY_THE_CLOCK = tuple(set(EVENTS) - {OccasionKind.MORNING, OccasionKind.BEDTIME})
DAYS_UNTIL_SHE_WAITS = 7
TRIED = (Silence.CHOSE_SILENCE, Silence.NO_WORDS, Silence.UNDELIVERED)
CLOSE_TOGETHER = timedelta(minutes=75)
PAUSE = timedelta(minutes=20)  # after a try that came to nothing
AFTER_SILENCE = timedelta(hours=2)  # she has just judged that it is no time to speak
HISTORY = timedelta(days=7)

_NOT_AGAIN_FOR = {OccasionKind.LONG_SILENCE: 60, OccasionKind.COMFORT: 14}  # hours
# What makes an occasion needless, and how many hours before its window that still counts.
_TOLD: dict[OccasionKind, dict[str, float]] = {
    OccasionKind.MORNING: {Event.WAKE: 6, Event.WORK: 6},
    OccasionKind.BEFORE_WORK: {Event.WORK: 4, DAY_OFF: 8},
    OccasionKind.LUNCH: {Event.LUNCH: 4, MEAL: 1.5},
    OccasionKind.OFF_WORK: {Event.OFF_WORK: 5, DAY_OFF: 16},
    OccasionKind.DINNER: {Event.DINNER: 4, MEAL: 2.5},
    OccasionKind.BEDTIME: {Event.BED: 4},
}


@dataclass(frozen=True)
class Moment:
    """Everything that one decision rests on."""

    now: datetime
    state: CareState
    settings: Settings
    mood: float = 70
    spending_capped: bool = False
    owes_a_reply: bool = False

    @property
    def local(self) -> datetime:
        return self.now.astimezone(self.settings.zone)


@dataclass(frozen=True)
class Decision:
    occasion: Occasion
    silence: Silence | None  # None: she speaks


def allowance_now(at: Moment) -> int:
    allowance = at.state.allowance(at.settings)
    return min(allowance, 1) if at.state.days_away(at.now) else allowance


def standing_limit(occasion: Occasion, at: Moment) -> Silence | None:
    """The hard limits that are asked again just before sending."""
    schedule = at.settings.schedule
    if not (at.settings.enabled and schedule.enabled):
        return Silence.OFF
    insists = occasion.kind is OccasionKind.CHECK_IN and not concern.was_declined(at.state)
    if at.state.stopped and not insists:
        return Silence.ASKED_TO_STOP
    if schedule.max_pokes_per_day == 0:
        return Silence.NO_ALLOWANCE
    if schedule.poke_chance == 0:
        return Silence.NO_CHANCE
    if insists:
        return None
    if at.now < at.state.quiet_until:
        return Silence.QUIET
    if any(hours.parse(span).covers(at.local, at.settings.care) for span in at.state.hours):
        return Silence.OFF_HOURS
    return occasions.closed_at(occasion, at.local.time(), at.settings)


def hard_limit(occasion: Occasion, at: Moment) -> Silence | None:
    state, settings = at.state, at.settings
    if limit := standing_limit(occasion, at):
        return limit
    if at.spending_capped and occasion.kind is not OccasionKind.CHECK_IN:
        return Silence.SPENDING_CAP
    if state.waiting():
        return Silence.TOO_SOON
    if occasion.kind is not OccasionKind.CHECK_IN:
        if state.days_away(at.now) >= DAYS_UNTIL_SHE_WAITS:
            return Silence.WAITING
        if len(state.spoken_today(at.now, settings)) >= allowance_now(at):
            return Silence.DAILY_CAP
        if any(at.now - opener.at < state.gap(settings) for opener in state.unasked()):
            return Silence.TOO_SOON
    idle = timedelta(minutes=settings.schedule.poke_min_idle_minutes)
    if at.owes_a_reply or at.now - state.chatted_at < idle:
        return Silence.JUST_CHATTED
    return None


def last_moment(occasion: Occasion, at: Moment) -> datetime:
    """When words for it must have left: its window closes, she falls asleep, or night comes."""
    minute = at.local.replace(second=0, microsecond=0)
    closed = occasions.closed_hours(occasion, at.settings).values()
    starts = (rhythm.minutes_from(minute.time(), start) for start, end in closed if start != end)
    ends = (minute + timedelta(minutes=wait) for wait in starts)
    return min(occasion.closes, minute + occasions.WINDOW, *ends)


def _already_told(occasion: Occasion, at: Moment) -> bool:
    if occasion.kind is OccasionKind.MORNING and occasion.origin is not Origin.SET:
        heard = at.state.heard_at.astimezone(at.settings.zone)
        if heard.date() == occasion.day and routine.DAWN <= heard.time() < time(12):
            return True
    return any(
        at.state.told.get(topic, NEVER) > occasion.opens - timedelta(hours=span)
        for topic, span in _TOLD.get(occasion.kind, {}).items()
    )


def _said_lately(occasion: Occasion, at: Moment) -> bool:
    """The same words at the same hour every day is a machine's way."""
    ago = [at.now - o.at for o in at.state.spoken() if o.kind is occasion.kind]
    if rest := _NOT_AGAIN_FOR.get(occasion.kind):
        return any(span < timedelta(hours=rest) for span in ago)
    if occasion.kind not in EVENTS or occasion.origin is Origin.SET:
        return False
    just_spoke = any(
        timedelta(0) < occasion.opens - o.at < CLOSE_TOGETHER for o in at.state.unasked()
    )
    if (
        just_spoke
        and occasion.kind is not OccasionKind.BEDTIME
        and any(span.days < 4 for span in ago)
    ):
        return True
    earlier = {f"{occasion.day - timedelta(days=n)}:{occasion.kind}" for n in (1, 2)}
    two_days_running = earlier <= {o.id for o in at.state.spoken()}
    skip_chance = 0.3 if occasion.kind is OccasionKind.BEDTIME else 0.7
    return two_days_running and at.state.dice("skip", occasion.id).random() < skip_chance


def _has_had_its_turn(occasion: Occasion, at: Moment) -> bool:
    """One word about meals and work a day; and while she is worried, one light word of any kind."""
    if concern.stands(at.state, at.now):
        sharing = SMALL_TALK
    else:
        sharing = () if at.settings.schedule.proactive_frequency == "chatty" else BY_THE_CLOCK
    if occasion.kind not in sharing or occasion.origin is Origin.SET:
        return False
    return any(
        opener.kind in sharing
        and opener.origin is not Origin.SET
        and opener.at.astimezone(at.settings.zone).date() == occasion.day
        and (opener.state != "dropped" or opener.dropped_for is Silence.CHOSE_SILENCE)
        for opener in at.state.openers
    )


def _is_too_light(occasion: Occasion, at: Moment) -> bool:
    """For a day after a crisis the check-in takes the place of all that is lighter."""
    began = concern.check_in_from(at.state)
    is_light = occasion.kind in (*SMALL_TALK, OccasionKind.COMFORT, OccasionKind.LONG_SILENCE)
    if began is None:
        return False
    event = at.state.remembered.events.get(occasion.about)
    if event and abs(event.said_at - began) < occasions.JUST_TOLD:
        return True  # it may be the crisis itself, which is not asked about like an exam
    return is_light and max(at.now, occasion.opens) - began < occasions.DAY


def ruled_out(occasion: Occasion, at: Moment) -> Silence | None:
    """Why an occasion will not come today, whatever the hour."""
    for opener in (opener for opener in at.state.openers if opener.id == occasion.id):
        if opener.state != "dropped":
            return Silence.DONE
        if opener.dropped_for in TRIED and occasion.kind is not OccasionKind.CHECK_IN:
            is_recent = at.now - opener.at < (occasion.closes - occasion.opens) / 2
            if is_recent or opener.dropped_for is Silence.CHOSE_SILENCE:
                return opener.dropped_for
    if not occasions.switched_on(occasion.kind, at.state, at.settings):
        return Silence.SWITCHED_OFF
    if _is_too_light(occasion, at):
        return Silence.CONCERNED
    if _already_told(occasion, at):
        return Silence.ALREADY_TOLD
    if reason := occasions.impossible(occasion, at.settings):
        return reason
    if at.now >= occasion.closes:
        return Silence.LAPSED
    if occasion.kind in SMALL_TALK and at.state.days_away(at.now):
        return Silence.AWAY
    is_enough = _said_lately(occasion, at) or _has_had_its_turn(occasion, at)
    return Silence.NOT_EVERY_DAY if is_enough else None


def _said_good_night(at: Moment) -> bool:
    said = at.state.told.get(Event.BED, NEVER)
    return (
        routine.believable(Event.BED, said.astimezone(at.settings.zone).time())
        and at.state.heard_at - said < timedelta(minutes=10)
        and at.now - said < timedelta(hours=6)
    )


def _bad_moment(occasion: Occasion, at: Moment) -> Silence | None:
    state, kind = at.state, occasion.kind
    for opener in (one for one in state.openers if one.dropped_for in TRIED):
        wait = PAUSE  # or each beat would cost a request
        if opener.dropped_for is Silence.CHOSE_SILENCE and kind is not OccasionKind.CHECK_IN:
            wait = occasions.WINDOW if occasion.origin is Origin.SET else AFTER_SILENCE
        if at.now - opener.at < wait and opener.kind is not OccasionKind.ON_REQUEST:
            return opener.dropped_for
    if kind is OccasionKind.CHECK_IN:
        is_late = at.now - occasion.opens > 2 * occasions.WINDOW
        at_night = rhythm.night_silence(at.local.time(), at.settings.care)
        return Silence.NIGHT if is_late and at_night else None
    if state.busy[0] <= at.now < state.busy[1]:
        return Silence.BUSY
    if occasion.origin is Origin.SET:  # the owner asked for this one
        return None
    if _said_good_night(at):
        return Silence.OWNER_ASLEEP
    if kind is not OccasionKind.BEDTIME and occasions.owner_sleeps(at.now, state, at.settings):
        return Silence.OWNER_ASLEEP
    unanswered = sum(o.at > state.heard_at for o in state.spoken_today(at.now, at.settings))
    if kind not in NEED_NO_ANSWER and unanswered >= (1 if kind is OccasionKind.THOUGHT else 2):
        return Silence.UNANSWERED
    return None


def _crowds_out(occasion: Occasion, ahead: list[Occasion], at: Moment) -> Silence | None:
    """Speaking now must not cost a weightier occasion its slot, or leave it inside the gap."""
    if occasion.kind is OccasionKind.CHECK_IN:
        return None
    today = at.state.spoken_today(at.now, at.settings)
    free_again = at.now + at.state.gap(at.settings)
    room_for_life = MOST_LIFE_A_DAY - sum(opener.kind in LIFE for opener in today)
    if occasion.kind in LIFE and room_for_life <= 0:
        return Silence.NOT_EVERY_DAY
    weightier = (o for o in ahead if o.kind in KEEP_THEIR_SLOT and _rank(o) < _rank(occasion))
    kept = [o for o in weightier if o.kind not in LIFE or room_for_life > 0]
    owed = [o for o in kept if o.due.date() <= at.local.date()]
    life = [o for o in owed if o.kind in LIFE][:room_for_life]
    if len(today) + len(life) + sum(o.kind not in LIFE for o in owed) >= allowance_now(at):
        return Silence.SLOT_KEPT
    if life and occasion.kind in SMALL_TALK and occasion.origin is not Origin.SET:
        # One more message left unanswered would use up her patience before the event's turn.
        unanswered = any(opener.at > at.state.heard_at for opener in today)
        if unanswered or any(other.due <= free_again for other in life):
            return Silence.SLOT_KEPT
    if any(free_again >= other.closes - timedelta(minutes=5) for other in kept):
        return Silence.SLOT_KEPT
    if occasion.kind is OccasionKind.BEFORE_WORK and occasion.origin is not Origin.SET:
        greeting = (o for o in ahead if o.kind is OccasionKind.MORNING and o.opens <= at.now)
        return Silence.OCCASION_SOON if any(greeting) else None
    if occasion.kind is OccasionKind.THOUGHT:
        ago = [at.now - opener.at for opener in today if opener.kind is OccasionKind.THOUGHT]
        if len(ago) >= occasions.MOST_THOUGHTS[at.settings.schedule.proactive_frequency]:
            return Silence.ENOUGH_THOUGHTS
        if any(span < 3 * at.state.gap(at.settings) for span in ago):
            return Silence.TOO_SOON
        if any(other.due <= free_again for other in ahead):
            return Silence.OCCASION_SOON
    return None


def _rank(occasion: Occasion) -> int:
    return list(OccasionKind).index(occasion.kind)


def held_back(occasion: Occasion, ahead: list[Occasion], at: Moment) -> Silence | None:
    return hard_limit(occasion, at) or _bad_moment(occasion, at) or _crowds_out(occasion, ahead, at)


def decide(at: Moment) -> Decision:
    """Speak, or give the reason that held back the weightiest thing she had to say."""
    day = [(o, ruled_out(o, at)) for o in occasions.around(at.now, at.state, at.settings)]
    ahead = [occasion for occasion, reason in day if reason is None]
    due = sorted(
        ((o, reason) for o, reason in day if o.due <= at.now < o.closes),
        key=lambda pair: (pair[1] is not None, _rank(pair[0])),
    )
    decisions = [
        Decision(o, reason or held_back(o, ahead, at))
        for o, reason in due
        if reason is not Silence.DONE
    ]

    thought = occasions.passing_thought(at.local)
    silence = held_back(thought, ahead, at) or ruled_out(thought, at)
    if silence is None:
        days = at.state.days_talked
        chance = occasions.chance_of_a_thought(at.local.time(), at.mood, days, at.settings)
        if at.state.dice(thought.id).random() >= chance:
            silence = Silence.NOTHING_TO_SAY
    decisions.append(Decision(thought, silence))
    return next((d for d in decisions if d.silence is None), decisions[0])


def limit_on_all(at: Moment) -> Silence | None:
    """The hard limit, if any, that holds just now whatever the occasion."""
    return hard_limit(occasions.passing_thought(at.local), at)


def take_slot(state: CareState, opener: Opener) -> None:
    kept = (o for o in state.openers if opener.at - o.at < HISTORY and o.id != opener.id)
    state.openers = [*kept, opener]
