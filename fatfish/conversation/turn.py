"""One turn: take a chat's waiting messages, think, and commit everything in one write."""

from datetime import datetime, timedelta

from fatfish.conversation import aside, inbox, pace, progress, traces, window
from fatfish.conversation.faculties import FACULTIES
from fatfish.conversation.inbox import Letter
from fatfish.conversation.progress import Progress
from fatfish.conversation.scene import Scene
from fatfish.conversation.thinking import NoReply, Thinking
from fatfish.core import clock, journal, outage
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job, Waiting
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Script
from fatfish.models.chat import MODEL
from fatfish.outbox import post
from fatfish.outbox.rows import Kind

SWITCH_RECHECK = timedelta(minutes=1)

_READ = Script("return {redis.call('HVALS', ARGV[1]), redis.call('GET', ARGV[2])}")


def take(fish: Fish, job: Job) -> datetime | None:
    """The job `chat.turn`. Its key is a scope, so a scope's turns never overlap."""
    scope, now = Scope(job.key), clock.now()
    letters, resumed = _waiting(fish, scope)
    if not letters:
        return None
    if not fish.settings.enabled:
        raise Waiting("switch", now + SWITCH_RECHECK)
    ready, batch, started = _next(fish, letters, resumed)
    if ready > now or (ready := pace.allowed_at(fish, [one.line for one in batch], now)) > now:
        return ready
    scene = _scene(fish, scope, batch, now)
    try:
        _answer(fish, job, scene, started)
    except NoReply as failure:
        with job.change() as change:
            _without_model(fish, change, scene)
            aside.put(fish, change, scope, batch, str(failure))
            if scene.thought:
                _answered(fish, change, scene, None)
    except Waiting:
        with job.change() as change:
            _without_model(fish, change, scene)
        raise
    return now if len(letters) > len(batch) else None


def give_up(fish: Fish, job: Job) -> datetime | None:
    """The turn keeps crashing: set its messages aside, so that the chat can go on."""
    scope = Scope(job.key)
    letters, resumed = _waiting(fish, scope)
    if letters:
        with job.change() as change:
            aside.put(fish, change, scope, _next(fish, letters, resumed)[1], "crashed")
    return clock.now()


def _waiting(fish: Fish, scope: Scope) -> tuple[list[Letter], Progress | None]:
    letters, saved = _READ(fish.db, inbox.key(scope), progress.key(scope))
    return inbox.parsed(letters), Progress.model_validate_json(saved) if saved else None


def _next(
    fish: Fish, letters: list[Letter], resumed: Progress | None
) -> tuple[datetime, list[Letter], Progress]:
    """Once a tool has run, a turn's input is fixed. Until then, later messages may join it."""
    if resumed and (batch := [one for one in letters if one.line.id in resumed.letters]):
        return batch[0].arrived, batch, resumed
    ready, batch = inbox.next_batch(letters, fish.settings.qq.debounce)
    return ready, batch, Progress(letters=[letter.line.id for letter in batch])


def _scene(fish: Fish, scope: Scope, batch: list[Letter], now: datetime) -> Scene:
    first = batch[0].line
    if batch[0].is_thought:
        return Scene(scope, first.chat, now, [], thought=first)
    preset = fish.settings.persona.preset
    lines = [letter.line.but(turn=first.id, preset=preset) for letter in batch]
    return Scene(scope, first.chat, now, lines)


def _answer(fish: Fish, job: Job, scene: Scene, started: Progress) -> None:
    thinking, text = None, ""
    if _is_wanted(fish, job.change(), scene):
        outage.stand_by(fish, MODEL)
        thinking = Thinking(fish, job, scene, started)
        text = thinking.reply()
    scope = scene.scope
    with job.change() as change:
        inbox.take_out(
            change, scope, [scene.turn] if scene.thought else (n.id for n in scene.lines)
        )
        change.delete(progress.key(scope))
        pace.count(fish, change, scene.lines, scene.now)
        if started.off_record:
            _send(fish, change, scene, text, "notice")
            return
        for line in scene.lines:
            journal.append(change, scope, line)
        for faculty in FACULTIES:
            text = faculty.amend(fish, scene, text)
        reply = _send(fish, change, scene, text) if _is_wanted(fish, change, scene) else None
        _answered(fish, change, scene, reply)
        if thinking:
            window.save(change, scope, thinking.prompt.view)
            traces.save(change, thinking, reply.text if reply else "")


def _is_wanted(fish: Fish, change: Change, scene: Scene) -> bool:
    return not scene.thought or all(one.still_wanted(fish, change, scene) for one in FACULTIES)


def _send(fish: Fish, change: Change, scene: Scene, text: str, kind: str = "chat") -> Line | None:
    if not text:
        return None
    line = Line.new(
        scene.chat,
        role="assistant",
        kind="proactive" if scene.thought else kind,
        text=text,
        turn=scene.turn,
        preset=fish.settings.persona.preset,
    )
    row: Kind = "proactive" if scene.thought else "reply"
    post.say(fish, change, scene.scope, line, row, expires=scene.expires, notify=scene.notify)
    return line


def _without_model(fish: Fish, change: Change, scene: Scene) -> None:
    for faculty in FACULTIES:
        faculty.without_model(fish, change, scene)


def _answered(fish: Fish, change: Change, scene: Scene, reply: Line | None) -> None:
    for faculty in FACULTIES:
        faculty.answered(fish, change, scene, reply)
