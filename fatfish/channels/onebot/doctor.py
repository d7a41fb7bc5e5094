"""What the doctor says of the bridge."""

from collections.abc import Iterator
from contextlib import suppress

from redis import ResponseError

from fatfish.channels.onebot import catch_up, status
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import Unreachable
from fatfish.core.faults import Finding, finding

RECENT_SECONDS = 120


def check(app: App) -> Iterator[Finding]:
    if not app.settings.qq.enabled:
        yield finding("bridge", "off", "off")
        return
    problem = ""
    try:
        with suppress(ResponseError):  # a full store cannot note the answer
            catch_up.check(app)
    except Unreachable as cause:
        problem = str(cause)
    known = status.read(app)
    lately = max(known.last_event, clock.now().timestamp() - RECENT_SECONDS)
    if known.turned_away_at > lately and problem in ("", "not_connected"):
        problem = "wrong_route_token"
    if problem:
        yield finding("bridge", "fail", problem)
    elif known.other_account:
        yield finding("bridge", "warn", "two_accounts", account=known.account, other=known.rival)
    elif not app.settings.identity.owner_qq:
        yield finding("bridge", "warn", "no_owner")
    elif not known.last_event:
        yield finding("bridge", "warn", "no_events")
    else:
        yield finding("bridge", "ok", account=known.account)
