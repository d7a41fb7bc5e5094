"""Tencent's iLink API, as its own client calls it."""

import secrets
from base64 import b64encode
from collections.abc import Callable
from importlib.metadata import version

from fatfish.channels import calling
from fatfish.channels.calling import Declined, Json
from fatfish.core.channel import Unknown, Unreachable
from fatfish.core.settings.link import Link

NAME = "wechat"
API = "https://ilinkai.weixin.qq.com"
SECONDS = 15
STALE_TOKEN = -14

# The versions are those of the protocol that we follow. `bot_agent` says who is calling.
_HEADERS = {"iLink-App-Id": "bot", "iLink-App-ClientVersion": str(0x020409)}
_BASE_INFO = {"channel_version": "2.4.9", "bot_agent": f"FatFish/{version('fatfish')}"}


def call(
    link: Link,
    action: str,
    body: Json,
    seconds: float = SECONDS,
    still_wanted: Callable[[], bool] | None = None,
) -> Json:
    """Raises `Unreachable`, `Declined`, or `Unknown` if it may have been acted on."""
    body = {**body, "base_info": _BASE_INFO}
    try:
        return request(link.api_base or API, action, body, link.secret, seconds, still_wanted)
    except Declined as declined:
        if declined.code in (STALE_TOKEN, 401):
            raise Unreachable("bad_key") from None
        raise


def request(
    server: str,
    action: str,
    body: Json | None = None,
    token: str = "",
    seconds: float = SECONDS,
    still_wanted: Callable[[], bool] | None = None,
) -> Json:
    headers, url = dict(_HEADERS), f"{server}/ilink/bot/{action}"
    if body is not None:
        number = b64encode(str(secrets.randbits(32)).encode()).decode()
        headers |= {"AuthorizationType": "ilink_bot_token", "X-WECHAT-UIN": number}
    status, found = calling.request(
        url, body, seconds=seconds, token=token, headers=headers, still_wanted=still_wanted
    )
    if 300 <= status < 500:
        raise Declined(status)
    if status >= 500 or found is None:
        raise Unknown
    codes = found.get("ret"), found.get("errcode")
    if any(codes):
        raise Declined(STALE_TOKEN if STALE_TOKEN in codes else codes[0] or codes[1])
    return found
