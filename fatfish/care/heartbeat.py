"""Each minute: ask the gate, and if it opens, take the slot and hand her a thought."""

from dataclasses import dataclass
from datetime import timedelta

from fatfish.care import briefs, concern, gate, memories, occasions, openers, reading, store
from fatfish.care.gate import Moment
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat
from fatfish.core.store import Change
from fatfish.models import budget, chat
from fatfish.mood import store as moods
from fatfish.promises import store as promises

HEARTBEAT = reading.HEARTBEAT
FOLLOW_UP_NEAR = timedelta(days=2)
_NEAR_DAYS = {-2: "，前天", -1: "，昨天", 0: "，今天", 1: "，明天"}


@dataclass(frozen=True)
class Outlook:
    moment: Moment
    decision: gate.Decision
    way: Chat | Silence

    @property
    def silence(self) -> Silence | None:
        return self.decision.silence or (self.way if isinstance(self.way, Silence) else None)


def _way_to_the_owner(app: App) -> Chat | Silence:
    """Never "the last chat": that could be someone else's."""
    settings = app.settings
    if chat.lacks_key(app) and not settings.care.dry_run:
        return Silence.NO_WORDS
    for name, channel in app.channels.items():
        is_wanted = settings.schedule.proactive_channel in ("auto", channel.title.lower())
        way = channel.owner_chat(app) if is_wanted and name not in app.away else None
        if way and channel.reaches(app, way, clock.now()):
            return way
    return Silence.NO_WAY


def outlook(app: App, state: CareState, *, owes_a_reply: bool) -> Outlook:
    now = clock.now()
    capped = not budget.has_room(app, OWNER, "proactive")
    moment = Moment(now, state, app.settings, moods.levels(app, now)["value"], capped, owes_a_reply)
    return Outlook(moment, gate.decide(moment), _way_to_the_owner(app))


def beat(app: App, change: Change, *, owes_a_reply: bool) -> Line | None:
    """Returns her thought, for the inbox, if she is to speak."""
    with store.editing(app, change) as state:
        openers.settle(app, change, state)
        state.remembered = memories.gather(app, clock.now(), state.person.texts("topic"))
        seen = outlook(app, state, owes_a_reply=owes_a_reply)
        occasion = seen.decision.occasion
        if seen.silence is None and isinstance(seen.way, Chat):
            if reading.holds_her_back(app, change):
                return None
            opener = Opener(
                id=occasion.id,
                kind=occasion.kind,
                at=seen.moment.now,
                origin=occasion.origin,
                expires=gate.last_moment(occasion, seen.moment),
                about=occasion.about if occasion.kind in (OccasionKind.DATES, *gate.LIFE) else "",
            )
            return _begin(app, change, state, opener, seen.way)
        # Why no thought passes changes all day long; the log is for what she had meant to say.
        held = f"{occasion.id} {seen.silence}"
        if held != state.last_silence and (
            occasion.kind is not OccasionKind.THOUGHT or seen.decision.silence is None
        ):
            state.last_silence = held
            store.note(app, change, state, type="held", kind=occasion.kind, silence=seen.silence)
        return None


def say_now(app: App, change: Change, state: CareState) -> Line | None:
    """The owner asks her to say something, which skips the gate. None in a dry run."""
    if not app.settings.enabled:
        raise BadInput(
            "she is switched off: turn on the setting `enabled`",
            "enabled",
            zh="总开关关着，先到「设置」里打开",
        )
    way, now = _way_to_the_owner(app), clock.now()
    if way is Silence.NO_WORDS:
        raise BadInput(
            "she has no model to speak with: set `llm.apiKey`",
            "llm.apiKey",
            zh="还没有填模型密钥，她说不了话",
        )
    if isinstance(way, Silence):
        field = "schedule.proactiveChannel"
        raise BadInput(
            f"the one channel that `{field}` allows is not connected",
            field,
            zh="设置里只让她在一个地方找你，而那里现在没连上",
        )
    if not budget.has_room(app, OWNER, "proactive"):
        raise BadInput(
            "today's tokens are nearly spent: see `limits.dailyTokens`",
            zh="今天的 token 快用完了，她先不主动说话。上限在「设置」的「模型」里",
        )
    openers.settle(app, change, state, Silence.OWNER_SPOKE)  # two clicks are one message
    opener = Opener(
        id=new_id(), kind=OccasionKind.ON_REQUEST, at=now, expires=now + occasions.WINDOW
    )
    return _begin(app, change, state, opener, way)


def _begin(app: App, change: Change, state: CareState, opener: Opener, way: Chat) -> Line | None:
    if app.settings.care.dry_run:
        opener.state = "rehearsed"
        gate.take_slot(state, opener)
        store.note(app, change, state, type="rehearsed", kind=opener.kind)
        return None
    journal.require_revision(change, OWNER, journal.revision(app, OWNER))
    topic, said_before = _topic(app, opener, state), _said_before(app, opener, state)
    concerned = concern.stands(state.person, opener.at)
    text = briefs.brief(
        opener.kind, topic, said_before, _follow_ups(app, opener), concerned=concerned
    )
    thought = Line.new(way, kind="proactive", text=text, source=openers.SOURCE)
    opener.turn = thought.id
    gate.take_slot(state, opener)
    return thought


def _topic(app: App, opener: Opener, state: CareState) -> str:
    if opener.kind is OccasionKind.COMFORT:
        return "".join(line.content for line in journal.get(app, OWNER, [state.hurt_line]))
    if opener.kind in (OccasionKind.THOUGHT, OccasionKind.ON_REQUEST):
        asked = {earlier.about for earlier in state.spoken()}
        news = memories.news(app, opener.at, state.person.texts("topic"))
        opener.about = next((memory.id for memory in news if memory.id not in asked), "")
    text = memories.text_of(app, opener.about) if opener.about else ""
    if text and (event := state.remembered.events.get(opener.about)):
        day = event.last if opener.kind is OccasionKind.AFTER_EVENT else event.first
        away = (day - opener.at.astimezone(app.settings.zone).date()).days
        text += f"（日子是{day.month}月{day.day}日{_NEAR_DAYS.get(away, '')}）"
    return text


def _follow_ups(app: App, opener: Opener) -> list[str]:
    """Those near enough in time to be about the event that she would ask after."""
    if opener.kind is not OccasionKind.AFTER_EVENT:
        return []
    held = (one for one in promises.listed(app, OWNER, "all") if one.kind != "reminder")
    return [
        one.text
        for one in held
        if (at := one.due if one.is_open else clock.from_stamp(one.fired_at))
        and abs(at - opener.at) <= FOLLOW_UP_NEAR
    ]


def _said_before(app: App, opener: Opener, state: CareState) -> list[str]:
    """The last thing she said first, and the last few on this occasion."""
    sent = [earlier for earlier in state.openers if earlier.state == "sent"]
    alike = [earlier for earlier in sent if earlier.kind is opener.kind]
    ids = dict.fromkeys(earlier.line for earlier in (*alike[-3:], *sent[-1:]))
    return [line.text for line in journal.get(app, OWNER, ids)]
