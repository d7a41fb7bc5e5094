"""The stop that an expired login or risk control puts on every call, until the owner acts."""

import logging
from contextlib import suppress
from datetime import datetime
from hashlib import sha256

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.record import Data

log = logging.getLogger(__name__)

KEY = "ff:bili:stop"
TELL = "delivery.bili-stopped"
RESUME = "我不会自己重试。先用浏览器确认账号正常，再到控制台的「设置」里点恢复"
CAUSES = {
    "expired": "B 站的登录过期了。请到控制台的「设置」里换一个 Cookie",
    "suspended": f"B 站说这个账号被封停了。{RESUME}",
    "risk": f"B 站触发了风控。{RESUME}",
    "captcha": f"B 站要求输入验证码。{RESUME}",
    "too_often": f"B 站说请求太频繁。{RESUME}",
    "refused": f"B 站拒绝了这个程序的请求。{RESUME}",
}


class Stop(Data):
    cause: str
    since: datetime
    login: str
    """The fingerprint of the cookie that was in use."""

    @property
    def needs_cookie(self) -> bool:
        return self.cause == "expired"

    @property
    def message(self) -> str:
        return CAUSES[self.cause]

    def holds_for(self, cookie: str) -> bool:
        """A new cookie ends an expired login. It is no way around risk control."""
        return not self.needs_cookie or self.login == fingerprint(cookie)


def fingerprint(cookie: str) -> str:
    return sha256(cookie.encode()).hexdigest()[:16]


def current(app: App, cookie: str = "") -> Stop | None:
    return _holding(app.db.get(KEY), cookie or app.settings.bili.cookie)


def impose(app: App, cause: str, cookie: str) -> None:
    stop = Stop(cause=cause, since=clock.now(), login=fingerprint(cookie))
    stored, in_use = app.db.get(KEY), app.settings.bili.cookie
    known = _holding(stored, in_use)
    if not stop.holds_for(in_use) or (known and known.needs_cookie <= stop.needs_cookie):
        return
    log.warning("Bilibili is stopped: %s", cause)
    with suppress(Conflict), app.change() as change:
        change.require("GET", KEY, equals=stored)
        change.set(KEY, stop.dump())
        change.owe(TELL, "owner")
        events.emit(change, "state")


def lift(app: App) -> None:
    with app.change() as change:
        change.delete(KEY)
        events.emit(change, "state")


def _holding(stored: str | None, cookie: str) -> Stop | None:
    stop = Stop.model_validate_json(stored) if stored else None
    return stop if stop and stop.holds_for(cookie) else None
