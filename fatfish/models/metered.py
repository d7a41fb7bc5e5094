"""Services that are paid by the call: where they are, who may use them, and asking them."""

import json
import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from fatfish.core import http
from fatfish.core.app import App
from fatfish.core.errors import BadInput
from fatfish.core.line import Line
from fatfish.core.scope import Scope
from fatfish.core.settings import Settings
from fatfish.core.settings.llm import DEEPSEEK
from fatfish.core.settings.world import Voice, Web
from fatfish.models import budget, services

log = logging.getLogger(__name__)

SECONDS = 8
LARGEST = 16 << 20
GIVEN_UP_FOR = timedelta(minutes=2)
USUAL_ADDRESSES = {
    "deepseek": DEEPSEEK,
    "bocha": "https://api.bochaai.com",
    "tavily": "https://api.tavily.com",
    "openai": "https://api.openai.com/v1",
}
_REFUSALS = {
    401: ("服务不认这个密钥", "the service refuses the key"),
    402: ("服务的余额不够了", "the service's account is out of credit"),
    429: ("服务正忙", "the service is busy"),
}


class Failed(BadInput):
    """It could not be had. The message never holds the service's or the page's own words."""


class Slow(Failed):
    def __init__(self) -> None:
        super().__init__("等太久了，没有回音", en="no answer came in time")


@dataclass(frozen=True)
class Service:
    provider: str
    url: str
    key: str = field(repr=False)

    def at(self, versioned_path: str) -> str:
        """People give such an address both with and without its `/v1`."""
        return self.url.removesuffix("/v1") + versioned_path

    def ask(self, url: str, body: Any = None, headers: Mapping[str, str] | None = None) -> bytes:
        method = "GET" if body is None else "POST"
        try:
            with http.call(
                method,
                url,
                seconds=SECONDS,
                body=body,
                token=self.key,
                headers=headers,
                largest=LARGEST,
            ) as answer:
                if (status := answer.status) == 200:
                    return b"".join(answer.chunks)
        except http.TooSlow:
            raise Slow from None
        except (http.Unreachable, http.NoAnswer) as error:
            log.warning("The %s service gave no answer: %s", self.provider, error)
            if "Timeout" in str(error):
                raise Slow from None
            raise Failed("服务连不上", en="the service cannot be reached") from None
        log.warning("The %s service answered HTTP %s", self.provider, status)
        zh, en = _REFUSALS.get(
            status, (f"服务回了 HTTP {status}", f"the service gave HTTP {status}")
        )
        raise Failed(zh, en=en)

    def json(self, url: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Any:
        try:
            return json.loads(self.ask(url, body, headers))
        except (ValueError, RecursionError):
            raise unreadable() from None


def unreadable() -> Failed:
    return Failed("服务的回答读不懂", en="the service's answer cannot be read")


def is_set_up(settings: Settings, section: Web | Voice) -> bool:
    own = section.base_url or section.api_key
    return bool(_address(section) and (own or _is_chat_service(settings, section)))


def service(app: App, section: Web | Voice) -> Service:
    """The chat key is lent only to the very address that it was entered for."""
    key = section.api_key
    if not key and _is_chat_service(app.settings, section):
        key = services.for_purpose(app.settings.llm, app.env)[0].key
    return Service(section.provider, _address(section), key)


@contextmanager
def using(app: App, scope: Scope, line: Line, kind: str, section: Web | Voice) -> Iterator[None]:
    """One use of `kind` by the line's speaker, unless it is refused.

    One message waits for a slow service once, whatever else the model then asks of it.
    """
    given_up = f"ff:slow:{section.provider}:{line.id}"
    if app.db.exists(given_up):
        raise Slow
    _admit(app, scope, line, kind, section.guest_share)
    try:
        yield
    except Slow:
        app.db.set(given_up, 1, ex=GIVEN_UP_FOR)
        raise


def _admit(app: App, scope: Scope, line: Line, kind: str, guest_share: int) -> None:
    if not budget.has_room(app, scope, kind):
        raise Failed("今天的花费快到上限了", en="today's spending cap is near")
    if not (scope.is_owner or app.settings.is_owner(line.speaker)):
        change = app.change()
        change.hincrby(budget.key(app), f"{kind} uses of {line.speaker}", 1)
        change.expire(budget.key(app), budget.KEPT)
        if change.commit()[0] > guest_share:
            raise Failed("对方今天的次数用完了", en="this person has had today's share")


def _address(section: Web | Voice) -> str:
    return section.base_url or USUAL_ADDRESSES.get(section.provider, "")


def _is_chat_service(settings: Settings, section: Web | Voice) -> bool:
    return _address(section).removesuffix("/v1") == settings.llm.base_url.removesuffix("/v1")
