"""Calling the bridge's API: over its socket if one is connected, else by HTTP."""

import re
from typing import Any

from fatfish.channels.onebot import relay, status
from fatfish.core import http
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.scope import Chat
from fatfish.core.settings.qq import USUAL_API_BASE

# NapCat gives a send 10 s, and 1 s more for each 256 KB of media.
DEADLINE_SECONDS = 40
STATUS_SECONDS = 5


class Unsupported(Refused):
    """This bridge has no such action."""


def call(app: App, action: str, seconds: float = DEADLINE_SECONDS, **params: Any) -> Any:
    """Returns the result's `data`. Raises `Unreachable`, `Refused` or `Unknown`."""
    if not app.settings.qq.enabled:
        raise Unreachable("not_connected")
    if socket := relay.socket(app):
        return _outcome(relay.call(app, socket, action, params, seconds))
    return _outcome(_post(app, action, params, seconds))


def check_login(app: App) -> None:
    """Raise `Unreachable` unless the bridge answers, and does not say that it is logged out."""
    try:
        state = call(app, "get_status", STATUS_SECONDS)
    except Refused:
        return
    except Unknown:
        raise Unreachable("no_answer") from None
    if isinstance(state, dict) and state.get("online") is False:
        raise Unreachable("logged_out")


def address(chat: Chat) -> dict[str, Any]:
    # Never both: given a group_id, NapCat may post a private message in that group.
    return {"group_id" if chat.is_group else "user_id": int(chat.peer)}


def _post(app: App, action: str, params: dict[str, Any], seconds: float) -> Any:
    qq = app.settings.qq
    # Who uses the socket has not chosen the usual address, and anything may be listening there.
    if not qq.api_base or (qq.api_base == USUAL_API_BASE and status.read(app).transport == "ws"):
        raise Unreachable("not_connected")
    url = f"{qq.api_base}/{action}"
    try:
        with http.call("POST", url, seconds=seconds, body=params, token=qq.access_token) as answer:
            code, result = answer.status, answer.json()
    except http.Unreachable:
        raise Unreachable("not_connected") from None
    except http.NoAnswer:
        raise Unknown(*relay.SILENT) from None
    if code in (401, 403):
        raise Unreachable("bad_token")
    if code in (404, 405, 426) or 300 <= code < 400:
        raise Unsupported(f"HTTP {code}", f"HTTP {code}")
    if 400 <= code < 500:
        raise _refusal(f"HTTP {code}")
    return result


def _outcome(result: Any) -> Any:
    """The bridge's own words are never passed on: they may quote a message."""
    if not isinstance(result, dict) or result.get("status") not in ("ok", "failed"):
        raise Unknown("NapCat 的回答读不懂", "the bridge gave no result")
    retcode = result.get("retcode")
    if result["status"] == "ok" and retcode == 0:
        return result.get("data")
    complaint = f"{result.get('message')} {result.get('wording')}".lower()
    if any(sign in complaint for sign in ("timeout", "timed out", "超时")):
        raise Unknown("QQ 没有及时确认", "QQ did not confirm in time")
    if "1006514" in complaint:
        raise Unreachable("logged_out")
    if retcode in (404, 1404) or "不支持的api" in complaint:
        raise Unsupported("NapCat 不支持这个操作", "the bridge lacks this action")
    if re.search(r'"result":\s*110\b', complaint):
        raise Refused("她已经不在这个群里了", "she is no longer in this group")
    raise _refusal(f"retcode {retcode if isinstance(retcode, int) else '?'}")


def _refusal(code: str) -> Refused:
    """A bridge gives one code for nearly every cause."""
    return Refused(
        f"QQ 不让发：可能不是好友了、内容被拦，或者账号受了限制，NapCat 的日志里有原话（{code}）",
        "QQ refused it: perhaps no longer a friend, blocked words or a restricted account. "
        f"NapCat's log says which ({code})",
    )
