"""The conversation's share of a delete."""

from fatfish.conversation import aside, drafting, progress, traces, window
from fatfish.conversation.progress import Progress
from fatfish.core import events, inbox, jobs, journal
from fatfish.core.app import App
from fatfish.core.erasure import Erasure
from fatfish.forgetting.words import Words
from fatfish.memory.store import ONCE_SHARED


def forget(app: App, erasure: Erasure, words: Words) -> None:
    """Call this last, once no new prompt can hold the text: it restarts a turn under way."""
    scope = erasure.scope
    with app.change() as change:
        # A thought may carry anything that she knew, and dropping one costs little.
        waiting = inbox.waiting(app, scope)
        gone = {one.line.id for one in waiting if one.is_thought or erasure.takes(one.line.id)}
        inbox.take_out(change, scope, gone)
        saved = app.db.get(progress.key(scope))
        change.require("GET", progress.key(scope), equals=saved)
        if saved and gone.issuperset((started := Progress.model_validate_json(saved)).line_ids):
            change.delete(progress.key(scope))
        elif saved:
            _without(started, words, erasure).save(change, scope)
        change.delete(window.key(scope), drafting.key(scope))
        jobs.restart(change, inbox.TURN, scope)
        if scope.is_owner:
            change.delete(events.KEY)
            events.emit(change, "revised")
    traces.forget(app, erasure)
    aside.forget(app, erasure)
    if scope.is_owner:
        _forget_elsewhere(app, erasure)


def _forget_elsewhere(app: App, erasure: Erasure) -> None:
    """A memory that the owner let her know anywhere has been in other scopes' prompts too."""
    shared = [id for id in app.db.smembers(ONCE_SHARED) if erasure.everything or erasure.takes(id)]
    if not shared:
        return
    for scope in journal.scopes(app):
        if not scope.is_owner:
            with app.change() as change:
                change.delete(window.key(scope), drafting.key(scope))
                jobs.restart(change, inbox.TURN, scope)
            traces.forget(app, Erasure(scope, frozenset(), erasure.since))
    with app.change() as change:
        change.srem(ONCE_SHARED, *shared)


def _without(started: Progress, words: Words, erasure: Erasure) -> Progress:
    """The turn's scratch work. It keeps the fact that each tool ran, so that none runs twice."""

    def holds(text: str) -> bool:
        return erasure.takes(*started.line_ids) or words.count(text) > 0

    for step in started.steps:
        for name in step.keys() - {"role", "content", "tool_calls", "tool_call_id"}:
            if holds(str(step[name])):  # the model's reasoning, under one name or another
                del step[name]
        if holds(step["content"] or ""):
            step["content"] = "（已删除）"
        for call in step.get("tool_calls", ()):
            if holds(call["function"]["arguments"]):
                call["function"]["arguments"] = "{}"
    started.said = [text for text in started.said if not holds(text)]
    started.sent = [text for text in started.sent if not holds(text)]
    return started
