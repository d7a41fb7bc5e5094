"""The channels that are linked by scanning a code."""

from typing import Literal

from pydantic import Field

from api.context import get_app
from api.resource import Resource
from api.schema import Done, Schema
from fatfish.channels import scanning
from fatfish.channels.linked import LinkedChannel, ScanState, linked_channels
from fatfish.core import outage
from fatfish.core.channel import Unreachable
from fatfish.core.errors import BadInput, NotFound
from fatfish.core.faults import finding
from fatfish.core.text import plain

routes = Resource(__name__)

Words = tuple[str, str]


class LinkView(Schema):
    """Each text is a pair: Chinese, then English."""

    name: str
    title: Words
    about: Words
    how: Words
    is_experimental: bool
    state: Literal["unlinked", "off", "on", "away"]
    trouble: Words | None


class Links(Schema):
    items: list[LinkView]


class Code(Schema):
    url: str
    image: str
    """The same as a QR code, in a `data:` address."""


class Typed(Schema):
    digits: str = Field("", max_length=20, description="What the phone shows, if it was asked for")


class Progress(Schema):
    state: ScanState


@routes.get("/links")
def list_links() -> Links:
    """Each channel that a scan links, and how it stands. Asks nothing of the platforms."""
    return Links(items=list(map(_view, linked_channels(get_app()).values())))


@routes.post("/links/<name>/code")
def show_code(name: str) -> Code:
    """A new code. Whoever scans it becomes the owner on that channel."""
    import segno

    channel = _channel(name)
    try:
        url = scanning.begin(get_app(), channel)
    except Unreachable as cause:
        zh, en = _words(channel, str(cause))
        raise BadInput(en, zh=zh) from None
    return Code(url=url, image=segno.make_qr(url).svg_data_uri(scale=5, light="white"))


@routes.post("/links/<name>/poll")
def poll_code(name: str, body: Typed) -> Progress:
    """Ask the platform about the last code. Once it is `done`, the channel is on."""
    try:
        return Progress(state=scanning.poll(get_app(), _channel(name), plain(body.digits)))
    except Unreachable:
        return Progress(state="waiting")


@routes.delete("/links/<name>")
def unlink(name: str) -> Done:
    """Forget the bot's secret and switch the channel off. What was said there stays."""
    scanning.unlink(get_app(), _channel(name))
    return Done()


def _channel(name: str) -> LinkedChannel:
    if channel := linked_channels(get_app()).get(name):
        return channel
    raise NotFound("no channel of this name is linked by a scan", "name", zh="没有这个渠道")


def _view(channel: LinkedChannel) -> LinkView:
    link = channel.link(get_app().settings)
    away = outage.current(get_app(), channel.name) if link.is_on else None
    return LinkView(
        name=channel.name,
        **vars(channel.card),
        state="away" if away else "on" if link.is_on else "off" if link.secret else "unlinked",
        trouble=_words(channel, away.cause) if away else None,
    )


def _words(channel: LinkedChannel, cause: str) -> Words:
    found = finding(channel.faults, "fail", cause)
    return found.whole_zh, found.whole_en
