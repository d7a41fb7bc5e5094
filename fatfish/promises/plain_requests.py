"""A plain request is stored as the message arrives. It is a proposal: the model may change it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.line import Line, Mention
from fatfish.core.scope import Scope
from fatfish.core.store import Change
from fatfish.language import when
from fatfish.promises import actions, outcomes, sentences, store, undoing
from fatfish.promises.store import Promise

ANSWER_WITHIN = timedelta(minutes=10)
_THE_ASKER: list[Mention | None] = [None]


def hear(app: App, change: Change, scope: Scope, line: Line) -> None:
    # A message is heard again once a name or a voice in it has been fetched.
    if not may_ask(app, scope, line) or app.db.exists(outcomes.key(scope, line)):
        return
    source, (requests, targets) = line, _read(app, line)
    numbered = list(enumerate(requests, 1))
    if not requests:
        asked, first = _awaiting_time(app, scope, line)
        if not asked:
            return
        source, (requests, targets) = asked, _read(app, asked)
        numbered = list(_after_answer(app, asked, requests, first, line))
    person = actions.asker_of(scope, line)
    held, room = store.in_view(app, scope, person), store.room(app, scope, person)
    settle(change, scope, line)
    for number, request in numbered:
        if isinstance(request.when, when.Unclear):
            awaited = f"{number} {source.id}"
            change.set(_asked_key(scope, person), awaited, ex=ANSWER_WITHIN, nx=True)
            which = f"你说的第 {number} 件事，" if len(requests) > 1 else ""
            outcomes.add(change, scope, line, which + request.when.question)
            continue
        for target in targets or _THE_ASKER:
            try:
                promise = _already_held(app, change, line, held, request, request.when, target)
                if not promise:
                    if (room := room - 1) < 0:
                        raise store.TooMany
                    asking, text = line.but(id=source.id), _text(request.what)
                    promise = actions.create(
                        app, change, scope, asking, text, request.when, target=target
                    )
            except BadInput as refusal:  # the message is stored whatever happens
                outcomes.add(change, scope, line, str(refusal))
            else:
                outcomes.add(change, scope, line, promise)


def may_ask(app: App, scope: Scope, line: Line) -> bool:
    """Whether the rule can have made anything of the message. It reads no store."""
    if scope.is_public or line.kind != "chat" or not line.verified:
        return False
    return bool(_read(app, line)[0]) or when.is_only_a_time(line.text)


def settle(change: Change, scope: Scope, line: Line) -> None:
    """The speaker is no longer being asked for a time."""
    change.delete(_asked_key(scope, actions.asker_of(scope, line)))


def from_sentence(app: App, sentence: str) -> tuple[str, when.Moment]:
    """The deed and the time of what is known to be one request, as in the console's first box."""
    now, zone = clock.now(), app.settings.zone
    match when.find_requests(sentence, now, zone):
        case [when.Request(what, when.Moment() as moment)]:
            return _text(what), moment
    moment = when.parse(sentence, now, zone)
    deed = when.without_time(sentence, moment.spans)
    return _text(re.sub("^(?:提醒|叫|喊)我", "", deed)), moment


def _read(app: App, line: Line) -> tuple[list[when.Request], list[Mention]]:
    """提醒@B 交周报 is read as 提醒我交周报, and calls B."""
    settings, text, targets = app.settings, line.text, []
    if line.mentions:
        anyone = "|".join(re.escape(str(one)) for one in line.mentions)
        if named := re.search(rf"(?:提醒|叫|喊|催)(?:一?下)?((?:[ 和、]*(?:{anyone}))+) ?", text):
            targets = list(
                {one.speaker: one for one in line.mentions if str(one) in named[1]}.values()
            )
            text = f"{text[: named.start(1)]}我{text[named.end() :]}"
    names = [settings.self_name, *settings.self_aliases]
    requests = when.find_requests(text, line.at, settings.zone, names)
    return ([], []) if targets and len(requests) > 1 else (requests, targets)


def _awaiting_time(app: App, scope: Scope, line: Line) -> tuple[Line | None, int]:
    """The speaker's last message of requests, if she has just had to ask when; and about which."""
    stored = app.db.get(_asked_key(scope, actions.asker_of(scope, line))) or ""
    number, _, line_id = stored.partition(" ")
    return (inbox.find_line(app, scope, line_id), int(number)) if line_id else (None, 0)


def _after_answer(
    app: App, asked: Line, requests: list[when.Request], first: int, answer: Line
) -> Iterator[tuple[int, when.Request]]:
    """The answer is to the `first` request. Any that are unclear after it are asked about again."""
    for number, one in enumerate(requests[first - 1 :], first):
        if isinstance(one.when, when.Unclear):
            moment = _answer(app, asked, one, answer) if number == first else one.when
            yield number, replace(one, when=moment)


def _answer(
    app: App, asked: Line, request: when.Request, answer: Line
) -> when.Moment | when.Unclear:
    try:
        return when.completed(asked.text, request.span, answer.text, answer.at, app.settings.zone)
    except when.Unclear as unclear:
        return unclear


def _already_held(
    app: App,
    change: Change,
    line: Line,
    held: list[Promise],
    request: when.Request,
    moment: when.Moment,
    target: Mention | None,
) -> Promise | None:
    """十分钟后再叫我 means the one that just rang. And what is asked for twice rings once."""
    rung = held[0] if held and store.has_rung(held[0], actions.JUST_FIRED) else None
    if request.is_again and rung and request.what in rung.text and not (moment.repeat or target):
        with undoing.noted(change, rung, line):
            actions.ring_again(app, change, held.pop(0), moment.at)
        return rung
    wanted = _text(request.what), moment.at, moment.repeat, target.speaker if target else ""
    pending = (one for one in held if one.state == "pending")
    return next(
        (one for one in pending if (one.text, one.due, one.repeat, one.target) == wanted), None
    )


def _text(deed: str) -> str:
    return deed[: store.LONGEST_TEXT] or sentences.BARE_CALL


def _asked_key(scope: Scope, person: str) -> str:
    return f"ff:tasks:{scope}:asked:{person}"
