"""What she says must agree with what is stored. Where it does not, a notice follows her reply.

A notice is a line of its own and no part of the history, so a model never learns to write one.
"""

import re
from collections.abc import Iterable
from itertools import islice
from operator import itemgetter

from more_itertools import map_reduce

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.language import when
from fatfish.outbox import detours, post
from fatfish.promises import actions, outcomes, plain_requests, sentences, store
from fatfish.promises.outcomes import Outcome
from fatfish.promises.store import Promise

# Each must be a whole clause of hers, and counts only if the person spoke of a reminder.
_SPEAKS_OF_ONE = re.compile("提醒|闹钟|[叫喊]我|让我(?:忘|错过)|^改[到成]")
_PROMISES = re.compile(
    r"(?:[我会就再那 ]|以后)*(?:◷++|到时候?|到点|准时|(?:一定|会)(?=提醒))"
    r"(?:[我会就再◷ ]|一定|准时)*(?:提醒|叫醒?|喊)你[^吗么?]*"
)
_CALLS_OFF = re.compile(r"(?:[好那就我都]|已经?|[帮给]你)*(?:取消|删)[掉好除]?[了啦]")
_CLAUSE = re.compile(r"[^,，。!！?？~～…\n]+[?？]?")
_ASKS = re.compile("[?？]|几点|时候")


def for_reply(app: App, turn: Turn, reply: str) -> dict[str, str]:
    """The notices that must follow, by the message that each answers.

    A turn that is about no promise costs no read.
    """
    used_tool = not turn.called.isdisjoint(("fish_remind", "fish_followup", "fish_tasks"))
    lines = [one for one in turn.lines if used_tool or plain_requests.may_ask(app, turn.scope, one)]
    if came := outcomes.of(app, turn.scope, lines):
        unsaid = (one for one in came if not _is_said(app, turn, one, reply))
        receipts = [(one.line.id, text) for one in unsaid if (text := _receipt(app, one))]
        stranded = ((one.line, text) for one in came if (text := _no_way(app, one)))
        for line, text in islice(stranded, 1):
            receipts += [] if app.db.exists(_told_key(turn.scope, line)) else [(line.id, text)]
        return dict(map_reduce(receipts, itemgetter(0), itemgetter(1), "\n".join))
    asking = next((line for line in turn.lines if _SPEAKS_OF_ONE.search(line.text)), None)
    if asking and not turn.has_quoted and (correction := _untrue(app, turn, reply)):
        return {asking.id: correction}
    return {}


def without_model(app: App, change: Change, scope: Scope, lines: Iterable[Line]) -> None:
    """Answer each message's requests in fixed words, once."""
    for line in lines:
        told = _told_key(scope, line)
        if not plain_requests.may_ask(app, scope, line) or app.db.exists(told):
            continue
        came = outcomes.of(app, scope, [line])
        words = [*(_receipt(app, one) for one in came), *{_no_way(app, one) for one in came}]
        if text := "\n".join(filter(None, words)):
            change.claim(told, int(outcomes.KEPT.total_seconds()))
            post.notice(app, change, scope, text, line)


def _told_key(scope: Scope, line: Line) -> str:
    return f"ff:tasks:{scope}:told:{line.id}"


def _receipt(app: App, outcome: Outcome) -> str:
    if outcome.promise is None:
        return sentences.not_yet(outcome.problem)
    is_set = outcome.promise.state == "pending" and outcome.promise.kind == "reminder"
    return sentences.confirmation(outcome.promise, app.settings.zone) if is_set else ""


def _no_way(app: App, outcome: Outcome) -> str:
    """The warning for a reminder that nothing could carry, at its time or at its next."""
    promise = outcome.promise
    if not (promise and promise.state == "pending" and promise.kind == "reminder" and promise.due):
        return ""
    following = promise.repeat and promise.repeat.next_after(promise.due, app.settings.zone)
    shut = detours.shut_at(app, promise.scope, promise.chat, following or promise.due)
    is_owner = promise.scope.is_owner
    return sentences.no_way(app.channel(shut).title, is_owner=is_owner) if shut else ""


def _is_said(app: App, turn: Turn, outcome: Outcome, reply: str) -> bool:
    # One who had a receipt while the model was away needs another only if she names a time.
    is_news = turn.called or when.gives_an_hour(reply)
    if not is_news and app.db.exists(_told_key(turn.scope, outcome.line)):
        return True
    if outcome.promise:
        return _states(app, turn, reply, outcome.promise)
    return outcome.problem in reply or ("？" in outcome.problem and bool(_ASKS.search(reply)))


def _states(app: App, turn: Turn, words: str, promise: Promise) -> bool:
    if not (due := promise.due):
        return False
    repeat, zone = promise.repeat, app.settings.zone
    # Of a repeat that is old news, or only snoozed, the hour is enough.
    is_news = repeat and any(line.id == promise.line_id for line in turn.lines)
    readings = [repeat] if is_news else [repeat, None]
    return any(when.states(words, when.Moment(due, one), turn.now, zone) for one in readings)


def _untrue(app: App, turn: Turn, reply: str) -> str:
    """She may have promised, or called off, with no tool."""
    clauses = [clause.strip() for clause in _CLAUSE.findall(reply)]
    promised = [one for one in clauses if _PROMISES.fullmatch(when.with_times_hidden(one))]
    calls_off = any(map(_CALLS_OFF.fullmatch, clauses))
    if not (promised or calls_off):
        return ""
    people = {actions.asker_of(turn.scope, line) for line in turn.lines}
    held = [one for person in people for one in store.open_for(app, turn.scope, person)]
    if calls_off:
        closed = store.listed(app, turn.scope, "closed", store.RECENTLY_CLOSED)
        is_untouched = held and all(one.turn != turn.id for one in (*held, *closed))
        return sentences.NOT_CANCELLED if is_untouched else ""
    timed = [clause for clause in promised if when.gives_an_hour(clause)]
    is_kept = all(any(_states(app, turn, words, one) for one in held) for words in timed)
    return "" if held and is_kept else sentences.NOT_STORED
