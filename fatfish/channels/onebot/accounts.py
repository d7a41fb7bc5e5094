"""She speaks from one QQ account at a time, so a bridge on a second one is turned away.

Otherwise a message to one would be answered from the other, and a group would be answered twice.
"""

from contextlib import suppress

from fatfish.channels.onebot import bridge, relay, status
from fatfish.channels.onebot.segments import fields
from fatfish.channels.onebot.status import Status
from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.errors import BadInput
from fatfish.core.store import Change

HANDOVER_SECONDS = 120
"""How long her account must be away before one that was turned away takes its place."""
ASK_AGAIN_SECONDS = 20


class OtherAccount(BadInput):
    """The argument tells whoever set up that bridge what to do."""


def admit(app: App, account: str) -> None:
    """Raise `OtherAccount` unless this is her account, or may now become it."""
    known, now = status.read(app), clock.now().timestamp()
    if account == known.account and not known.away_since:
        return
    change = app.change()
    if known.account not in ("", account):
        is_rival = account == known.rival
        if is_rival and now - known.rival_at < ASK_AGAIN_SECONDS:
            raise _refusal(known)
        speaking = _speaking_as(app, known)
        away_since = 0 if speaking else known.away_since or now
        is_early = is_rival and now - away_since < HANDOVER_SECONDS
        if speaking != account and (speaking or is_early):
            with change:
                status.write(change, rival=account, rival_at=now, away_since=away_since)
            raise _refusal(known)
    with change:
        adopt(change, known, account)


def adopt(change: Change, known: Status, account: str) -> None:
    """Nothing that was said under another account is caught up on."""
    status.write(change, account=account, away_since=0)
    if known.account not in ("", account):
        status.write(change, first_at=int(clock.now().timestamp()), rival="", nickname="")


def require(change: Change, account: str) -> None:
    change.require("HGET", status.KEY, "account", equals=account)


def _speaking_as(app: App, known: Status) -> str:
    """The account that a reply would leave from just now, if any."""
    if relay.socket(app):  # not asked: this may be the thread that reads its answers
        return known.account
    with suppress(Unreachable, Refused, Unknown):
        return fields(bridge.call(app, "get_login_info", bridge.STATUS_SECONDS)).get("user_id")
    return ""


def _refusal(known: Status) -> OtherAccount:
    return OtherAccount(
        f"she is connected as QQ {known.account}, and uses one account at a time; "
        "to change accounts, stop that bridge and wait two minutes",
        "self_id",
    )
