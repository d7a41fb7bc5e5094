"""Each minute: ask the gate, and if it opens, take the slot and hand her a thought."""

from dataclasses import dataclass

from fatfish.care import briefs, gate, memories, occasions, openers, store
from fatfish.care.gate import Moment
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, Kind, Opener
from fatfish.channels.dsh import presence
from fatfish.core import clock, journal
from fatfish.core.errors import BadInput
from fatfish.core.fish import Fish
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB, Chat
from fatfish.core.store import Change
from fatfish.models import budget, chat
from fatfish.mood import store as moods

HEARTBEAT = "chat.heartbeat"


@dataclass(frozen=True)
class Outlook:
    moment: Moment
    decision: gate.Decision
    way: Chat | Silence

    @property
    def silence(self) -> Silence | None:
        return self.decision.silence or (self.way if isinstance(self.way, Silence) else None)


def _way_to_the_owner(fish: Fish) -> Chat | Silence:
    """Never "the last chat": that could be someone else's."""
    settings = fish.settings
    if chat.lacks_key(fish) and not settings.care.dry_run:
        return Silence.NO_WORDS
    if settings.owner_qq_chat and "qq" not in fish.away:
        return settings.owner_qq_chat
    if settings.schedule.proactive_channel == "qq":
        return Silence.NO_WAY
    return presence.chat(fish) or WEB


def outlook(fish: Fish, state: CareState, *, owes_a_reply: bool) -> Outlook:
    now = clock.now()
    capped = not budget.has_room(fish, OWNER, "proactive")
    moment = Moment(
        now, state, fish.settings, moods.levels(fish, now)["value"], capped, owes_a_reply
    )
    return Outlook(moment, gate.decide(moment), _way_to_the_owner(fish))


def beat(fish: Fish, change: Change, *, owes_a_reply: bool) -> Line | None:
    """Returns her thought, for the inbox, if she is to speak."""
    with store.editing(fish, change) as state:
        openers.settle(fish, change, state)
        state.remembered = memories.gather(fish, clock.now())
        seen = outlook(fish, state, owes_a_reply=owes_a_reply)
        occasion = seen.decision.occasion
        if seen.silence is None and isinstance(seen.way, Chat):
            opener = Opener(
                id=occasion.id,
                kind=occasion.kind,
                at=seen.moment.now,
                origin=occasion.origin,
                expires=gate.last_moment(occasion, seen.moment),
                about=occasion.about if occasion.kind is Kind.DATES else "",
            )
            return _begin(fish, change, state, opener, seen.way)
        # Why no thought passes changes all day long; the log is for what she had meant to say.
        held = f"{occasion.id} {seen.silence}"
        if held != state.last_silence and (
            occasion.kind is not Kind.THOUGHT or seen.decision.silence is None
        ):
            state.last_silence = held
            store.note(fish, change, state, type="held", kind=occasion.kind, silence=seen.silence)
        return None


def say_now(fish: Fish, change: Change, state: CareState) -> Line | None:
    """The owner asks her to say something, which skips the gate. None in a dry run."""
    if not fish.settings.enabled:
        raise BadInput("she is switched off: turn on the setting `enabled`", "enabled")
    way, now = _way_to_the_owner(fish), clock.now()
    if way is Silence.NO_WORDS:
        raise BadInput("she has no model to speak with: set `llm.apiKey`", "llm.apiKey")
    if isinstance(way, Silence):
        field = "schedule.proactiveChannel"
        raise BadInput(f"QQ is not connected, and `{field}` allows nothing else", field)
    if not budget.has_room(fish, OWNER, "proactive"):
        raise BadInput("today's tokens are nearly spent: see `limits.dailyTokens`")
    openers.settle(fish, change, state, Silence.OWNER_SPOKE)  # two clicks are one message
    opener = Opener(id=new_id(), kind=Kind.ON_REQUEST, at=now, expires=now + occasions.WINDOW)
    return _begin(fish, change, state, opener, way)


def _begin(fish: Fish, change: Change, state: CareState, opener: Opener, way: Chat) -> Line | None:
    if fish.settings.care.dry_run:
        opener.state = "rehearsed"
        gate.take_slot(state, opener)
        store.note(fish, change, state, type="rehearsed", kind=opener.kind)
        return None
    journal.require_revision(change, OWNER, journal.revision(fish, OWNER))
    text = briefs.brief(opener.kind, _topic(fish, opener, state), _said_before(fish, opener, state))
    thought = Line.new(way, kind="proactive", text=text, source=openers.SOURCE)
    opener.turn = thought.id
    gate.take_slot(state, opener)
    return thought


def _topic(fish: Fish, opener: Opener, state: CareState) -> str:
    if opener.kind in (Kind.THOUGHT, Kind.ON_REQUEST):
        asked = {earlier.about for earlier in state.spoken()}
        fresh = (memory for memory in memories.topics(fish, opener.at) if memory.id not in asked)
        opener.about = next((memory.id for memory in fresh), "")
    return memories.text_of(fish, opener.about) if opener.about else ""


def _said_before(fish: Fish, opener: Opener, state: CareState) -> list[str]:
    """The last thing she said first, and the last few on this occasion."""
    sent = [earlier for earlier in state.openers if earlier.state == "sent"]
    alike = [earlier for earlier in sent if earlier.kind is opener.kind]
    ids = dict.fromkeys(earlier.line for earlier in (*alike[-3:], *sent[-1:]))
    return [line.text for line in journal.get(fish, OWNER, ids)]
