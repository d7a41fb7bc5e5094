"""The tools `fish_remind`, `fish_followup` and `fish_tasks`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from fatfish.core import inbox
from fatfish.core.errors import BadInput
from fatfish.core.line import Line, Mention
from fatfish.core.text import label, plain
from fatfish.core.tools import Arguments, Call, Tool, never
from fatfish.language import when
from fatfish.promises import actions, outcomes, plain_requests, sentences, store, undoing
from fatfish.promises.store import Promise, PromiseKind

MOST_LISTED = 40
SAME_TIME_SECONDS = 90

Text = Annotated[str, StringConstraints(strip_whitespace=True, max_length=store.LONGEST_TEXT)]
Id = Annotated[str, Field(coerce_numbers_to_str=True)]


class Remind(Arguments):
    text: Text = Field(min_length=1, description="要做的事")
    when: str = Field("", description="照抄时间，含重复和例外")
    topic: bool = Field(False, description="是你想回访的事")
    who: Id = Field("", description="被@者的号码")


class FollowUp(Arguments):
    topic: Text = Field(min_length=1)
    when: str | None = Field(None, description="不填就是下次聊天时")


class Manage(Arguments):
    action: Literal["list", "done", "skip", "cancel", "edit", "snooze", "retry"] = "list"
    id: Id | None = None
    text: Text | None = None
    when: str | None = None
    minutes: int = Field(10, ge=1, le=actions.LONGEST_SNOOZE_MINUTES, description="snooze 多久")


@contextmanager
def _asking_when_unclear() -> Iterator[None]:
    try:
        yield
    except when.Unclear as unclear:
        advice = f"时间不清楚，别猜，问问对方：{unclear.question}"
        if unclear.reason is when.Reason.TWO_SCHEDULES:
            advice = "一条提醒只有一套时间：分成两条，重复的都写明“每”（每周末9点）"
        raise BadInput(advice, "when") from None


@_asking_when_unclear()
def _remind(call: Call, asked: Remind) -> str:
    if asked.topic:
        return _follow_up(call, FollowUp(topic=asked.text, when=asked.when))
    lines = _messages(call)
    target = _target(lines, asked.who)
    proposed = _proposal(call, lines, asked, target)
    if proposed is None:
        due = when.parse(asked.when, call.line.at, call.app.settings.zone, asked.text)
        return _create(call, "reminder", asked.text, due, target)
    promise, moment = proposed
    adds_repeat = moment and moment.repeat and not promise.rule
    moment = None if _is_same_time(promise, moment) and not adds_repeat else moment
    promise.turn = call.turn
    if not promise.fired_at:
        actions.edit(call.app, call.change, promise, asked.text, moment)
    elif moment:  # a snooze keeps its deed and its repeat
        with undoing.noted(call.change, promise, call.line):
            actions.ring_again(call.app, call.change, promise, moment.at)
    return _report(call, promise)


@_asking_when_unclear()
def _follow_up(call: Call, asked: FollowUp) -> str:
    moment = when.parse(asked.when, call.line.at, call.app.settings.zone) if asked.when else None
    return _create(call, "followup", asked.topic, moment)


def _manage(call: Call, asked: Manage) -> str:
    if asked.action == "list":
        return _listing(call)
    promise = _named(call, plain(asked.id or "").strip("[] ").lower())
    promise.turn = call.turn
    with undoing.noted(call.change, promise, call.line):
        _act(call, promise, asked)
    if asked.action == "snooze" or (asked.action == "edit" and asked.when):
        outcomes.add(call.change, call.scope, call.line, promise)
    return _report(call, promise)


@_asking_when_unclear()
def _act(call: Call, promise: Promise, asked: Manage) -> None:
    app, change, now = call.app, call.change, call.line.at
    match asked.action:
        case "done":
            actions.finish(app, change, promise)
        case "skip":
            actions.skip(app, change, promise)
        case "cancel":
            actions.cancel(app, change, promise)
        case "edit" if not (asked.text or asked.when):
            raise BadInput("edit 要给出新的 text 或 when", "when")
        case "edit":
            moment = actions.new_time(app, promise, asked.when, now) if asked.when else None
            actions.edit(app, change, promise, asked.text, moment)
        case "snooze" if asked.when:
            since = when.Moment(actions.snoozed_from(promise, now), None)
            later = when.revise(f"推迟{asked.when}", since, now, app.settings.zone)
            actions.ring_again(app, change, promise, later.at)
        case "snooze":
            actions.snooze(app, change, promise, timedelta(minutes=asked.minutes))
        case "retry":
            actions.retry(app, change, promise)


def _proposal(
    call: Call, lines: list[Line], asked: Remind, target: Mention | None
) -> tuple[Promise, when.Moment | None] | None:
    """What this turn has stored already, if the call is about that, with the call's time."""
    # A message that the rule has read holds nothing else, but its neighbours may.
    unread = (one for one in lines if not plain_requests.may_ask(call.app, call.scope, one))
    could_be_another = any(when.names_a_time(line.text) for line in unread)
    scored = []
    for one in outcomes.of(call.app, call.scope, lines):
        promise, moment = one.promise, None
        could_be_another |= promise is None
        if not promise or promise.state in ("cancelled", "done") or promise.kind != "reminder":
            continue
        with suppress(when.Unclear):
            moment = when.parse(asked.when, one.line.at, call.app.settings.zone, asked.text)
        shorter, longer = sorted(map(_pairs, (asked.text, promise.text)), key=len)
        # Two deeds of one turn may share words: 给妈妈打电话, 给爸爸打电话.
        is_same_deed = shorter <= longer if promise.turn == call.turn else bool(shorter & longer)
        likeness = _is_same_time(promise, moment) + is_same_deed
        if target is None or target.speaker == promise.target:
            scored.append((likeness, promise, moment))
    # Once a call has had it, another must repeat both the time and the deed to count as the same.
    alike = [
        one for one in scored if one[0] >= (2 if one[1].turn == call.turn else could_be_another)
    ]
    return max(alike, key=lambda one: one[0])[1:] if alike else None


def _create(
    call: Call,
    kind: PromiseKind,
    text: str,
    moment: when.Moment | None,
    target: Mention | None = None,
) -> str:
    app, change, scope = call.app, call.change, call.scope
    wanted = text, "pending", bool(moment and moment.repeat), target.speaker if target else ""
    for promise in store.open_for(app, scope, _asker(call)):
        same_time = _is_same_time(promise, moment) if moment else not promise.due_at
        if (
            same_time
            and (promise.text, promise.state, bool(promise.rule), promise.target) == wanted
        ):
            store.save(app, change, promise, turn=call.turn)
            break
    else:
        promise = actions.create(
            app, change, scope, call.line, text, moment, kind=kind, turn=call.turn, target=target
        )
    plain_requests.settle(change, scope, call.line)
    outcomes.add(change, scope, call.line, promise)
    return _report(call, promise)


def _named(call: Call, name: str) -> Promise:
    """One of the actor's own, by its id. With none, the one that just rang, or the only one."""
    app, actor = call.app, _asker(call)
    found = store.in_view(app, call.scope, actor)
    if name:
        whole = Promise.load(app.db, f"{call.scope}:{name}")
        closed = store.listed(app, call.scope, "closed", store.RECENTLY_CLOSED)
        alike = {one.id: one for one in (*found, *closed) if one.handle == name}
        found = [whole] if whole and whole.scope == call.scope else list(alike.values())
        found = [one for one in found if actor in (one.asker, one.target)]
    elif found and store.has_rung(found[0], actions.JUST_FIRED):
        found = found[:1]
    if len(found) != 1:
        raise BadInput(f"对方名下没有这个编号。\n{_listing(call)}", "id")
    return found[0]


def _target(lines: list[Line], who: str) -> Mention | None:
    """Only someone whom the actor has really @-ed."""
    if not (who := plain(who)) or who == lines[-1].speaker.partition(":")[2]:
        return None
    for one in (one for line in lines for one in line.mentions):
        if one.speaker.partition(":")[2] in re.findall(r"\d+", who) or label(
            one.name
        ) == who.lstrip("@"):
            return one
    raise BadInput("只能提醒对方本人，或对方在这条消息里 @ 到的人", "who")


def _messages(call: Call) -> list[Line]:
    """What the actor has said in this turn: the request need not be the last of it."""
    acted = call.line
    earlier = (item.line for item in inbox.waiting(call.app, call.scope))
    theirs = (line for line in earlier if (line.chat, line.speaker) == (acted.chat, acted.speaker))
    return [*(line for line in theirs if (line.at, line.id) < (acted.at, acted.id)), acted]


def _is_same_time(promise: Promise, moment: when.Moment | None) -> bool:
    return moment is not None and abs(moment.at.timestamp() - promise.due_at) <= SAME_TIME_SECONDS


def _pairs(text: str) -> set[str]:
    words = re.sub(r"\W|提醒|记得|[我你]", "", text.casefold())
    return {words[at : at + 2] for at in range(max(len(words) - 1, 1))}


def _asker(call: Call) -> str:
    return actions.asker_of(call.scope, call.line)


def _report(call: Call, promise: Promise) -> str:
    zone = call.app.settings.zone
    report = sentences.for_model(promise, zone)
    if promise.due and (repeat := promise.repeat) and not repeat.falls_on(promise.due, zone):
        report += "\n只挪了这一次，以后照旧。"
    return report


def _listing(call: Call) -> str:
    held = store.in_view(call.app, call.scope, _asker(call))
    return (
        "\n".join(sentences.listing(held, call.app.settings.zone, MOST_LISTED))
        or "没有待办的提醒。"
    )


TOOLS = (
    Tool(
        "fish_remind",
        "定一个提醒，可以重复。定好后说出具体时间。改已有的用 fish_tasks。",
        Remind,
        _remind,
        chat_arguments=("text", "when", "topic", "who"),
        chat_description="定提醒，定好说出几点",
        borrows="when",
    ),
    Tool("fish_followup", "记下一个以后要接着聊的话题。", FollowUp, _follow_up, offered=never),
    Tool(
        "fish_tasks",
        "查看或改动对方的提醒和话题。id 是 list 给出的编号，不填就是刚响过的那条。"
        "edit 的 when 只写要改的部分。重复的提醒：done 只算这一次，skip 跳过下一次。",
        Manage,
        _manage,
        chat_arguments=("action", "id", "text", "when"),
        chat_description="改提醒",
    ),
)
