"""The tools by which she remembers and recalls."""

from pydantic import Field

from fatfish.core import clock, inbox, journal
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.settings import Settings
from fatfish.core.tools import Arguments, Call, Tool, never
from fatfish.memory import (
    comparing,
    consolidation,
    dating,
    decay,
    editing,
    listing,
    phrasing,
    profile,
    recall,
    revising,
    store,
)
from fatfish.memory.claims import INFERRED_CONFIDENCE, INFERRED_IMPORTANCE, is_borne_out
from fatfish.memory.learning import Lesson
from fatfish.memory.record import LONGEST_TEXT, Memory, MemoryKind, joined

MOST_ALIKE, LOOKS_BACK = 5, 6
NAMED_BY = 0.6
"""The share of `replaces` that a memory must hold to be the one meant."""


class Remember(Arguments):
    text: str = Field(max_length=LONGEST_TEXT)
    kind: MemoryKind = "fact"
    importance: float = Field(decay.LASTING, ge=0, le=1)
    replaces: str = Field("", max_length=LONGEST_TEXT)


class Recall(Arguments):
    query: str = Field("", max_length=LONGEST_TEXT)
    kind: MemoryKind | None = None
    items: int = Field(6, ge=1, le=12)


def _remember(call: Call, given: Remember) -> str:
    app, line = call.app, call.line
    replaces = _token(call, given.replaces)
    if not (text := comparing.clean(given.text)):
        return _take_back(call, replaces)
    source = _source(call, text)
    is_said, today = source is not None, line.at.astimezone(app.settings.zone).date()
    is_ahead = any(day >= today for day in dating.days(text))
    new = Memory.stated(
        call.scope,
        text,
        line=line,
        kind="event" if is_ahead and "kind" not in given.model_fields_set else given.kind,
        # What she adds of her own accord may be wrong, so it has to be able to fade.
        importance=given.importance if is_said else min(given.importance, INFERRED_IMPORTANCE),
        confirmed=is_said,
        confidence=1 if is_said else INFERRED_CONFIDENCE,
    )
    if source and source.id != line.id:
        new.stored_lines = joined(source.id, line.id)
    alike = (one.memory for one in recall.deliberate(app, call.scope, new.text, MOST_ALIKE))
    lesson = Lesson(app, call.scope)
    repeats = revising.repeated_among(new, alike)
    memory = lesson.learn(new, repeats=repeats, replaces=replaces)
    lesson.save(call.change)
    if memory.state != "active":
        raise BadInput("已经记着一个更新或更可靠的说法，没有改")
    return f"记下了：{_line(call, memory)}"


def _take_back(call: Call, token: str) -> str:
    """Only what this very turn's message put there. Anything older is deleted by being shown."""
    waiting = {item.line.id for item in inbox.waiting(call.app, call.scope)} | {call.line.id}
    for memory in store.load(call.app, call.scope, [token] if token else []):
        is_own = memory.speaker == call.line.speaker or not call.scope.is_group
        if is_own and memory.hits == 1 and memory.line_ids and waiting.issuperset(memory.line_ids):
            store.drop(call.change, memory)
            return "好，这句没有记。"
    raise BadInput("text: 不能是空的", "text")


def _source(call: Call, text: str) -> Line | None:
    """The message that says it. After 把这个记下来 that is an earlier one."""
    line = call.line
    if not line.text:
        return line
    waiting = (item.line for item in inbox.waiting(call.app, call.scope))
    for one in reversed([*journal.latest(call.app, call.scope, LOOKS_BACK), *waiting, line]):
        is_theirs = (one.role, one.speaker, one.verified) == ("user", line.speaker, line.verified)
        if is_theirs and one.kind == "chat" and is_borne_out(text, one.text):
            return one
    return None


def _token(call: Call, named: str) -> str:
    if not named or (named.isascii() and named.isalnum()):
        return named
    found = (one.memory for one in recall.deliberate(call.app, call.scope, named, MOST_ALIKE))
    own = [one for one in found if not call.scope.is_group or one.speaker == call.line.speaker]
    # She copies a line as she sees it, with its notes. A mere keyword names nothing.
    copied = [one for one in own if comparing.canonical(one.text) in comparing.canonical(named)]
    copied.sort(key=lambda one: -len(one.text))
    told = [one for one in own if comparing.coverage(named, one.text) >= NAMED_BY]
    return next((one.token for one in (*copied, *told)), "")


def _recall(call: Call, given: Recall) -> str:
    app, scope = call.app, call.scope
    if not given.query.strip():
        summary = [] if given.kind else profile.summary(app, scope)
        strongest = listing.strongest(app, scope, given.kind, given.items)
        rest = [one for one in strongest if phrasing.sentence(one) not in "\n".join(summary)]
        return "\n".join([*summary, *(_line(call, one) for one in rest)]) or "还什么都没记。"
    hits = recall.deliberate(
        app, scope, given.query, listing.MOST_FOUND if given.kind else given.items
    )
    found = [one for one in hits if given.kind in (None, one.memory.kind)][: given.items]
    for memory in (one.memory for one in found):
        if decay.has_faded(memory, app.settings.memory, clock.now()):
            editing.revive(call.change, memory)
        else:
            recall.reinforce(app, call.change, [memory])
    lines = [_line(call, one.memory) for one in found]
    return "\n".join(lines) or "没想起相关的事。别编。"


def _line(call: Call, memory: Memory) -> str:
    return f"[{memory.token}] {phrasing.for_prompt(memory, call.app.settings)}"


def _consolidate(call: Call, given: Arguments) -> str:
    consolidation.request(call.change, call.scope)
    return "会在后台整理（两次至少隔 10 分钟），结果在控制台的记忆页。"


def _is_on(settings: Settings) -> bool:
    return settings.memory.enabled


TOOLS = (
    Tool(
        "fish_remember",
        "对方让你记住一件事，或更正你记错的事时用。text 是一句话，“我”指对方，日期写成 2026-03-05；"
        "更正时 replaces 填旧的那句或它的 id。",
        Remember,
        _remember,
        enabled=_is_on,
        chat_arguments=("text", "replaces"),
        chat_description="对方要你记住或更正时用。“我”指对方，日期写全年月日；replaces填旧句",
    ),
    Tool(
        "fish_recall",
        "查你记得的事，包括快忘了的。query 留空则列出最牢的。",
        Recall,
        _recall,
        enabled=_is_on,
        offered=lambda app, turn: profile.MORE in turn.shown,
        chat_arguments=("query",),
        chat_description="查没列出的旧事",
        only_reads=True,
    ),
    Tool(
        "fish_consolidate",
        "现在整理记忆。",
        Arguments,
        _consolidate,
        owner_only=True,
        offered=never,
        enabled=_is_on,
    ),
)
