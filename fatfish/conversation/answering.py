"""One turn: take a chat's waiting messages, think, and commit everything in one write."""

from datetime import datetime, timedelta

from fatfish.conversation import (
    aside,
    drafting,
    merging,
    pace,
    progress,
    retellings,
    traces,
    window,
)
from fatfish.conversation.drafting import NotYet, Pending
from fatfish.conversation.merging import Batch
from fatfish.conversation.progress import Progress
from fatfish.conversation.prompt import Level
from fatfish.conversation.thinking import NoReply, Thinking
from fatfish.core import clock, inbox, journal, outage
from fatfish.core.app import App
from fatfish.core.inbox import InboxItem
from fatfish.core.jobs import Job, Waiting
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.models import budget
from fatfish.models.chat import MODEL
from fatfish.outbox import post
from fatfish.outbox.rows import RowKind
from fatfish.search import spare_time

SWITCH_RECHECK = timedelta(minutes=1)
MOST_SIFTED = 16
"""More messages than this are not searched for the one that the model service refuses."""


def take(app: App, job: Job) -> datetime | None:
    """The job `chat.turn`. Its key is a scope, so a scope's turns never overlap."""
    scope = Scope(job.key)
    pending = Pending.read(app, scope)
    if not pending.items:
        if pending.draft:
            app.db.delete(drafting.key(scope))
        return None
    if not app.settings.enabled:
        raise Waiting("switch", clock.now() + SWITCH_RECHECK)
    batch, started = _next(app, pending)
    now, lines = clock.now(), [one.line for one in batch.items]
    start = batch.draft_at if batch.draft_at and not pending.draft_for(app, batch) else batch.ready
    if start > now or (start := pace.allowed_at(app, lines, now)) > now:
        return start
    turn = _turn_of(app, scope, batch.items, now)
    channel = app.channel(turn.chat)
    if pending.may_be_muted and not started.steps and channel.is_muted(app, turn.chat):
        _let_pass(job, scope, lines)
        return now
    if scope.is_group and not started.steps and (spent := budget.spent_out(app, scope, lines)):
        _let_pass(job, scope, spent)  # or they would hold up the whole group
        return now
    try:
        with budget.spending_on(app, lines if scope.is_group else ()):
            _answer(app, job, turn, started, batch, pending)
    except NotYet as early:
        return early.again_at
    except (NoReply, Waiting) as failure:
        if batch.ready > now:  # only a draft has failed
            return batch.ready
        if str(failure) == "rejected" and 1 < len(lines) <= MOST_SIFTED and not started.steps:
            _halve(job, scope, lines)
            return now
        _fail(app, job, turn, batch, failure)
    return now if len(pending.items) > len(batch.items) else None


def give_up(app: App, job: Job) -> datetime | None:
    """The turn keeps crashing: set its messages aside, so that the chat can go on."""
    pending = Pending.read(app, Scope(job.key))
    if pending.items:
        with job.change() as change:
            aside.put(app, change, pending.scope, _next(app, pending)[0].items, "crashed")
    return clock.now()


def _next(app: App, pending: Pending) -> tuple[Batch, Progress]:
    """Once a tool has run, a turn's input is fixed. Until then, later messages may join it."""
    resumed, items = pending.resumed, pending.items
    if resumed and (same := [one for one in items if one.line.id in resumed.line_ids]):
        return Batch(same, min(same[0].arrived, clock.now())), resumed
    batch = merging.next_batch(app, pending.scope, items, pending.notices)
    return batch, Progress(line_ids=[item.line.id for item in batch.items])


def _let_pass(job: Job, scope: Scope, lines: list[Line]) -> None:
    with job.change() as change:
        inbox.take_out(change, scope, (line.id for line in lines))
        for line in lines:
            journal.append(change, scope, line.but(kind="chatter"))


def _halve(job: Job, scope: Scope, lines: list[Line]) -> None:
    """Go on with the first half alone, so that a refused message takes no others with it."""
    with job.change() as change:
        Progress(line_ids=[line.id for line in lines[: len(lines) // 2]]).save(change, scope)


def _fail(app: App, job: Job, turn: Turn, batch: Batch, failure: NoReply | Waiting) -> None:
    with job.change() as change:
        _without_model(app, change, turn)
        if isinstance(failure, NoReply):
            aside.put(app, change, turn.scope, batch.items, str(failure))
            if turn.thought:
                _answered(app, change, turn, None)
    if isinstance(failure, Waiting):
        raise failure


def _turn_of(app: App, scope: Scope, batch: list[InboxItem], now: datetime) -> Turn:
    first = batch[0].line
    if batch[0].is_thought:
        return Turn(scope, first.chat, now, [], thought=first)
    preset = app.settings.persona.preset
    lines = [item.line.but(turn=first.id, preset=preset) for item in batch]
    return Turn(scope, first.chat, now, [retellings.unquoted(app, scope, one) for one in lines])


def _answer(
    app: App, job: Job, turn: Turn, started: Progress, batch: Batch, pending: Pending
) -> None:
    thinking, text = None, ""
    if _is_wanted(app, job.change(), turn):
        outage.stand_by(app, MODEL)
        with spare_time.until(batch.ready):
            thinking = Thinking(app, job, turn, started)
        drafting.think_ahead(thinking, batch, pending)
        text = thinking.reply()
        calls = (call for step in started.steps for call in step.get("tool_calls", ()))
        turn.called = frozenset(call["function"]["name"] for call in calls)
    scope = turn.scope
    with thinking.first_effect() if thinking else job.change() as change:
        inbox.take_out(change, scope, [turn.id] if turn.thought else (n.id for n in turn.lines))
        change.delete(progress.key(scope), drafting.key(scope))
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
            if thinking.level is Level.NO_RECALL and scope.is_owner and turn.lines:
                aside.note_no_recall(app, change, turn.chat)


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
        verified=not turn.has_quoted,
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
