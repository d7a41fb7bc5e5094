"""Watching the bridge, and catching up on what was said while its events did not reach us.

Bridges never resend, so she reads a day of history after each gap that she knows of. An HTTP post
that was lost leaves no sign, so without a socket she also looks over active chats once a minute.
"""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from fatfish.channels.onebot import accounts, bridge, lookups, receiving, relay, status
from fatfish.channels.onebot.chats import qq_chat
from fatfish.channels.onebot.segments import fields
from fatfish.conversation import receive, typing_notices
from fatfish.core import clock, journal, outage
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.errors import BadInput, Conflict
from fatfish.core.jobs import Job
from fatfish.core.scope import Chat

log = logging.getLogger(__name__)

WATCH, AFTER_GAP = status.WATCH, "now"
PRIVATE_REACH, GROUP_REACH = 24 * 3600, 600
GAP_SECONDS = 35
"""Beat ticks every 20 s, so a longer time between two good checks means that one was missed."""
ROUTINE_SECONDS, OVERLAP_SECONDS = 55, 120
GATHERING, READ_AGAIN = timedelta(seconds=1.5), timedelta(seconds=2)


def watch(app: App, job: Job) -> datetime | None:
    """The job `chat.qq-watch`. Owe it with the key `AFTER_GAP` when events may have been lost.

    With a chat as its key, it reads only that chat, ahead of the others.
    """
    if not app.settings.qq.enabled:
        app.db.hdel(status.KEY, "first_at")  # what is said while QQ is off is never answered
        if "qq" in app.away:
            outage.end(app, "qq")
        return None
    if job.key.startswith("qq:"):
        return _read_held(app, job, Chat(job.key))
    try:
        check(app)
        _catch_up(app, after_gap=job.key == AFTER_GAP)
    except Unreachable as cause:
        outage.report(app, "qq", str(cause))
    return None


def check(app: App) -> None:
    """Raises `Unreachable`, or else lets the waiting rows leave and notes who is logged in."""
    bridge.check_login(app)
    try:
        login = fields(bridge.call(app, "get_login_info", bridge.STATUS_SECONDS))
    except Refused:
        raise Unreachable("not_a_bridge") from None
    except Unknown:
        raise Unreachable("no_answer") from None
    known, account = status.read(app), login.get("user_id")
    with app.change() as change:
        change.hsetnx(status.KEY, "first_at", int(clock.now().timestamp()))
        accounts.adopt(change, known, account)
        status.write(change, nickname=login.get("nickname"))
    if outage.current(app, "qq"):
        outage.end(app, "qq")


class Gap:
    """From a socket's connecting until what it missed has been read."""

    def __init__(self) -> None:
        self._since: float | None = clock.now().timestamp()

    def is_open(self, app: App) -> bool:
        if self._since and status.read(app).caught_up_at >= self._since:
            self._since = None
        return self._since is not None


def _read_held(app: App, job: Job, chat: Chat) -> datetime | None:
    """Read a chat whose turn waits for that, and let the turn go."""
    if not (scope := receiving.scope_of(chat, app.settings)):
        return None
    notices = app.db.hgetall(typing_notices.key(scope))
    try:
        _read(app, chat, status.read(app).first_at or clock.now().timestamp())
    except (Unreachable, Unknown):
        again, end = clock.now() + READ_AGAIN, typing_notices.search_ends(notices, chat)
        return again if end and again < end else None
    with suppress(Conflict), job.change() as change:
        typing_notices.searched(change, scope, chat, notices)
    return None


def _catch_up(app: App, after_gap: bool) -> None:
    known, now = status.read(app), clock.now().timestamp()
    after_gap = after_gap or now - known.checked_at > GAP_SECONDS
    done = {"checked_at": now}
    is_routine = known.look_again_at > known.caught_up_at
    if after_gap or (now >= known.look_again_at and not (is_routine and relay.socket(app))):
        since = now - PRIVATE_REACH if after_gap else known.caught_up_at - OVERLAP_SECONDS
        since = max(since, known.first_at)
        missed = 0
        for chat in _chats(app, since, every=after_gap):
            try:
                missed += _read(app, chat, since)
            except Unknown:
                if after_gap and (scope := receiving.scope_of(chat, app.settings)):
                    with app.change() as change:
                        receiving.owe_reading(change, scope, chat)
        if missed:
            log.info("Caught up on %d QQ messages", missed)
        # After a gap she looks again at the next tick: the web part may have come up later.
        done |= {"caught_up_at": now, "look_again_at": now + (0 if after_gap else ROUTINE_SECONDS)}
    with app.change() as change:
        status.write(change, **done)


def _chats(app: App, since: float, every: bool) -> list[Chat]:
    settings = app.settings
    try:
        recent = lookups.recent_chats(app, since)
    except (Refused, Unknown):
        recent = None
    chats = list(recent or [])
    if every or recent is None:
        chats += [qq_chat(number) for number in settings.identity.owner_qq]
    if every and (recent is None or len(recent) >= lookups.MOST_CONTACTS):
        people, groups = list(settings.qq.allowed_users), list(settings.qq.allowed_groups)
        for scope in journal.scopes(app):
            if scope.is_group or scope.startswith("person:qq:"):
                (groups if scope.is_group else people).append(scope.rpartition(":")[2])
        chats += [qq_chat(number) for number in people if number != "*"]
        chats += [qq_chat(number, group=True) for number in groups if number != "*"]
    return list(dict.fromkeys(chats))


def _read(app: App, chat: Chat, since: float) -> int:
    """Returns how many messages were new. They are held for a moment, to make one turn."""
    if not receiving.scope_of(chat, app.settings):
        return 0
    since = max(since, clock.now().timestamp() - (GROUP_REACH if chat.is_group else PRIVATE_REACH))
    try:
        history = lookups.history(app, chat, since)
    except Refused:  # NapCat calls an empty history a failure
        return 0
    due = [one for one in history if one.time >= since and not one.is_hers and one.chat == chat]
    seen = [receive.has_seen(app, one.identity, one.second) for one in due]
    last_seen = {one.time: at for at, one in enumerate(due) if seen[at]}
    hold, missed = clock.now() + GATHERING, 0
    for at, message in enumerate(due):
        if not seen[at]:
            # The bridge counts whole seconds, and a later message of this second may be in already.
            is_overtaken = last_seen.get(message.time, -1) > at
            latest = clock.from_stamp(message.time) if is_overtaken else None
            with suppress(BadInput):
                missed += receiving.take_message(app, message, hold=hold, no_later_than=latest)
    return missed
