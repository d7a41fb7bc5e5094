"""Calling the platform of a linked channel, and the refusals that all of them have."""

from typing import Any

from fatfish.core import http, outage
from fatfish.core.app import App
from fatfish.core.channel import Refused, Unknown, Unreachable
from fatfish.core.scope import Chat

Json = dict[str, Any]


class Declined(Exception):
    """The platform said no. Its own words are not kept, since they may quote the message."""

    def __init__(self, code: object, status: int = 200) -> None:
        super().__init__(code or status)
        self.code, self.status = code, status


class Silent(Unknown):
    """No answer came in time, which is how a long poll may end."""


class OverQuota(Refused):
    def __init__(self) -> None:
        super().__init__("平台给的发送次数用完了", "the platform's quota is used up")


class Unlinked(Refused):
    def __init__(self) -> None:
        words = "这个渠道关掉了，或者解除了绑定", "the channel is off or unlinked"
        super().__init__(*words, for_good=True)


def request(url: str, body: Json | None, **options: Any) -> tuple[int, Json | None]:
    """The status, and the answer if it is an object. Raises `Unreachable` or `Unknown`."""
    try:
        with http.call("GET" if body is None else "POST", url, body=body, **options) as answer:
            found = answer.json()
    except http.Unreachable:
        raise Unreachable("down") from None
    except http.NoAnswer as error:
        raise (Silent if isinstance(error, http.TooSlow) else Unknown) from None
    return answer.status, found if isinstance(found, dict) else None


def require_link(app: App, chat: Chat) -> None:
    """Before a send. A platform that has turned the bot away is not asked again for each one."""
    if not app.settings.links[chat.channel].is_on:
        raise Unlinked
    if (away := outage.known(app, chat.channel)) and away.needs_owner:
        raise Unreachable(away.cause)
