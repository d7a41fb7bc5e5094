"""Sending one chat's rows, one at a time.

A row is marked `sending` before the call, so a crash between the call and its record leaves it
`unknown`: it is never sent again unless the platform shows that it did not arrive. Only a reminder
is repeated, once, when nobody can tell, and then it says that it may be a repeat.
"""

import logging
import random
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import takewhile

from more_itertools import spy

from fatfish.core import clock, journal, outage
from fatfish.core.app import App
from fatfish.core.channel import (
    Muted,
    NotSent,
    Part,
    Refused,
    Shut,
    Unknown,
    Unreachable,
    Withheld,
    reason,
)
from fatfish.core.errors import Conflict
from fatfish.core.faults import finding
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change, take_turn
from fatfish.outbox import detours, interruption, rows
from fatfish.outbox.rows import Row

log = logging.getLogger(__name__)

TRIES = {"reminder": 8}
USUAL_TRIES = 6
TRIES_IN_ORDER = 3
"""A send that is lost keeps its place for this many tries. Then later replies go ahead."""
FIRST_LOOK_SECONDS = 2
# A message missing from the history any sooner may still be on its way.
SURELY_ABSENT_SECONDS = 8
SHUT_RECHECK_SECONDS, HELD_RECHECK_SECONDS = 60, 2
LATEST_ECHO = timedelta(minutes=15)
MAY_BE_A_REPEAT = "（刚才发过一次，不知道送到没有，所以再说一遍）"
CRASHED = reason("发这条时程序出错了", "sending it crashed the worker")
TOO_LATE = reason("过了该说的时候", "too late to be worth saying")


def deliver(app: App, job: Job) -> datetime | None:
    chat = Chat(job.key)
    while True:
        now = clock.now().timestamp()
        first_two, queue = spy(rows.queued(app, chat), 2)
        if first_two and detours.may_take_one(first_two[0]):  # reminders stand first
            reminders = takewhile(detours.may_take_one, rows.queued(app, chat))
            if detours.divert(app, job, chat, reminders):
                continue
        row = next_row(queue, now)
        if row is None:
            return None
        if detours.follow_owner(app, job, row):
            continue
        if row.waits_at(now):
            return clock.from_stamp(row.not_before)
        try:
            if wait := _advance(app, job, row, now):
                return clock.from_stamp(now + wait)
        except Unreachable as cause:
            outage.fail(app, chat.channel, str(cause))
        if row.state == "sent" and len(first_two) == 1:
            return None  # a row that came meanwhile has owed this job again


def next_row(queue: Iterable[Row], now: float) -> Row | None:
    """The row to deal with now, or else the one to wait for.

    A refused row holds up only the rest of its own reply. One that is pausing holds up all, and so
    does one for the few seconds that it is being settled: it may have to be sent again.
    """
    troubled: dict[str, Row] = {}
    for row in queue:
        if row.reply in troubled:
            continue
        if not row.waits_at(now):
            return row
        troubled[row.reply] = row
        if not row.attempts or row.state == "unknown":
            break
    return min(troubled.values(), key=lambda row: row.not_before, default=None)


def confirm(app: App, chat: Chat, platform_id: str, carries: Callable[[Part], bool]) -> None:
    """The platform reports a message of hers. If a row in doubt is that message, it was sent."""
    if app.db.exists(rows.sent_key(chat, platform_id)):
        return
    given_up = rows.newest(app, 100, trouble=True)
    start = (clock.now() - LATEST_ECHO).timestamp()
    for row in (*rows.queued(app, chat), *given_up):
        in_doubt = row.state in ("sending", "unknown") or (row.state == "queued" and row.repeated)
        tries = row.part, replace(row.part, text=row.text.replace(MAY_BE_A_REPEAT, ""))
        if in_doubt and row.chat == chat and row.tried_at >= start and any(map(carries, tries)):
            with suppress(Conflict), _unchanged(app.change(), row) as change:
                _record_sent(app, change, row, platform_id)
                change.owe(rows.SEND, chat)
            return


def give_up(app: App, job: Job) -> datetime | None:
    """The job keeps crashing: fail the row that it crashes on, so that the others can leave."""
    if row := next_row(rows.queued(app, Chat(job.key)), clock.now().timestamp()):
        with _holding(job, row) as change:
            _close_rest(app, change, row, "failed", CRASHED)
    return clock.now()


def _advance(app: App, job: Job, row: Row, now: float) -> float:
    """Take the row one step on, or return the seconds after which to try that again."""
    if row.state == "queued" and 0 < row.expires_at < now:
        with _holding(job, row) as change:
            _close_rest(app, change, row, "dropped", TOO_LATE)
        return 0
    if interruption.holds(app, row):
        return HELD_RECHECK_SECONDS
    probing = outage.admit(app, row.chat.channel)
    if row.state != "queued":
        _settle(app, job, row, now)
    elif wait := _wait_for_gap(app, row, probing):
        return wait
    else:
        _send(app, job, row, now)
    if probing:
        outage.end(app, row.chat.channel)
    return 0


def _wait_for_gap(app: App, row: Row, probing: bool) -> float:
    """Chats take turns by chance, but the owner's reminders stand in a line of their own."""
    gap = app.channel(row.chat).gap_before(app.settings, row.part)
    line = ":owner" if row.kind == "reminder" and row.scope.is_owner else ""
    if not gap or take_turn(app.db, f"ff:outbox:gap:{row.chat.channel}{line}", gap) or probing:
        return 0
    return gap * (0.2 if row.kind == "reminder" else random.uniform(0.4, 1))


def _send(app: App, job: Job, row: Row, now: float) -> None:
    with _holding(job, row) as change:
        change.require("HGET", row.key(), "text", equals=row.text)
        row.patch(change, state="sending", attempts=row.attempts + 1, tried_at=now)
    # What the platform answered is a fact, so recording it needs no lease.
    change, channel = app.change(), app.channel(row.chat)
    change.require("HGET", row.key(), "tried_at", equals=repr(now))
    try:
        if row.kind != "reply" and channel.is_muted(app, row.chat):  # a reply's turn has asked
            raise Muted
        platform_id = channel.send(app, row.scope, row.chat, row.part)
    except Unreachable as cause:
        with _unchanged(change, row):
            row.patch(change, state="queued", attempts=row.attempts - 1)
            words = finding(channel.faults, "fail", str(cause))
            _note_failure(change, row, NotSent(words.zh, words.en))
        raise
    except Withheld as withheld:
        with _unchanged(change, row):
            if isinstance(withheld, Muted) and row.kind == "reminder":
                _keep_waiting(change, row, withheld)
            else:
                _close_rest(app, change, row, "dropped", withheld.reason)
    except Refused as refusal:
        with _unchanged(change, row):
            if isinstance(refusal, Shut) and row.kind == "reminder":
                _keep_waiting(change, row, refusal)
            else:
                _back_off(app, change, row, refusal)
    except Unknown as doubt:
        look_at = clock.now().timestamp() + FIRST_LOOK_SECONDS
        with _unchanged(change, row):
            row.patch(change, state="unknown", error=doubt.reason, not_before=look_at)
            _note_failure(change, row, doubt)
    else:
        with change:
            _record_sent(app, change, row, platform_id)


def _record_sent(app: App, change: Change, row: Row, platform_id: str) -> None:
    line, now = row.line, clock.now()
    change.require("HGET", row.key(), "line", equals=line)
    rows.close(change, row, "sent", platform_id=platform_id, error="", line="")
    change.set(rows.sent_key(row.chat, platform_id), row.id, ex=rows.KEPT)
    change.hset(rows.last_key(row.chat), "sent", now.timestamp())
    if line:
        journal.append(change, row.scope, Line.model_validate_json(line).but(at=now))
    if row.number + 1 < row.parts:
        following = Row.load(app.db, f"{row.reply}-{row.number + 1:03}")
        if following and following.pause and not following.attempts:
            following.patch(change, not_before=now.timestamp() + following.pause)
            app.channel(row.chat).show_typing(change, row.chat)


def _note_failure(change: Change, row: Row, failure: NotSent) -> None:
    change.hset(rows.last_key(row.chat), "failed", clock.now().timestamp())
    change.hset(rows.last_key(row.chat), "reason", failure.reason)


def _keep_waiting(change: Change, row: Row, cause: NotSent) -> None:
    row.patch(change, attempts=1)
    rows.postpone(change, row, cause.reason, clock.now().timestamp() + SHUT_RECHECK_SECONDS)


def _back_off(app: App, change: Change, row: Row, refusal: Refused) -> None:
    log.warning("A send to %s was refused: %s", row.chat, refusal)
    _note_failure(change, row, refusal)
    if detours.move(app, change, row, refusal):
        return
    if row.audio:
        row.patch(change, state="queued", audio="")  # its words go as text
    elif row.image and (refusal.for_good or row.attempts > 1):
        rows.close(change, row, "dropped", error=refusal.reason)  # the text still goes
    elif refusal.for_good or row.attempts >= TRIES.get(row.kind, USUAL_TRIES):
        _close_rest(app, change, row, "failed", refusal.reason)
    else:
        wait = 2 if row.image else 60 * 2 ** (row.attempts - 1)
        rows.postpone(change, row, refusal.reason, clock.now().timestamp() + wait)


def _settle(app: App, job: Job, row: Row, now: float) -> None:
    """Find out what became of a send that had no answer, or whose worker died."""

    def taken(platform_id: str) -> bool:
        return bool(app.db.exists(rows.sent_key(row.chat, platform_id)))

    with _holding(job, row) as change:
        caveat = ""
        try:
            since = clock.from_stamp(row.tried_at)
            found = app.channel(row.chat).find(app, row.chat, row.part, since, taken)
        except Unknown as doubt:
            if row.kind != "reminder" or row.repeated:
                log.warning("A send to %s may not have arrived: %s", row.chat, doubt)
                rows.close(change, row, "unknown", error=doubt.reason)
                return
            found, caveat = None, MAY_BE_A_REPEAT  # for a reminder, twice is better than never
        if found:
            _record_sent(app, change, row, found)
        elif now < row.tried_at + SURELY_ABSENT_SECONDS:
            row.patch(change, state="unknown", not_before=row.tried_at + SURELY_ABSENT_SECONDS)
        elif not row.repeated or row.attempts < TRIES_IN_ORDER:
            change.require("HGET", row.key(), "text", equals=row.text)
            row.patch(change, state="queued", repeated=True, text=row.text + caveat)
        else:
            absent = Refused("聊天记录里一直没有它", "it never showed in the chat's history")
            _back_off(app, change, row, absent)


def _close_rest(app: App, change: Change, row: Row, state: rows.RowState, error: str) -> None:
    for one in rows.of_reply(app, row.reply):
        if one.id == row.id or (one.number > row.number and one.state == "queued"):
            rows.close(change, one, state, error=error)


def _holding(job: Job, row: Row) -> Change:
    return _unchanged(job.change(), row)


def _unchanged(change: Change, row: Row) -> Change:
    change.require("HGET", row.key(), "state", equals=row.state)
    return change
