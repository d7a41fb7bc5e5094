"""One turn: take a chat's waiting messages, think, and commit everything in one write."""

from datetime import datetime, timedelta

from fatfish.conversation import aside, merging, pace, progress, traces, window
from fatfish.conversation.progress import Progress
from fatfish.conversation.thinking import NoReply, Thinking
from fatfish.core import clock, inbox, journal, outage
from fatfish.core.app import App
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job, Waiting
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change, Script
from fatfish.core.turn import Turn
from fatfish.models.chat import MODEL
from fatfish.outbox import post
from fatfish.outbox.rows import RowKind

SWITCH_RECHECK = timedelta(minutes=1)

_READ = Script("return {redis.call('HVALS', ARGV[1]), redis.call('GET', ARGV[2])}")


def take(app: App, job: Job) -> datetime | None:
    """The job `chat.turn`. Its key is a scope, so a scope's turns never overlap."""
    scope, now = Scope(job.key), clock.now()
    items, resumed = _waiting(app, scope)
    if not items:
        return None
    if not app.settings.enabled:
        raise Waiting("switch", now + SWITCH_RECHECK)
    ready, batch, started = _next(app, items, resumed)
    if ready > now or (ready := pace.allowed_at(app, [one.line for one in batch], now)) > now:
        return ready
    turn = _turn_of(app, scope, batch, now)
    try:
        _answer(app, job, turn, started)
    except NoReply as failure:
        with job.change() as change:
            _without_model(app, change, turn)
            aside.put(app, change, scope, batch, str(failure))
            if turn.thought:
                _answered(app, change, turn, None)
    except Waiting:
        with job.change() as change:
            _without_model(app, change, turn)
        raise
    return now if len(items) > len(batch) else None


def give_up(app: App, job: Job) -> datetime | None:
    """The turn keeps crashing: set its messages aside, so that the chat can go on."""
    scope = Scope(job.key)
    items, resumed = _waiting(app, scope)
    if items:
        with job.change() as change:
            aside.put(app, change, scope, _next(app, items, resumed)[1], "crashed")
    return clock.now()


def _waiting(app: App, scope: Scope) -> tuple[list[InboxItem], Progress | None]:
    items, saved = _READ(app.db, inbox.key(scope), progress.key(scope))
    return inbox.parsed(items), Progress.model_validate_json(saved) if saved else None


def _next(
    app: App, items: list[InboxItem], resumed: Progress | None
) -> tuple[datetime, list[InboxItem], Progress]:
    """Once a tool has run, a turn's input is fixed. Until then, later messages may join it."""
    if resumed and (batch := [one for one in items if one.line.id in resumed.line_ids]):
        return batch[0].arrived, batch, resumed
    ready, batch = merging.next_batch(app, items)
    return ready, batch, Progress(line_ids=[item.line.id for item in batch])


def _turn_of(app: App, scope: Scope, batch: list[InboxItem], now: datetime) -> Turn:
    first = batch[0].line
    if batch[0].is_thought:
        return Turn(scope, first.chat, now, [], thought=first)
    preset = app.settings.persona.preset
    lines = [item.line.but(turn=first.id, preset=preset) for item in batch]
    return Turn(scope, first.chat, now, lines)


def _answer(app: App, job: Job, turn: Turn, started: Progress) -> None:
    thinking, text = None, ""
    if _is_wanted(app, job.change(), turn):
        outage.stand_by(app, MODEL)
        thinking = Thinking(app, job, turn, started)
        text = thinking.reply()
    scope = turn.scope
    with job.change() as change:
        inbox.take_out(change, scope, [turn.id] if turn.thought else (n.id for n in turn.lines))
        change.delete(progress.key(scope))
        pace.count(app, change, turn.lines, turn.now)
        if started.off_record:
            _send(app, change, turn, text, "notice")
            return
        for line in turn.lines:
            journal.append(change, scope, line)
        for capability in app.capabilities:
            text = capability.amend(app, turn, text)
        reply = _send(app, change, turn, text) if _is_wanted(app, change, turn) else None
        _answered(app, change, turn, reply)
        if thinking:
            window.save(change, scope, thinking.prompt.view)
            traces.save(change, thinking, reply.text if reply else "")


def _is_wanted(app: App, change: Change, turn: Turn) -> bool:
    return not turn.thought or all(one.still_wanted(app, change, turn) for one in app.capabilities)


def _send(app: App, change: Change, turn: Turn, text: str, kind: str = "chat") -> Line | None:
    if not text:
        return None
    line = Line.new(
        turn.chat,
        role="assistant",
        kind="proactive" if turn.thought else kind,
        text=text,
        turn=turn.id,
        preset=app.settings.persona.preset,
    )
    row: RowKind = "proactive" if turn.thought else "reply"
    post.say(app, change, turn.scope, line, row, expires=turn.expires, notify=turn.notify)
    return line


def _without_model(app: App, change: Change, turn: Turn) -> None:
    for capability in app.capabilities:
        capability.without_model(app, change, turn)


def _answered(app: App, change: Change, turn: Turn, reply: Line | None) -> None:
    for capability in app.capabilities:
        capability.answered(app, change, turn, reply)
