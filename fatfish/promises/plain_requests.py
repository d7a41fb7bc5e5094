"""Plain requests: stored by rule when the message arrives, and looked up again by its id."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from fatfish.core.app import App
from fatfish.core.channel import Part
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.outbox import post
from fatfish.promises import actions, sentences, store
from fatfish.promises.store import Promise

SAME_TIME_SECONDS = 90
TOLD_KEPT_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Outcome:
    """What became of one request: a promise, or else what she has to ask or admit."""

    line: Line
    promise: Promise | None = None
    problem: str = ""


def hear(app: App, change: Change, scope: Scope, line: Line) -> None:
    timed = [
        (number, _text(request), request.when)
        for number, request in enumerate(_requests(app, scope, line))
        if isinstance(request.when, when.Moment)
    ]
    room = store.room(app, scope, actions.asker_of(scope, line)) if timed else 0
    for number, text, moment in timed[:room]:
        if _asked_before(app, scope, line, text, moment):
            continue
        # The message is stored whatever happens; `outcomes` finds the refusal again.
        with suppress(BadInput):
            actions.create(app, change, scope, line, text, moment, token=_token(line, number))


def outcomes(app: App, scope: Scope, lines: Iterable[Line]) -> list[Outcome]:
    """Reads nothing from the store unless a line holds a request."""
    return [
        _outcome(app, scope, line, number, request)
        for line in lines
        for number, request in enumerate(_requests(app, scope, line))
    ]


def confirm(app: App, change: Change, scope: Scope, lines: Iterable[Line]) -> None:
    """With no model, answer each message's requests in fixed words, once."""
    for line in lines:
        told = f"ff:tasks:{scope}:told:{line.id}"
        if not (heard := outcomes(app, scope, [line])) or app.db.exists(told):
            continue
        change.claim(told, TOLD_KEPT_SECONDS)
        words = [
            sentences.confirmation(one.promise, app.settings.zone)
            if one.promise
            else sentences.not_yet(one.problem)
            for one in heard
            if not one.promise or one.promise.state == "pending"
        ]
        if text := "\n".join(words):
            notice = Line.new(line.chat, role="assistant", kind="notice", text=text)
            mention = line.speaker.partition(":")[2] if scope.is_group else ""
            post.say(app, change, scope, notice, parts=[Part(text)], mention=mention)


def same_promise(promise: Promise, text: str, moment: when.Moment | None) -> int:
    """In how many of two ways a tool call repeats `promise`: the time, and the deed."""
    return is_same_time(promise, moment) + bool(_pairs(text) & _pairs(promise.text))


def is_same_time(promise: Promise, moment: when.Moment | None) -> bool:
    return moment is not None and abs(moment.at.timestamp() - promise.due_at) <= SAME_TIME_SECONDS


def names_one_time(lines: list[Line]) -> bool:
    """Whether nothing else in these messages could be a second reminder."""
    return sum(when.count_times(line.text) for line in lines) <= 1


def _pairs(text: str) -> set[str]:
    words = re.sub(r"\W|提醒|记得|[我你]", "", text.casefold())
    return {words[at : at + 2] for at in range(max(len(words) - 1, 1))}


def _requests(app: App, scope: Scope, line: Line) -> list[when.Request]:
    if scope.is_public or line.kind != "chat" or not line.verified:
        return []
    settings = app.settings
    names = [settings.self_name, *settings.self_aliases]
    return when.find_requests(line.text, line.at, settings.zone, names)


def _text(request: when.Request) -> str:
    return request.what[: store.LONGEST_TEXT] or sentences.BARE_CALL


def _asked_before(
    app: App, scope: Scope, line: Line, text: str, moment: when.Moment
) -> Promise | None:
    """People repeat a request that she is slow to answer, and it must ring once."""
    for promise in store.open_for(app, scope, actions.asker_of(scope, line)):
        is_same = (promise.text, promise.due, promise.repeat) == (text, moment.at, moment.repeat)
        if is_same and promise.state == "pending" and promise.created_at < line.at.timestamp():
            return promise
    return None


def _token(line: Line, number: int) -> str:
    return f"{line.id}{number}"


def _outcome(app: App, scope: Scope, line: Line, number: int, request: when.Request) -> Outcome:
    if isinstance(request.when, when.Unclear):
        return Outcome(line, problem=request.when.question)
    own = Promise.load(app.db, f"{scope}:{_token(line, number)}")
    if promise := own or _asked_before(app, scope, line, _text(request), request.when):
        return Outcome(line, promise)
    try:
        actions.check_pace(scope, request.when)
        if not store.room(app, scope, actions.asker_of(scope, line)):
            raise store.TooMany
    except BadInput as refusal:
        return Outcome(line, problem=str(refusal))
    return Outcome(line, problem="能再说一遍吗？")
