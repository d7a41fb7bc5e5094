"""Her reply must agree with what is stored: the real time, and no promise that was not made."""

import re
from contextlib import suppress

from fatfish.core.app import App
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.language import when
from fatfish.promises import actions, plain_requests, sentences, store
from fatfish.promises.store import Promise

_PROMISES_TO_REMIND = re.compile(
    r"(?<![不没要])(?:到时候?|到点|准时|一定|我会|保证)[^，。！？,.!?\n不没]{0,12}?(?:提醒|叫醒?"
    r"|喊)你(?![^。！\n]{0,8}[吗么？?])"
    r"|(?:提醒|闹钟)[^，。！？\n不没]{0,6}?[设定订记]置?[好上][了啦]"
    r"|[设定订]置?[好上]了?(?:提醒|闹钟)"
)
_AGREES = re.compile(r"(?<!没)记[下住好上]|没问题|包在我|交给我|[设定订]置?好")
_CALLS_IT_OFF = re.compile(
    r"(?:不[用要必]|别|取消|删).{0,12}(?:提醒|闹钟|叫我)|(?:提醒|闹钟).{0,3}(?:取消|删|不[用要])"
)
_SAYS_IT_IS_OFF = re.compile(r"(?<![没不])(?:取消|删)[掉好除]?[了啦]|已经?(?:帮你)?(?:取消|删)")


def corrected(app: App, scope: Scope, lines: list[Line], before: Line | None, reply: str) -> str:
    """The reply to `lines`, with whatever must be added. Most turns cost no read.

    `before` is the person's last message ahead of these.
    """
    heard = plain_requests.outcomes(app, scope, lines)
    if not heard and _SAYS_IT_IS_OFF.search(reply) and _is_still_on(app, scope, lines):
        return f"{reply}\n{sentences.NOT_CANCELLED}"
    promised = bool(_PROMISES_TO_REMIND.search(reply)) or (
        bool(_AGREES.search(reply)) and _supplies_the_time(app, scope, before, lines[-1])
    )
    if not (heard or promised):
        return reply
    askers = {actions.asker_of(scope, line) for line in lines}
    held = [promise for asker in askers for promise in store.open_for(app, scope, asker)]
    made = [promise for promise in held if promise.turn == lines[0].id]
    stored = {
        promise.id: promise for promise in (*(one.promise for one in heard if one.promise), *made)
    }
    problems = [one.problem for one in heard if one.problem and not made]

    zone, added = app.settings.zone, []
    if problems and not stored and (promised or _AGREES.search(reply)):
        reply = ""
    for promise in stored.values():
        if promise.state == "pending" and not sentences.states_the_time(reply, promise, zone):
            added.append(sentences.confirmation(promise, zone))
    has_asked = re.search("[？?]", reply)
    added += [sentences.not_yet(one) for one in problems[:1] if not (has_asked and "？" in one)]
    if promised and not (stored or problems or _is_about(held, lines[-1], app)):
        added.append(sentences.NOT_STORED)
    return "\n".join(filter(None, [reply, *added]))


def _is_still_on(app: App, scope: Scope, lines: list[Line]) -> bool:
    """Whether the person called a reminder off, and no tool has touched one."""
    asking = next((line for line in lines if _CALLS_IT_OFF.search(line.text)), None)
    if asking is None or not (held := store.open_for(app, scope, actions.asker_of(scope, asking))):
        return False
    closed = store.listed(app, scope, "closed", store.RECENTLY_CLOSED)
    return all(promise.turn != lines[0].id for promise in (*held, *closed))


def _supplies_the_time(app: App, scope: Scope, before: Line | None, line: Line) -> bool:
    """Whether `line` answers her question about a request that had no clear time."""
    if before is None or before.speaker != line.speaker:
        return False
    was_asked = any(one.problem for one in plain_requests.outcomes(app, scope, [before]))
    return was_asked and when.count_times(line.text) > 0


def _is_about(held: list[Promise], line: Line, app: App) -> bool:
    """Whether "I will remind you" can mean a promise that is already there."""
    zone = app.settings.zone
    with suppress(when.Unclear):
        day = when.parse(line.text, line.at, zone).at.date()
        return any(t.rule or (t.due and t.due.astimezone(zone).date() == day) for t in held)
    return bool(held)
