"""Her rhythm and her care in a turn, and the turns that she starts herself."""

from collections.abc import Iterator, Sequence

from fatfish.care import (
    concern,
    forgetting,
    hints,
    openers,
    presence,
    reading,
    rhythm,
    store,
    wishes,
)
from fatfish.care.hints import Hint, NoHint
from fatfish.care.reasons import Silence
from fatfish.care.state import CareState, Person
from fatfish.care.tools import COMMANDS, TOOLS
from fatfish.core import clock, danger
from fatfish.core.app import App
from fatfish.core.capability import Capability
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Read
from fatfish.core.turn import Block, Keep, Turn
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
        person = store.alone_with(app, turn.scope)
        items = [
            wishes.spoken(asked)
            for asked in person.requests
            if not (turn.scope.is_owner and asked.kind == "call")
        ]
        if turn.scope.is_owner:
            items.insert(0, voice.address(app.settings, "".join(person.texts("call"))))
        if items:
            yield Block(WISHES_TITLE, items, Keep.PROFILE)

    def still_wanted(self, app: App, change: Change, turn: Turn) -> bool:
        if not (turn.thought and turn.thought.source == openers.SOURCE):
            return True
        if opener := openers.standing(app, turn.thought):
            turn.expires, turn.notify = opener.expires, openers.SENT
        return opener is not None

    def reads(self, app: App, turn: Turn) -> Sequence[Read]:
        return store.reads(turn.scope, turn.lines)

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        settings, people = app.settings, store.speakers(turn.scope, turn.read)
        state = next((one for one in people if isinstance(one, CareState)), None)
        worrying = [person for person in people if concern.stands(person, turn.now)]
        turn.concerned = bool(worrying)
        # A turn that answers several members is the prompt of them all.
        if worrying and not (turn.scope.is_group and len({n.speaker for n in turn.lines}) > 1):
            yield concern.note(app, turn, worrying[0])
        if turn.scope.is_group:
            yield from _members_wishes(turn, people)
        elif state and turn.lines and (limits := list(wishes.limits(state, settings))):
            kept = "；".join(map(wishes.spoken, limits))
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
        if turn.thought:
            openers.without_model(app, change, turn.thought)
        for line in turn.lines:  # a service's filter refuses just such talk, and must not hide it
            if turn.was_refused and line.verified and danger.may_be_in(line.content):
                concern.raise_for(app, change, turn.scope, line)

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

    kept = staticmethod(forgetting.kept)
    forget = staticmethod(forgetting.forget)


def _is_the_owner(turn: Turn) -> bool:
    return turn.scope.is_owner and any(line.verified for line in turn.lines)


def _members_wishes(turn: Turn, people: list[Person]) -> Iterator[str]:
    speakers = {line.speaker: person for line, person in zip(turn.lines, people, strict=True)}
    for speaker, person in speakers.items():
        kept = [one for one in person.requests if one.kind != "style" or not turn.may_mean_danger]
        if words := "；".join(map(wishes.spoken, kept)):
            yield f"群友({speaker.rpartition(':')[2]})提过的要求，只对这一个人适用：{words}。"
