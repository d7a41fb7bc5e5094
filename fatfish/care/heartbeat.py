"""Each minute: ask the gate, and if it opens, take the slot and hand her a thought."""

from dataclasses import dataclass

from fatfish.care import briefs, gate, memories, occasions, openers, reading, store
from fatfish.care.gate import Moment
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.core import clock, inbox, journal
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.ids import new_id
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat
from fatfish.core.store import Change
from fatfish.models import budget, chat
from fatfish.mood import store as moods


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


def outlook(app: App, state: CareState) -> Outlook:
    now = clock.now()
    owes_a_reply = any(not item.is_thought for item in inbox.waiting(app, OWNER))
    capped = not budget.has_room(app, OWNER, "proactive")
    moment = Moment(now, state, app.settings, moods.levels(app, now)["value"], capped, owes_a_reply)
    return Outlook(moment, gate.decide(moment), _way_to_the_owner(app))


def beat(app: App, job: Job) -> None:
    """The job `chat.heartbeat`. The slot and the thought are one write."""
    with job.change() as change, store.editing(app, change) as state:
        openers.settle(app, change, state)
        state.remembered = memories.gather(app, clock.now(), state.texts("topic"))
        seen = outlook(app, state)
        occasion = seen.decision.occasion
        if seen.silence is None and isinstance(seen.way, Chat):
            if reading.holds_her_back(app, change):
                return
            opener = Opener(
                id=occasion.id,
                kind=occasion.kind,
                at=seen.moment.now,
                origin=occasion.origin,
                expires=gate.last_moment(occasion, seen.moment),
                about=occasion.about if occasion.kind in (OccasionKind.DATES, *gate.LIFE) else "",
            )
            _begin(app, change, state, opener, seen.way)
            return
        # Why no thought passes changes all day long; the log is for what she had meant to say.
        held = f"{occasion.id} {seen.silence}"
        if held != state.last_silence and (
            occasion.kind is not OccasionKind.THOUGHT or seen.decision.silence is None
        ):
            state.last_silence = held
            store.note(app, change, state, "held", kind=occasion.kind, silence=seen.silence)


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
        store.note(app, change, state, "rehearsed", kind=opener.kind)
        return None
    journal.require_revision(change, OWNER, journal.revision(app, OWNER))
    text = briefs.brief(app, opener, state)
    thought = Line.new(way, kind="proactive", text=text, source=openers.SOURCE)
    opener.turn = thought.id
    gate.take_slot(state, opener)
    inbox.put(change, OWNER, InboxItem(line=thought, arrived=clock.now()))
    return thought
