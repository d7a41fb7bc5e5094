""" "Why this?": what each turn saw and did, kept for a week.

A trace points at its system message and at its history in the journal, and copies neither.
"""

from datetime import datetime, timedelta
from typing import Any

from more_itertools import chunked

from fatfish.conversation import history, window
from fatfish.conversation.thinking import Thinking
from fatfish.core import clock, journal
from fatfish.core.app import App
from fatfish.core.channel import is_history
from fatfish.core.erasure import Erasure
from fatfish.core.errors import NotFound
from fatfish.core.record import Data
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import Change
from fatfish.core.turn import Turn
from fatfish.models.openai import Json
from fatfish.models.usage import Usage

KEPT = timedelta(days=7)
CLOCKS_DIFFER = timedelta(minutes=1)
NOT_KEPT = "（这一轮读过别人写的话，工具的结果不留底）"


class Trace(Data):
    id: str
    chat: Chat
    at: datetime
    model: str
    usage: Usage
    level: int
    window: str
    history: tuple[int, int]
    left_out: set[str] = set()
    last: str
    steps: list[Json]
    notes: dict[str, Any]
    reply: str


def _key(scope: Scope, name: str) -> str:
    return f"ff:trace:{scope}:{name}"


def save(change: Change, thinking: Thinking, reply: str) -> None:
    turn, view = thinking.turn, thinking.prompt.view
    trace = Trace(
        id=turn.id,
        chat=turn.chat,
        at=turn.now,
        model=thinking.model,
        usage=thinking.usage,
        level=thinking.level,
        window=view.window.id,
        history=(view.window.start, view.end),
        left_out=view.window.left_out,
        last=thinking.prompt.last,
        steps=[_kept(step, turn) for step in thinking.progress.steps],
        notes=turn.notes,
        reply=reply,
    )
    index, now = _key(turn.scope, "index"), clock.now()
    change.set(_key(turn.scope, f"turn:{trace.id}"), trace.dump(), ex=KEPT)
    change.zadd(index, {f"turn:{trace.id}": now.timestamp()})
    if view.is_new:
        system = f"system:{view.window.id}"
        change.set(_key(turn.scope, system), thinking.prompt.system, ex=window.KEPT)
        change.zadd(index, {system: now.timestamp()})
        change.zremrangebyscore(index, "-inf", (now - window.KEPT).timestamp())
        change.expire(index, window.KEPT)


def _kept(step: Json, turn: Turn) -> Json:
    """A copy of another scope's words would be out of reach of a delete there."""
    return step | {"content": NOT_KEPT} if turn.has_quoted and step["role"] == "tool" else step


def load(app: App, scope: Scope, turn: str) -> tuple[Trace, list[Json]]:
    """The trace, and the messages of its last request."""
    if not (stored := app.db.get(_key(scope, f"turn:{turn}"))):
        raise NotFound(
            "there is no trace of this turn; traces are kept for 7 days",
            "id",
            zh="这一轮的记录已经不在了：只保留 7 天，删除记忆时也会一并清掉",
        )
    trace = Trace.model_validate_json(stored)
    start, end = trace.history
    lines = journal.read(app, scope, start, end - start)[0].values()
    shown = (one for one in lines if is_history(app, one) and one.id not in trace.left_out)
    earlier = history.as_messages(shown, app.settings)
    text = app.db.get(_key(scope, f"system:{trace.window}")) or ""
    system = {"role": "system", "content": text}
    return trace, [system, *earlier, {"role": "user", "content": trace.last}, *trace.steps]


def forget(app: App, erasure: Erasure) -> None:
    """Any later prompt may have carried it in other words, so every later trace goes."""
    index = _key(erasure.scope, "index")
    # A platform's clock, which dates a message, may be ahead of ours.
    later = app.db.zrangebyscore(index, (erasure.since - CLOCKS_DIFFER).timestamp(), "+inf")
    for some in chunked(later, 200):
        with app.change() as change:
            change.delete(*(_key(erasure.scope, name) for name in some))
            change.zrem(index, *some)
