"""Deciding what to do with an event from the QQ bridge."""

from datetime import datetime
from functools import partial
from itertools import count
from typing import Any

from pydantic import ValidationError

from fatfish.channels.onebot import (
    accounts,
    attachments,
    binding,
    mutes,
    names,
    sending,
    status,
    typing_status,
    withdrawal,
)
from fatfish.channels.onebot.events import MessageEvent, Notice, identity
from fatfish.channels.onebot.segments import fields
from fatfish.channels.onebot.status import Transport
from fatfish.conversation import bot_loops, merging, receive, typing_notices
from fatfish.core import clock, journal, outage
from fatfish.core.app import App
from fatfish.core.errors import BadInput, explain
from fatfish.core.line import OWNER_SPEAKER, Extra, Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.core.settings import Settings
from fatfish.core.store import Change
from fatfish.outbox import delivery, rows

LARGEST_EVENT = 1 << 20
# A group that she is not in for may be busy. This outlasts catch-up's reach into a group.
IGNORED_GROUP_SECONDS = 1200
AUTO_REPLY = "[自动回复]"


def take_event(app: App, event: Any, transport: Transport, *, after_gap: bool = False) -> None:
    """Returns once the event is stored, or is known to be of no interest.

    A message that comes `after_gap` is held while its chat is read, since an earlier one may have
    been missed. Raises `OtherAccount` for an event from a second bridge.
    """
    if not isinstance(event, dict) or not isinstance(event.get("post_type"), str):
        raise BadInput("post_type: an event is a JSON object with a post_type", "post_type")
    try:
        if event["post_type"] in ("message", "message_sent"):
            message = MessageEvent.model_validate(event)
            if message.is_hers:
                accounts.admit(app, message.self_id)
                carries = partial(sending.carries, message)
                delivery.confirm(app, message.chat, message.message_id, carries)
            elif event["post_type"] == "message":
                take_message(app, message, transport=transport, after_gap=after_gap)
        else:
            if (account := fields(event).get("self_id")).isdecimal():
                accounts.admit(app, account)
            _take_notice(app, event)
            with app.change() as change:
                status.note_event(change, transport)
    except ValidationError as error:
        raise explain(error) from None


def scope_of(chat: Chat, settings: Settings) -> Scope | None:
    """The scope that a chat belongs to, or None if she may not talk there."""
    qq, peer = settings.qq, chat.peer
    if chat.is_group:
        is_allowed = qq.group_mode != "off" and not {peer, "*"}.isdisjoint(qq.allowed_groups)
        return Scope(f"group:{peer}") if is_allowed else None
    if peer in settings.identity.owner_qq:
        return OWNER
    return None if {peer, "*"}.isdisjoint(qq.allowed_users) else Scope(f"person:qq:{peer}")


def take_message(
    app: App,
    message: MessageEvent,
    *,
    transport: Transport = "",
    after_gap: bool = False,
    hold: datetime | None = None,
    no_later_than: datetime | None = None,
) -> bool:
    """Returns whether it was new. One that is ignored is noted too, or catch-up might answer it."""
    chat = message.chat
    scope = scope_of(chat, app.settings) if app.settings.enabled else None
    now = min(clock.now(), no_later_than or clock.now())
    line = message.to_line(_speaker(scope, message.user_id), now, app.settings.self_name)
    receive.check_length(line.text)
    binds = binding.redeem(app, chat, line.text)
    is_called = scope is not None and _is_called(app, message, line)

    attempts = count()

    def store(change: Change) -> None:
        if transport:
            if next(attempts):  # it is nearly always her account, so the first try does not read
                accounts.admit(app, message.self_id)
            accounts.require(change, message.self_id)
            status.note_event(change, transport)
        if scope and not binds and not line.text.startswith(AUTO_REPLY):
            _store(app, change, scope, line, is_called, hold)
            if after_gap:
                owe_reading(change, scope, chat)

    is_brief = chat.is_group and not scope
    return receive.once(
        app,
        message.identity,
        store,
        sent=message.second,
        line_id=line.id if scope else "",
        seconds=IGNORED_GROUP_SECONDS if is_brief else receive.REPEATS_WITHIN_SECONDS,
    )


def owe_reading(change: Change, scope: Scope, chat: Chat) -> None:
    """Have the chat's history read, and answer nothing in it until then."""
    typing_notices.searching(change, scope, chat)
    change.owe(status.WATCH, chat)


def _store(
    app: App, change: Change, scope: Scope, line: Line, is_called: bool, hold: datetime | None
) -> None:
    if not line.content:
        if not is_called:
            return
        line = line.but(text=f"@{app.settings.self_name}")
    if scope.is_group and not _is_for_her(app, scope, line, is_called):
        unfetched = tuple(extra.but(ref="") for extra in line.extras)
        journal.append(change, scope, line.but(kind="chatter", extras=unfetched))
        return
    lacks_names = names.are_missing(scope, line)
    attachments.ARRIVALS.accept(app, change, scope, line, hold, lacks_names=lacks_names)


def _is_for_her(app: App, scope: Scope, line: Line, is_called: bool) -> bool:
    is_open = is_called or app.settings.qq.group_mode == "all" or merging.goes_on(app, scope, line)
    return is_open and not bot_loops.rests_from(app, scope, line.speaker)


def _is_called(app: App, message: MessageEvent, line: Line) -> bool:
    if not line.chat.is_group:
        return False
    hers = (app.settings.self_name, *app.settings.self_aliases)
    quoted = [rows.sent_key(line.chat, one.ref) for one in line.extras if one.kind == "quote"]
    return message.calls_her(hers) or bool(quoted and app.db.exists(*quoted))


def _take_notice(app: App, event: dict[str, Any]) -> None:
    kind = event.get("notice_type")
    if kind in ("friend_recall", "group_recall"):
        notice = Notice.model_validate(event)
        if notice.message_id and (scope := scope_of(notice.chat, app.settings)):
            erase = partial(withdrawal.erase, app, scope)
            receive.take_back(app, identity(notice.chat, notice.message_id), erase)
    elif kind == "notify" and event.get("sub_type") == "poke":
        _poke(app, Notice.model_validate(event))
    elif kind == "notify" and event.get("sub_type") == "input_status":
        notice = Notice.model_validate(event)
        if not notice.chat.is_group and (scope := scope_of(notice.chat, app.settings)):
            typing_status.hear(app, scope, notice)
    elif kind == "group_ban":
        mutes.hear(app, Notice.model_validate(event), is_lifted=event.get("sub_type") == "lift_ban")
    elif kind == "bot_offline" or fields(event.get("status")).data.get("online") is False:
        outage.report(app, "qq", "logged_out")


def _poke(app: App, notice: Notice) -> None:
    scope = scope_of(notice.chat, app.settings)
    if scope and notice.pokes_her and app.settings.enabled:
        line = Line.new(
            notice.chat,
            at=notice.sent_at(clock.now()),
            extras=[Extra(kind="poke", text="戳了戳你")],
            speaker=_speaker(scope, notice.user_id),
        )
        poke = identity(notice.chat, f"poke:{notice.user_id}:{notice.time:.0f}")
        receive.once(app, poke, lambda change: _store(app, change, scope, line, True, None))


def _speaker(scope: Scope | None, number: str) -> str:
    return OWNER_SPEAKER if scope == OWNER else f"qq:{number}"
