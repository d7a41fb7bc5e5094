"""Her rhythm and her care in a turn, and the turns that she starts herself."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from fatfish.care import (
    concern,
    forgetting,
    heartbeat,
    hints,
    openers,
    presence,
    reading,
    rhythm,
    store,
    wishes,
)
from fatfish.care.commands import COMMANDS
from fatfish.care.hints import Hint, NoHint
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, OccasionKind, Person
from fatfish.care.tools import TOOLS
from fatfish.core import clock, danger, inbox
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.erasure import Erasure, Item
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change, Read
from fatfish.core.turn import Block, Keep, Turn
from fatfish.outbox import post
from fatfish.persona import voice

WISHES_TITLE = "称呼，和对方提过的要求（前后冲突以后面的为准；对方可能有危险时，安全优先）"


class Care(Capability):
    tools, commands = TOOLS, COMMANDS

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        if scope.is_owner and line.verified:
            with store.editing(app, change) as state:
                openers.settle(app, change, state, Silence.OWNER_SPOKE)
                sent_at = min(line.at, clock.now())  # the bridge's clock may run ahead
                presence.hear(line.text, sent_at, state, app.settings)

    def commanded(self, app: App, change: Change, line: Line) -> None:
        with store.editing(app, change) as state:  # the owner is here, if not chatting
            presence.note(line.at, state, app.settings)

    def standing(self, app: App, turn: Turn) -> Iterator[Block]:
        if turn.scope.is_group:
            return
        person, _ = store.alone_with(app, turn.scope)
        asked = list(wishes.standing(person, None, app.settings))
        items = [wishes.spoken(w) for w in asked if not (turn.scope.is_owner and w.kind == "call")]
        if turn.scope.is_owner:
            items.insert(0, voice.address(app.settings, "".join(person.texts("call"))))
        if items:
            yield Block(WISHES_TITLE, items, Keep.PROFILE)

    def still_wanted(self, app: App, change: Change, turn: Turn) -> bool:
        if not (turn.thought and turn.thought.source == openers.SOURCE):
            return True
        if opener := openers.standing(app, turn.thought):
            turn.expires, turn.notify = opener.expires, (heartbeat.HEARTBEAT, "sent")
        return opener is not None

    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        return store.reads(turn.scope, turn.lines)

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        settings, (people, state) = app.settings, store.speakers(turn.scope, turn.read)
        worrying = [person for person in people if concern.stands(person, turn.now)]
        turn.concerned = bool(worrying)
        # A turn that answers several members is the prompt of them all.
        if worrying and not (turn.scope.is_group and len({n.speaker for n in turn.lines}) > 1):
            yield concern.note(app, turn, worrying[0])
        if turn.scope.is_group:
            yield from _members_wishes(app, turn, people)
        elif state and turn.lines:
            asked = wishes.standing(Person(), state, settings)
            if kept := "；".join(map(wishes.spoken, asked)):
                yield f"对方要求过，系统已在照办（对方改主意就用 fish_wish）：{kept}。"
        if not (is_grave := turn.may_mean_danger):
            yield rhythm.describe(turn.now.astimezone(settings.zone).time(), settings.schedule)
        if state and _is_the_owner(turn):
            hint = NoHint.DANGER if is_grave else hints.choose(turn.now, state, settings)
            if isinstance(hint, Hint):
                turn.notes["care"] = {"hint": vars(hint)}
                yield hint.line
            else:
                turn.notes["care"] = {"noHint": hint.value}

    def without_model(self, app: App, change: Change, turn: Turn) -> None:
        concern.offer_help(app, change, turn)
        if turn.thought and turn.now - turn.thought.at >= concern.WAITS:
            _check_in_unaided(app, change, turn.thought)
        if turn.was_refused:  # a service's filter refuses just such talk, and that must not hide it
            for line in turn.lines:
                if line.verified and danger.may_be_in(line.content):
                    concern.raise_for(app, change, turn.scope, line)

    def amend(self, app: App, turn: Turn, reply: str) -> str:
        """The check-in is the one opener that the model may not leave unsaid."""
        opener = openers.standing(app, turn.thought) if turn.thought and not reply else None
        return concern.CHECK_IN if opener and opener.kind is OccasionKind.CHECK_IN else reply

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        notes = turn.notes.get("care", {})
        if turn.thought:
            if turn.thought.source == openers.SOURCE:
                openers.worded(app, change, turn.thought, reply)
            return
        if "hint" in notes:
            with store.editing(app, change, guarded=False) as state:
                hints.note_given(notes["hint"]["signal"], turn.now, state)
        if _is_the_owner(turn):
            store.count_turn(change)
        reading.after_turn(app, change, turn, reply)

    def kept(self, app: App, scope: Scope, since: datetime) -> Iterator[Item]:
        return forgetting.kept(app, scope)

    def forget(self, app: App, erasure: Erasure) -> None:
        forgetting.forget(app, erasure)


def _check_in_unaided(app: App, change: Change, thought: Line) -> None:
    opener = openers.standing(app, thought)
    if opener and opener.kind is OccasionKind.CHECK_IN:
        words = Line.new(thought.chat, role="assistant", kind="proactive", text=concern.CHECK_IN)
        post.say(app, change, OWNER, words, "proactive", notify=(heartbeat.HEARTBEAT, "sent"))
        openers.worded(app, change, thought, words)
        inbox.take_out(change, OWNER, [thought.id])


def _is_the_owner(turn: Turn) -> bool:
    return turn.scope.is_owner and any(line.verified for line in turn.lines)


def _members_wishes(app: App, turn: Turn, people: list[Person]) -> Iterator[str]:
    speakers = {line.speaker: person for line, person in zip(turn.lines, people, strict=True)}
    for speaker, person in speakers.items():
        asked = wishes.standing(person, None, app.settings)
        kept = [wish for wish in asked if not (wish.kind == "style" and turn.may_mean_danger)]
        if words := "；".join(map(wishes.spoken, kept)):
            yield f"群友({speaker.rpartition(':')[2]})提过的要求，只对这一个人适用：{words}。"


def owes_a_reply(app: App) -> bool:
    return any(not item.is_thought for item in inbox.waiting(app, OWNER))


def beat(app: App, job: Job) -> None:
    """The job `chat.heartbeat`. The slot and the thought are one write."""
    with job.change() as change:
        if thought := heartbeat.beat(app, change, owes_a_reply=owes_a_reply(app)):
            inbox.put(change, OWNER, InboxItem(line=thought, arrived=clock.now()))


def say_now(app: App) -> Line | None:
    def begin(change: Change, state: CareState) -> Line | None:
        if thought := heartbeat.say_now(app, change, state):
            inbox.put(change, OWNER, InboxItem(line=thought, arrived=clock.now()))
        return thought

    return store.update(app, begin)
