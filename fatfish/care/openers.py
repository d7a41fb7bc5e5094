"""An opener between the gate and the owner: still wanted, sent at last, or dropped."""

from datetime import datetime

from fatfish.care import concern, gate, occasions, store
from fatfish.care.occasions import Occasion
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, OccasionKind, Opener
from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.channel import reason
from fatfish.core.errors import Conflict
from fatfish.core.line import Line
from fatfish.core.scope import OWNER
from fatfish.core.store import Change
from fatfish.outbox import post, rows

HEARTBEAT = "chat.heartbeat"
SENT = HEARTBEAT, "sent"  # the job that notes what became of her words
SOURCE = "care"  # marks the thoughts that came through the gate


def _why_not_now(app: App, opener: Opener, state: CareState, now: datetime) -> Silence | None:
    if now >= opener.expires:
        return Silence.LAPSED if opener.line else Silence.NO_WORDS
    if opener.kind is OccasionKind.ON_REQUEST:
        return None
    if opener.kind is OccasionKind.CHECK_IN and not state.concerns:
        return Silence.FORGOTTEN
    if not occasions.switched_on(opener.kind, state, app.settings):
        return Silence.SWITCHED_OFF
    occasion = Occasion(opener.kind, now.date(), opener.at, opener.expires, now, opener.origin)
    return gate.standing_limit(occasion, gate.Moment(now, state, app.settings))


def _drop(app: App, change: Change, state: CareState, opener: Opener, why: Silence) -> None:
    opener.state, opener.dropped_for = "dropped", why
    store.note(app, change, state, "dropped", kind=opener.kind, silence=why)


def settle(app: App, change: Change, state: CareState, drop_for: Silence | None = None) -> None:
    """Find out what became of each waiting opener, and drop those that should no longer go."""
    for opener in state.waiting():
        reply = f"{OWNER}:{opener.line}"
        first = next(iter(rows.of_reply(app, reply)), None) if opener.line else None
        if first and first.state in ("sent", "sending", "unknown"):
            opener.state = "sent"
            opener.at = clock.from_stamp(first.tried_at or first.created_at)
            store.note(app, change, state, "spoke", kind=opener.kind, line=opener.line)
        elif first and first.state != "queued":
            _drop(app, change, state, opener, Silence.UNDELIVERED)
        elif why := drop_for or _why_not_now(app, opener, state, clock.now()):
            if first:
                post.withdraw(app, change, reply, reason(why.zh, why.en))
            _drop(app, change, state, opener, why)


def standing(app: App, thought: Line) -> Opener | None:
    """The opener behind a thought, if it should still go."""
    state = store.load(app)
    opener = next((opener for opener in state.waiting() if opener.turn == thought.id), None)
    return None if opener is None or _why_not_now(app, opener, state, clock.now()) else opener


def worded(app: App, change: Change, thought: Line, words: Line | None) -> None:
    """Her turn has ended, with the words that she found or with none."""
    with store.editing(app, change) as state:
        unworded = (one for one in state.waiting() if one.turn == thought.id and not one.line)
        if not (opener := next(unworded, None)):
            if words:  # dropped an instant ago, after the turn last asked
                raise Conflict
        elif words:
            opener.line = words.id
        elif why := _why_not_now(app, opener, state, clock.now()):
            _drop(app, change, state, opener, why)
        elif opener.kind is OccasionKind.CHECK_IN:  # the one opener that may not be left unsaid
            fixed = Line.new(thought.chat, role="assistant", kind="proactive", turn=thought.id)
            fixed, opener.line = fixed.but(text=concern.CHECK_IN), fixed.id
            post.say(app, change, OWNER, fixed, "proactive", expires=opener.expires, notify=SENT)
        else:
            _drop(app, change, state, opener, Silence.CHOSE_SILENCE)


def without_model(app: App, change: Change, thought: Line) -> None:
    """The check-in waits only a little for a model. Any other opener waits until it lapses."""
    opener = standing(app, thought) if clock.now() - thought.at >= concern.WAITS else None
    if opener and opener.kind is OccasionKind.CHECK_IN:
        worded(app, change, thought, None)
        inbox.take_out(change, OWNER, [thought.id])
