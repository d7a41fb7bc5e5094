"""Tencent's HTTP API, with its access token. The addresses are those of Tencent's own client."""

from datetime import datetime, timedelta

from fatfish.channels import calling
from fatfish.channels.calling import Declined, Json
from fatfish.core import clock
from fatfish.core.channel import Unknown, Unreachable
from fatfish.core.settings.link import Link

API, TOKENS, PORTAL = "https://api.sgroup.qq.com", "https://bots.qq.com", "https://q.qq.com"
SECONDS = 20
RENEW_BEFORE = timedelta(minutes=1)
"""Any sooner, and Tencent gives the same token again."""
NO_SUCH_BOT = (10004, 100007, 100016)
STALE_TOKEN = 11244

_tokens: dict[tuple[str, str, str], tuple[str, datetime]] = {}


def call(link: Link, path: str, body: Json | None = None) -> Json:
    """Raises `Unreachable`, `Declined`, or `Unknown` if it may have been acted on."""
    for _ in range(2):
        signed = {"Authorization": authorization(link)}
        status, answer = request((link.api_base or API) + path, body, signed)
        if status != 401 and _code(answer) != STALE_TOKEN:
            break
        forget_token(link)
    else:
        raise Unreachable("down")
    if status >= 300 or _code(answer):
        raise Declined(_code(answer), status)
    return answer


def request(url: str, body: Json | None, headers: dict[str, str] | None = None) -> tuple[int, Json]:
    headers = {"Accept": "application/json", **(headers or {})}
    status, answer = calling.request(url, body, seconds=SECONDS, headers=headers)
    return status, answer or {}


def authorization(link: Link) -> str:
    known = _tokens.get(_bot(link))
    if not known or known[1] <= clock.now():
        known = _tokens[_bot(link)] = _new_token(link)
    return f"QQBot {known[0]}"


def forget_token(link: Link) -> None:
    _tokens.pop(_bot(link), None)


def _bot(link: Link) -> tuple[str, str, str]:
    return link.api_base, link.account, link.secret


def _new_token(link: Link) -> tuple[str, datetime]:
    """A refusal comes with HTTP 200 too."""
    url = f"{link.api_base or TOKENS}/app/getAppAccessToken"
    try:
        _, answer = request(url, {"appId": link.account, "clientSecret": link.secret})
    except Unknown:
        raise Unreachable("down") from None
    if not answer.get("access_token"):
        raise Unreachable("bad_key" if _code(answer) in NO_SUCH_BOT else "down")
    lasts = timedelta(seconds=int(answer.get("expires_in", 7200)))
    return answer["access_token"], clock.now() + lasts - RENEW_BEFORE


def _code(answer: Json) -> int:
    code = answer.get("code") or answer.get("err_code")
    return code if isinstance(code, int) else 0
