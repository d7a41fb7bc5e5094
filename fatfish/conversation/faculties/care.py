"""Her mood, her rhythm and her care in a turn, and the turns that she starts herself."""

from collections.abc import Iterator
from typing import Any

from fatfish.care import hearing, heartbeat, hints, openers, rhythm, store
from fatfish.care.hints import Hint
from fatfish.care.speech import own_words
from fatfish.care.state import CareState
from fatfish.conversation import inbox
from fatfish.conversation.faculties.care_tools import TOOLS
from fatfish.conversation.faculty import Faculty
from fatfish.conversation.scene import Scene
from fatfish.core.erasure import Erasure
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.mood import feelings, judging
from fatfish.mood import store as moods


class Care(Faculty):
    tools = TOOLS

    def heard(self, fish: Fish, change: Change, scope: Scope, line: Line) -> None:
        if scope.is_owner and line.verified:
            hearing.heard(fish, change, line)

    def still_wanted(self, fish: Fish, change: Change, scene: Scene) -> bool:
        if not (scene.thought and scene.thought.source == openers.SOURCE):
            return True
        if opener := openers.standing(fish, scene.thought):
            scene.expires, scene.notify = opener.expires, (heartbeat.HEARTBEAT, "sent")
        return opener is not None

    def context(self, fish: Fish, scene: Scene) -> Iterator[str]:
        settings = fish.settings
        yield rhythm.describe(scene.now.astimezone(settings.zone).time(), settings.schedule)
        notes = scene.notes["care"] = _notes(fish, scene)
        if "mood" in notes:
            reason = moods.latest_reason(fish, scene.scope, scene.now)
            yield feelings.describe(notes["mood"]["levels"], reason)
        if "hint" in notes:
            yield Hint(**notes["hint"]).line

    def answered(self, fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
        notes = scene.notes.get("care", {})
        if "mood" in notes and reply:
            moods.note_shown(change, scene.scope, feelings.Shown(**notes["mood"]))
        if scene.thought:
            if scene.thought.source == openers.SOURCE:
                openers.worded(fish, change, scene.thought, reply)
            return
        if reply:
            judging.after_turn(fish, change, scene.scope, [*scene.lines, reply])
        if "hint" in notes:
            with store.editing(fish, change, guarded=False) as state:
                hints.note_given(notes["hint"]["signal"], scene.now, state)
        if _is_the_owner(scene):
            store.count_turn(change)

    def forget(self, fish: Fish, erasure: Erasure) -> None:
        moods.forget(fish, erasure)
        if erasure.scope.is_owner:
            hearing.forget(fish, erasure)


def _is_the_owner(scene: Scene) -> bool:
    return scene.scope.is_owner and any(line.verified for line in scene.lines)


def _notes(fish: Fish, scene: Scene) -> dict[str, Any]:
    notes: dict[str, Any] = {}
    if shown := moods.to_show(fish, scene.scope, scene.now):
        notes["mood"] = shown.model_dump(mode="json")
    if _is_the_owner(scene) and fish.settings.care.in_chat:
        hint = hints.choose(own_words(scene.text), scene.now, store.load(fish), fish.settings)
        notes |= {"hint": vars(hint)} if isinstance(hint, Hint) else {"noHint": hint.value}
    return notes


def owes_a_reply(fish: Fish) -> bool:
    return any(not letter.is_thought for letter in inbox.waiting(fish, OWNER))


def beat(fish: Fish, job: Job) -> None:
    """The job `chat.heartbeat`. The slot and the thought are one write."""
    with job.change() as change:
        if thought := heartbeat.beat(fish, change, owes_a_reply=owes_a_reply(fish)):
            inbox.put(fish, change, OWNER, thought)


def say_now(fish: Fish) -> Line | None:
    def begin(change: Change, state: CareState) -> Line | None:
        if thought := heartbeat.say_now(fish, change, state):
            inbox.put(fish, change, OWNER, thought)
        return thought

    return store.update(fish, begin)
