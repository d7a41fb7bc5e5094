"""Services that are paid by the call: where they are, who may use them, and asking them."""

import json
import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from datetime import timedelta
from typing import Any, TypeVar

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

T = TypeVar("T")

SECONDS, MOST_LOST_SECONDS = 7, 9.5
"""For one call, and for all the calls that fail while one message is being answered."""
LARGEST = 16 << 20
LOSS_KEPT = timedelta(minutes=5)
USUAL_ADDRESSES = {
    "deepseek": DEEPSEEK,
    "bocha": "https://api.bochaai.com",
    "tavily": "https://api.tavily.com",
    "openai": "https://api.openai.com/v1",
}
_UNPAID = "服务的余额或额度用完了", "the service's account is out of credit"
_REFUSALS = {
    "401": ("服务不认这个密钥", "the service refuses the key"),
    "402": _UNPAID,
    "429": ("服务正忙", "the service is busy"),
    "bocha 403": _UNPAID,
    "tavily 432": _UNPAID,
    "tavily 433": _UNPAID,
    "searxng 403": ("SearXNG 的 search.formats 里要加上 json", "search.formats lacks json"),
}


class Failed(BadInput):
    """It could not be had. The message never holds the service's or the page's own words."""

    status = 0


@dataclass(frozen=True)
class Service:
    provider: str
    url: str
    key: str = field(repr=False)
    seconds: float

    def at(self, versioned_path: str) -> str:
        """People give such an address both with and without its `/v1`."""
        return self.url.removesuffix("/v1") + versioned_path

    def in_time(self, work: Callable[[], T]) -> T:
        """In a thread: no socket's timeout covers looking up a name or trying each address."""
        pool = ThreadPoolExecutor(1)
        try:
            return pool.submit(copy_context().run, work).result(self.seconds)
        except TimeoutError:
            raise _slow() from None
        finally:
            pool.shutdown(wait=False)

    def ask(self, url: str, body: Any = None, headers: Mapping[str, str] | None = None) -> bytes:
        def exchange() -> bytes:
            with http.call(
                "GET" if body is None else "POST",
                url,
                seconds=self.seconds + 1,
                body=body,
                token=self.key,
                headers=headers,
                largest=LARGEST,
            ) as answer:
                if answer.status != 200:
                    raise self.refusal(answer.status)
                return b"".join(answer.chunks)

        try:
            return self.in_time(exchange)
        except http.Oversized:
            raise Failed("服务的回答太大了", en="the service's answer is too large") from None
        except http.NoAnswer:
            raise Failed("服务答到一半断了", en="the service's answer broke off") from None
        except http.Unreachable:
            raise Failed("服务连不上", en="the service cannot be reached") from None

    def refusal(self, status: int) -> Failed:
        plain = f"服务回了 HTTP {status}", f"the service gave HTTP {status}"
        zh, en = _REFUSALS.get(f"{self.provider} {status}") or _REFUSALS.get(str(status), plain)
        failure = Failed(zh, en=en)
        failure.status = status
        return failure

    def json(self, url: str, body: Any = None, headers: Mapping[str, str] | None = None) -> Any:
        try:
            return json.loads(self.ask(url, body, headers))
        except (ValueError, RecursionError):
            raise unreadable() from None


def unreadable() -> Failed:
    return Failed("服务的回答读不懂", en="the service's answer cannot be read")


def _slow() -> Failed:
    return Failed("等太久了，没有回音", en="no answer came in time")


def is_set_up(settings: Settings, section: Web | Voice) -> bool:
    own = section.base_url or section.api_key
    return bool(_address(section) and (own or _is_chat_service(settings, section)))


def service(app: App, section: Web | Voice) -> Service:
    """The chat key is lent only to the very address that it was entered for."""
    key = section.api_key
    if not key and _is_chat_service(app.settings, section):
        key = services.for_purpose(app.settings.llm, app.env)[0].key
    return Service(section.provider, _address(section), key, SECONDS)


@contextmanager
def using(app: App, scope: Scope, line: Line, kind: str, section: Web | Voice) -> Iterator[Service]:
    """One use of `kind` by the line's speaker. If it fails, it costs time but none of a share."""
    lost = f"ff:slow:{line.id}"
    if (seconds := min(SECONDS, MOST_LOST_SECONDS - float(app.db.get(lost) or 0))) <= 0:
        raise _slow()
    if not budget.has_room(app, scope, kind):
        raise Failed("今天的花费快到上限了", en="today's spending cap is near")
    is_guest = not (scope.is_owner or app.settings.is_owner(line.speaker))
    day, uses = budget.key(app), f"{kind} uses of {line.speaker}"
    if is_guest and int(app.db.hget(day, uses) or 0) >= section.guest_share:
        raise Failed("对方今天的次数用完了", en="this person has had today's share")
    began = time.monotonic()
    try:
        yield replace(service(app, section), seconds=seconds)
    except Failed as failure:
        log.warning("A call to %s (%s) failed: %s", section.provider, kind, failure.en)
        with app.change() as change:
            change.incrbyfloat(lost, time.monotonic() - began)
            change.expire(lost, LOSS_KEPT)
        raise
    if is_guest:
        with app.change() as change:
            change.hincrby(day, uses, 1)
            change.expire(day, budget.KEPT)


def _address(section: Web | Voice) -> str:
    return section.base_url or USUAL_ADDRESSES.get(section.provider, "")


def _is_chat_service(settings: Settings, section: Web | Voice) -> bool:
    return _address(section).removesuffix("/v1") == settings.llm.base_url.removesuffix("/v1")
