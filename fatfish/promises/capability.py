"""Promises in a turn."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta

from fatfish.core import clock, inbox
from fatfish.core.app import App
from fatfish.core.capability import Capability, Command
from fatfish.core.erasure import Erasure, Item
from fatfish.core.line import OWNER_SPEAKER, Line
from fatfish.core.scope import OWNER, Scope
from fatfish.core.store import Change
from fatfish.core.text import label
from fatfish.core.turn import Block, Keep, Turn
from fatfish.outbox import post
from fatfish.promises import actions, outcomes, plain_requests, receipts, sentences, store, undoing
from fatfish.promises.store import Promise
from fatfish.promises.tools import TOOLS

NEW_CONVERSATION_AFTER = timedelta(minutes=30)
MOST_TOPICS, MOST_SHOWN, MOST_LISTED = 2, 10, 20

HAS_ANY = Block(
    "提醒和话题", ["便条里列出的提醒和话题，对方不提就不用说，方括号里的编号别说出来。"], Keep.FIXED
)
HOW_TO = (
    "要改就把编号给 fish_tasks：改时间用 edit，when 只写变了的部分（八点、周末不用）；"
    "晚点再叫用 snooze 加 when；做完了用 done；重复的只少一次用 skip，以后都不要了才用 cancel。"
)
PROPOSED = (
    "系统照字面先记下了：{entry}\n没错就不用调工具，用你自己的话答应，说清几点。"
    "事或时间不对就用 fish_tasks 的 edit 改；对方不是真要提醒就 cancel。"
)
MOVED = "系统已经照对方的话定好：{entry}\n没错就不用调工具，用你自己的话说清几点。"
NOT_YET = (
    "对方像是要提醒，但还没记上，别说记下了。"
    "对方指的是前面聊到的时间，就用 fish_remind 定；说了几套时间，就一套定一条；"
    "否则要告诉对方：{problem}"
)
RUNG = "对方要的提醒系统已经办完了，不用再定：{entry}"
_ID = re.compile(r" ?[\[(（]?(?:编号[:： ]?)?\b([0-9a-f]{6})\b[\])）]? ?", re.ASCII)


class Promises(Capability):
    tools = TOOLS
    commands = (Command("tasks", "/tasks　还没到的提醒和待办", lambda app, *_: _listing(app)),)

    def heard(self, app: App, change: Change, scope: Scope, line: Line) -> None:
        plain_requests.hear(app, change, scope, line)

    def standing(self, app: App, turn: Turn) -> Iterable[Block]:
        """Only in a scope that has promises, so the other scopes' turns need not look for any."""
        return [HAS_ANY] if store.count(app, turn.scope, "all") else []

    def context(self, app: App, turn: Turn) -> Iterator[str]:
        zone, proposed = app.settings.zone, set()
        asking = [line for line in turn.lines if plain_requests.may_ask(app, turn.scope, line)]
        for one in outcomes.of(app, turn.scope, asking):
            if one.promise:
                proposed.add(one.promise.id)
                note = PROPOSED if one.promise.line_id == one.line.id else MOVED
                note = note if one.promise.state == "pending" else RUNG
                yield note.format(entry=sentences.for_model(one.promise, zone))
            else:
                yield NOT_YET.format(problem=one.problem)
        if HAS_ANY.items[0] in turn.shown:
            yield from _held(app, turn, proposed)

    def without_model(self, app: App, change: Change, turn: Turn) -> None:
        # The scope's other chats wait behind this turn, and are owed their word too.
        waiting = [item.line for item in inbox.waiting(app, turn.scope)]
        receipts.without_model(app, change, turn.scope, waiting)
        for one in outcomes.of(app, turn.scope, turn.lines if turn.was_refused else ()):
            if one.promise and not one.promise.refused:  # or every later prompt would be refused
                store.save(app, change, one.promise, refused=True)

    def amend(self, app: App, turn: Turn, reply: str) -> str:
        if not turn.lines or turn.scope.is_public:
            return reply
        reply = _without_ids(app, turn, reply)
        if notices := receipts.for_reply(app, turn, reply):
            turn.notes["receipts"] = notices
        return reply

    def answered(self, app: App, change: Change, turn: Turn, reply: Line | None) -> None:
        notices = turn.notes.pop("receipts", {})
        for line in (line for line in turn.lines if line.id in notices):
            post.notice(app, change, turn.scope, notices[line.id], line)
        if reply and (raised := turn.notes.get("topics")):
            for promise in Promise.load_many(app.db, raised):
                if promise.state == "pending" and not promise.due_at:
                    store.save(app, change, promise, state="sent")

    def kept(self, app: App, scope: Scope, since: datetime) -> Iterable[Item]:
        reminders = [_item(app, one) for one in store.listed(app, scope, "all")]
        return [*reminders, *undoing.changes(app, scope, reminders)]

    def forget(self, app: App, erasure: Erasure) -> None:
        with app.change() as change:
            for promise in store.listed(app, erasure.scope, "all"):
                if promise.id in erasure.item_ids:
                    actions.delete(app, change, promise)
        undoing.forget(app, erasure)


def _item(app: App, one: Promise) -> Item:
    made, due = clock.from_stamp(one.created_at), sentences.schedule(one, app.settings.zone)
    return Item(
        "reminder", one.id, one.text, made, (one.line_id,), one.asker, due, changed_in=one.turn
    )


def _held(app: App, turn: Turn, but: set[str]) -> Iterator[str]:
    """Each speaker's promises, and at the start of a conversation the topics to raise."""
    last = next((line for line in reversed(turn.history) if line.role == "user"), None)
    is_fresh = not last or turn.now - last.at >= NEW_CONVERSATION_AFTER
    for person, line in {actions.asker_of(turn.scope, one): one for one in turn.lines}.items():
        held = [one for one in store.in_view(app, turn.scope, person) if one.id not in but]
        if held:
            whose = f"{label(line.name)} " if turn.scope.is_group else "对方"
            listed = sentences.listing(held, app.settings.zone, MOST_SHOWN)
            yield "\n".join([f"{whose}的提醒和话题：", *listed, HOW_TO])
        topics = [one for one in held if not one.due_at] if is_fresh else []
        for promise in topics[: 0 if turn.may_mean_danger else MOST_TOPICS]:
            turn.notes.setdefault("topics", []).append(promise.id)
            yield f"上次说好要接着聊「{promise.text}」，这次找机会提起。"


def _without_ids(app: App, turn: Turn, reply: str) -> str:
    """A model may read out an id that it was shown."""
    if not _ID.search(reply):
        return reply
    ids = {one.handle for one in store.listed(app, turn.scope, "all")}
    return _ID.sub(lambda found: "" if found[1] in ids else found[0], reply).strip()


def _listing(app: App) -> str:
    held = store.open_for(app, OWNER, OWNER_SPEAKER)
    listed = [f"· {sentences.entry(one, app.settings.zone)}" for one in held[:MOST_LISTED]]
    if len(held) > MOST_LISTED:
        listed.append(f"还有 {len(held) - MOST_LISTED} 件，控制台里能看全。")
    return "\n".join(listed) or "现在没有提醒，也没有待办。"
