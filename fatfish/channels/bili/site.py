"""Calling Bilibili as what we are, a plain client, and sorting what it answers."""

from typing import Any, NoReturn
from urllib.parse import urlencode

from fatfish.channels.bili import stop
from fatfish.core import http
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown
from fatfish.core.record import Data

SECONDS = 15
LARGEST_ANSWER = 4 << 20
STOPPING_STATUS = {401: "refused", 403: "refused", 412: "risk", 429: "too_often"}
STOPPING_CODES = {
    -101: "expired",
    -111: "expired",
    -102: "suspended",
    -352: "risk",
    -412: "risk",
    -509: "too_often",
    12015: "captcha",
}


class Stopped(Refused):
    def __init__(self, cause: str) -> None:
        super().__init__(*stop.words(cause), for_good=True)


class Declined(Refused):
    """Bilibili answered with a code of its own."""

    def __init__(self, code: int, message: object) -> None:
        said = f"{code}: {str(message)[:100]}"
        super().__init__(f"B 站返回 {said}", f"Bilibili answered {said}", for_good=True)
        self.code = code


class Account(Data):
    mid: int
    uname: str = ""


def account(app: App, cookie: str = "") -> Account:
    """Whose login this is. `cookie` is one to try in place of the saved one."""
    data = _call(app, "GET", "/x/web-interface/nav", cookie=cookie)
    if not data.get("isLogin"):
        _stop(app, "expired", cookie or app.settings.bili.cookie)
    if not isinstance(data.get("mid"), int):
        raise Unknown("B 站没有说这是哪个账号", "Bilibili did not name the account")
    return Account(mid=data["mid"], uname=str(data.get("uname") or ""))


def feed(app: App, name: str, query: dict[str, Any]) -> dict[str, Any]:
    return _call(app, "GET", f"/x/msgfeed/{name}?{urlencode(query)}".rstrip("?"))


def comment(app: App, place: dict[str, str], text: str) -> str:
    form = urlencode(place | {"message": text, "csrf": _csrf(app)}).encode()
    data = _call(app, "POST", "/x/v2/reply/add", form)
    reply = data.get("reply")
    return _id(reply.get("rpid") if isinstance(reply, dict) else None)


def post(app: App, text: str) -> str:
    request = {
        "content": {"contents": [{"raw_text": text, "type": 1, "biz_id": ""}]},
        "scene": 1,
        "meta": {"app_meta": {"from": "create.dynamic.web", "mobi_app": "web"}},
    }
    path = f"/x/dynamic/feed/create/dyn?{urlencode({'csrf': _csrf(app)})}"
    return _id(_call(app, "POST", path, {"dyn_req": request}).get("dyn_id"))


def _call(app: App, method: str, path: str, body: Any = None, cookie: str = "") -> dict[str, Any]:
    """Raises `Refused` if nothing was done, and `Unknown` if there is no telling."""
    if not (cookie := cookie or app.settings.bili.cookie):
        raise Refused("还没有填 B 站的 Cookie", "there is no Bilibili cookie yet", for_good=True)
    if stopped := stop.current(app, cookie):
        raise Stopped(stopped.cause)
    headers = {"Cookie": cookie}
    if isinstance(body, bytes):
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    url = app.settings.bili.api_base + path
    try:
        with http.call(
            method, url, seconds=SECONDS, body=body, headers=headers, largest=LARGEST_ANSWER
        ) as answer:
            if cause := STOPPING_STATUS.get(answer.status):
                _stop(app, cause, cookie)
            said = answer.json()
    except http.Unreachable:
        raise Refused("连不上 B 站", "Bilibili cannot be reached") from None
    except http.NoAnswer:
        raise Unknown("B 站没有回应", "Bilibili did not answer") from None
    if answer.status >= 500 or not (isinstance(said, dict) and isinstance(said.get("code"), int)):
        status = f"HTTP {answer.status}"
        raise Unknown(f"B 站的回答读不懂（{status}）", f"Bilibili's answer is unclear ({status})")
    data: dict[str, Any] = said["data"] if isinstance(said.get("data"), dict) else {}
    if cause := STOPPING_CODES.get(said["code"]):
        _stop(app, cause, cookie)
    if data.get("need_captcha") or data.get("v_voucher"):
        _stop(app, "captcha" if data.get("need_captcha") else "risk", cookie)
    if said["code"]:
        raise Declined(said["code"], said.get("message", ""))
    return data


def _stop(app: App, cause: str, cookie: str) -> NoReturn:
    stop.impose(app, cause, cookie)
    raise Stopped(cause)


def _csrf(app: App) -> str:
    return app.settings.bili.cookie.rpartition("=")[2]


def _id(given: object) -> str:
    if not given:
        raise Unknown
    return str(given)
