"""Calling the bridge's API."""

from typing import Any

from fatfish.channels.channel import Refused, Unknown, Unreachable
from fatfish.core import http
from fatfish.core.fish import Fish

# NapCat gives a send 10 s, and 1 s more for each 256 KB of media.
DEADLINE_SECONDS = 40


def call(fish: Fish, action: str, seconds: float = DEADLINE_SECONDS, **params: Any) -> Any:
    """Returns the result's `data`. Raises `Unreachable`, `Refused` or `Unknown`."""
    qq = fish.settings.qq
    if not (qq.enabled and qq.api_base):
        raise Unreachable("not_connected")
    url = f"{qq.api_base}/{action}"
    try:
        with http.call("POST", url, seconds=seconds, body=params, token=qq.access_token) as answer:
            status, result = answer.status, answer.json()
    except http.Unreachable:
        raise Unreachable("not_connected") from None
    except http.NoAnswer:
        raise Unknown("the bridge did not answer") from None
    if status in (401, 403):
        raise Unreachable("bad_token")
    if 300 <= status < 500:
        raise Refused(f"HTTP {status}")
    return _outcome(result)


def _outcome(result: Any) -> Any:
    if not isinstance(result, dict) or result.get("status") not in ("ok", "failed"):
        raise Unknown("the bridge gave no result")
    if result["status"] == "ok" and result.get("retcode") == 0:
        return result.get("data")
    complaint = f"{result.get('message')} {result.get('wording')}".lower()
    if "timeout" in complaint or "超时" in complaint:
        raise Unknown("QQ did not confirm in time")
    if "1006514" in complaint:
        raise Unreachable("logged_out")
    raise Refused(f"retcode {result.get('retcode')}")
