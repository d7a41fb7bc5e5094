"""The stop that an expired login or risk control puts on every call, until the owner acts."""

import logging
from contextlib import suppress
from datetime import datetime
from hashlib import sha256

from fatfish.core import clock, events
from fatfish.core.app import App
from fatfish.core.errors import Conflict
from fatfish.core.record import Data
from fatfish.outbox import post

log = logging.getLogger(__name__)

KEY = "ff:bili:stop"
CAUSES = {
    "expired": ("B 站的登录过期了", "The Bilibili login has expired"),
    "suspended": ("B 站说这个账号被封停了", "Bilibili says that the account is suspended"),
    "risk": ("B 站触发了风控", "Bilibili's risk control has stepped in"),
    "captcha": ("B 站要求输入验证码", "Bilibili asks for a captcha"),
    "too_often": ("B 站说请求太频繁", "Bilibili says that the requests are too frequent"),
    "refused": ("B 站拒绝了这个程序的请求", "Bilibili refuses this client"),
}
NEW_COOKIE = "请到控制台的「设置」里换一个 Cookie", "Enter a new cookie in Settings"
RESUME = (
    "我不会自己重试。先用浏览器确认账号正常，再到控制台的「设置」里点恢复",
    "Check the account in a browser, and then resume in Settings",
)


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
        return words(self.cause)[0]

    @property
    def message_en(self) -> str:
        return words(self.cause)[1]

    def holds_for(self, cookie: str) -> bool:
        """A new cookie ends an expired login. It is no way around risk control."""
        return not self.needs_cookie or self.login == fingerprint(cookie)


def words(cause: str) -> tuple[str, str]:
    """What has happened and what to do, in Chinese and in English."""
    what, advice = CAUSES[cause], NEW_COOKIE if cause == "expired" else RESUME
    return f"{what[0]}。{advice[0]}", f"{what[1]}. {advice[1]}"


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
        post.tell_owner(app, change, f"B 站那边我先停下了：{stop.message}。")
        events.emit(change, "state")


def lift(app: App) -> None:
    with app.change() as change:
        change.delete(KEY)
        events.emit(change, "state")


def _holding(stored: str | None, cookie: str) -> Stop | None:
    stop = Stop.parse(stored)
    return stop if stop and stop.holds_for(cookie) else None
