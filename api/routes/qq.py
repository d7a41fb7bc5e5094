"""Connecting QQ, and the state of that connection."""

from contextlib import suppress
from typing import Literal
from urllib.parse import urlsplit

from flask import request

from api.context import get_app
from api.resource import Resource
from api.schema import Moment, Schema
from fatfish.channels.onebot import binding, bridge, catch_up, relay, status
from fatfish.channels.onebot.segments import fields
from fatfish.core import clock, outage, routing
from fatfish.core.channel import Refused, Unknown, Unreachable, words_of
from fatfish.core.faults import finding
from fatfish.core.scope import Chat
from fatfish.outbox import rows

RECENT_SECONDS = 60
routes = Resource(__name__)


class Connection(Schema):
    problem: str
    """Empty, or a code. `message` says it in words."""
    message: str
    message_en: str
    transport: status.Transport
    """How she sends."""
    account: str
    nickname: str


class Status(Connection):
    enabled: bool
    connected: bool
    online: bool | None
    """Whether QQ is logged in, if that is known."""
    owner_bound: bool
    other_account: str
    """A second account whose bridge is being turned away."""
    last_event: Moment | None
    last_send: Moment | None
    last_failure: Moment | None
    last_failure_reason: str
    last_failure_reason_zh: str


class Trial(Connection):
    ok: bool
    app: str


class Address(Schema):
    place: Literal["same_host", "docker", "compose", "remote"]
    """Where NapCat runs."""
    socket_url: str
    event_url: str
    note: str


class Setup(Schema):
    token: str
    addresses: list[Address]


class Code(Schema):
    code: str
    expires_at: Moment
    seconds: int
    """Until then, for a client whose clock differs."""


@routes.get("/qq/status")
def read_status() -> Status:
    """Connection, login, last event, last send and last failure. Asks nothing of the bridge."""
    app, known = get_app(), status.read(get_app())
    last = app.db.hgetall(rows.last_key(Chat("qq")))
    away = outage.current(app, "qq")
    contact = max(known.checked_at, known.last_event, float(last.get("sent", 0)))
    is_there = relay.socket(app) or (known.transport != "ws" and _is_recent(contact))
    connection = _connection(away.cause if away else "" if is_there else "not_connected")
    is_logged_out = connection.problem == "logged_out"
    zh, en = words_of(last.get("reason", ""))
    return Status(
        **vars(connection),
        enabled=app.settings.qq.enabled,
        connected=not connection.problem,
        online=False if is_logged_out else None if connection.problem else True,
        owner_bound=bool(app.settings.identity.owner_qq),
        other_account=known.other_account,
        last_event=known.last_event or None,
        last_send=last.get("sent"),
        last_failure=last.get("failed"),
        last_failure_reason=en,
        last_failure_reason_zh=zh,
    )


@routes.post("/qq/test")
def try_connection() -> Trial:
    """Ask the bridge now, and name what is wrong. Sends no message."""
    problem, program = "", ""
    try:
        catch_up.check(get_app())
    except Unreachable as cause:
        problem = str(cause)
    else:
        with suppress(Unreachable, Refused, Unknown):
            about = bridge.call(get_app(), "get_version_info", bridge.STATUS_SECONDS)
            program = fields(about).get("app_name")
    connection = _connection(problem or ("" if status.read(get_app()).last_event else "no_events"))
    return Trial(**vars(connection), ok=connection.problem in ("", "no_events"), app=program)


@routes.post("/qq/setup")
def read_setup() -> Setup:
    """What to paste into NapCat, wherever it runs. This is the one place that shows the token."""
    env = get_app().env
    opening = (
        "要先用 FATFISH_HOST=0.0.0.0 启动她。"
        if routing.is_loopback(f"//{env.host}") or env.host == "::1"
        else ""
    )
    port = urlsplit(request.host_url).port or env.port
    seen_as = f"{request.scheme}://{request.host}"
    places = {
        "same_host": (env.url, "NapCat 直接装在同一台机器上，或者它的容器用了 --network host。"),
        "docker": (
            f"http://host.docker.internal:{env.port}",
            f"NapCat 在 Docker 里，她不在。{opening}"
            "Linux 上给 NapCat 的容器加 --add-host=host.docker.internal:host-gateway。",
        ),
        "compose": (f"http://api:{env.port}", "NapCat 和她在同一个 compose 项目里。"),
        "remote": (
            f"http://<这台机器的地址>:{port}" if routing.is_loopback(seen_as) else seen_as,
            f"NapCat 在另一台机器上。{opening}走公网的话，请在前面加一层 HTTPS 反向代理。",
        ),
    }
    addresses = [
        Address(
            place=place,
            socket_url=f"ws{base.removeprefix('http')}/qq/ws",
            event_url=f"{base}/qq/event",
            note=note,
        )
        for place, (base, note) in places.items()
    ]
    return Setup(token=get_app().settings.qq.route_token, addresses=addresses)


@routes.post("/qq/bind")
def make_code() -> Code:
    """A one-time code. The QQ number that sends it to her in private becomes the owner's."""
    code, expires_at = binding.new_code(get_app())
    return Code(code=code, expires_at=expires_at, seconds=binding.LASTS.seconds)


def _connection(problem: str) -> Connection:
    known = status.read(get_app())
    is_turned_away = _is_recent(known.turned_away_at) and known.turned_away_at > known.last_event
    has_socket = bool(relay.socket(get_app()))
    if not get_app().settings.qq.enabled:
        problem = "off"
    elif is_turned_away and problem in ("not_connected", "no_events"):
        problem = "wrong_route_token"
    is_silent = problem in ("off", "not_connected", "wrong_route_token")
    words = finding("bridge", "fail", problem)
    return Connection(
        problem=problem,
        message=words.whole_zh if problem else "",
        message_en=words.whole_en if problem else "",
        transport="ws" if has_socket else "" if is_silent else "http",
        account=known.account,
        nickname=known.nickname,
    )


def _is_recent(moment: float) -> bool:
    return clock.now().timestamp() - moment < RECENT_SECONDS
