"""Sending one chat's rows, one at a time.

A row is marked `sending` before the call, so a crash between the call and its record leaves it
`unknown`: it is never sent again unless the platform shows that it did not arrive. Only a reminder
is repeated, once, when nobody can tell.
"""

import logging
from collections.abc import Iterable
from datetime import datetime

from fatfish.channels.channel import Refused, Unknown, Unreachable, channel_of
from fatfish.core import clock, journal, outage
from fatfish.core.fish import Fish
from fatfish.core.jobs import Job
from fatfish.core.line import Line
from fatfish.core.scope import Chat
from fatfish.core.store import Change
from fatfish.outbox import rows
from fatfish.outbox.rows import Row

log = logging.getLogger(__name__)

TRIES = {"reminder": 8}
USUAL_TRIES = 6
FIRST_LOOK_SECONDS = 2
# A message missing from the history any sooner may still be on its way.
SURELY_ABSENT_SECONDS = 8


def deliver(fish: Fish, job: Job) -> datetime | None:
    chat = Chat(job.key)
    while True:
        now = clock.now().timestamp()
        row = next_row(rows.queued(fish, chat), now)
        if row is None:
            return None
        if row.not_before > now:
            return clock.from_stamp(row.not_before)
        try:
            _advance(fish, job, row, now)
        except Unreachable as cause:
            outage.fail(fish, chat.channel, str(cause))


def next_row(queue: Iterable[Row], now: float) -> Row | None:
    """The row to deal with now, or else the one to wait for.

    A row in trouble holds up only the rest of its own reply; one that is pausing holds up all.
    """
    troubled: dict[str, Row] = {}
    for row in queue:
        if row.reply in troubled:
            continue
        if row.not_before <= now:
            return row
        troubled[row.reply] = row
        if not row.attempts:
            break
    return min(troubled.values(), key=lambda row: row.not_before, default=None)


def record_sent(change: Change, row: Row, platform_id: str) -> None:
    line = row.line
    change.require("HGET", row.key(), "line", equals=line)
    rows.close(change, row, "sent", platform_id=platform_id, error="", line="")
    change.set(rows.sent_key(row.chat, platform_id), row.id, ex=rows.KEPT)
    if line:
        journal.append(change, row.scope, Line.model_validate_json(line).but(at=clock.now()))


def give_up(fish: Fish, job: Job) -> datetime | None:
    """The job keeps crashing: fail the row that it crashes on, so that the others can leave."""
    if row := next_row(rows.queued(fish, Chat(job.key)), clock.now().timestamp()):
        with _holding(job, row) as change:
            _close_rest(fish, change, row, "failed", "sending it crashed the worker")
    return clock.now()


def _advance(fish: Fish, job: Job, row: Row, now: float) -> None:
    if row.state == "queued" and 0 < row.expires_at < now:
        with _holding(job, row) as change:
            _close_rest(fish, change, row, "dropped", "too late to be worth saying")
        return
    probing = outage.admit(fish, row.chat.channel)
    if row.state == "queued":
        _send(fish, job, row, now)
    else:
        _settle(fish, job, row, now)
    if probing:
        outage.end(fish, row.chat.channel)


def _send(fish: Fish, job: Job, row: Row, now: float) -> None:
    with _holding(job, row) as change:
        row.patch(change, state="sending", attempts=row.attempts + 1, tried_at=now)
    # What the platform answered is a fact, so recording it needs no lease.
    change = fish.change()
    change.require("HGET", row.key(), "tried_at", equals=repr(now))
    try:
        platform_id = channel_of(row.chat).send(fish, row.scope, row.chat, row.part)
    except Unreachable:
        with _unchanged(change, row):
            row.patch(change, state="queued", attempts=row.attempts - 1)
        raise
    except Refused as refusal:
        with _unchanged(change, row):
            _back_off(fish, change, row, refusal)
    except Unknown as doubt:
        look_at = clock.now().timestamp() + FIRST_LOOK_SECONDS
        with _unchanged(change, row):
            row.patch(change, state="unknown", error=str(doubt), not_before=look_at)
    else:
        with change:
            record_sent(change, row, platform_id)
            _pace_next(fish, change, row)


def _pace_next(fish: Fish, change: Change, row: Row) -> None:
    if row.number + 1 < row.parts:
        following = Row.load(fish.db, f"{row.reply}-{row.number + 1:03}")
        if following and following.pause:
            following.patch(change, not_before=clock.now().timestamp() + following.pause)


def _back_off(fish: Fish, change: Change, row: Row, refusal: Refused) -> None:
    log.warning("A send to %s was refused: %s", row.chat, refusal)
    if row.image and (refusal.for_good or row.attempts > 1):
        rows.close(change, row, "dropped", error=str(refusal))  # the text still goes
    elif refusal.for_good or row.attempts >= TRIES.get(row.kind, USUAL_TRIES):
        _close_rest(fish, change, row, "failed", str(refusal))
    else:
        wait = 2 if row.image else 60 * 2 ** (row.attempts - 1)
        again = clock.now().timestamp() + wait
        row.patch(change, state="queued", error=str(refusal), not_before=again)


def _settle(fish: Fish, job: Job, row: Row, now: float) -> None:
    """Find out what became of a send that had no answer, or whose worker died."""

    def taken(platform_id: str) -> bool:
        return bool(fish.db.exists(rows.sent_key(row.chat, platform_id)))

    with _holding(job, row) as change:
        try:
            since = clock.from_stamp(row.tried_at)
            found = channel_of(row.chat).find(fish, row.chat, row.part, since, taken)
        except Unknown as doubt:
            if row.kind == "reminder" and not row.repeated:
                row.patch(change, state="queued", repeated=True)
            else:
                log.warning("A send to %s may not have arrived: %s", row.chat, doubt)
                rows.close(change, row, "unknown", error=str(doubt))
            return
        if found:
            record_sent(change, row, found)
        elif now < row.tried_at + SURELY_ABSENT_SECONDS:
            row.patch(change, state="unknown", not_before=row.tried_at + SURELY_ABSENT_SECONDS)
        elif row.attempts == 1:
            row.patch(change, state="queued", repeated=True)
        else:
            _back_off(fish, change, row, Refused("it never showed in the chat's history"))


def _close_rest(fish: Fish, change: Change, row: Row, state: rows.State, error: str) -> None:
    for one in rows.of_reply(fish, row.reply):
        if one.id == row.id or (one.number > row.number and one.state == "queued"):
            rows.close(change, one, state, error=error)


def _holding(job: Job, row: Row) -> Change:
    return _unchanged(job.change(), row)


def _unchanged(change: Change, row: Row) -> Change:
    change.require("HGET", row.key(), "state", equals=row.state)
    return change
