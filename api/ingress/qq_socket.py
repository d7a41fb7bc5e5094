"""OneBot 11 by reverse WebSocket: the bridge dials in, and one socket carries events and calls."""

import json
import logging
import threading
import time
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any

from flask import Blueprint, g, request
from flask_sock import Sock
from redis import RedisError
from simple_websocket import ConnectionClosed, Server
from werkzeug.exceptions import TooManyRequests

from api.access import open_to_all
from api.context import get_app
from api.ingress.qq import check_bridge
from fatfish.channels.onebot import accounts, catch_up, receiving, relay, status
from fatfish.core.app import App
from fatfish.core.errors import BadInput

log = logging.getLogger("fatfish.qq")

MOST_SOCKETS = 6
# A chat's history may be larger than any event.
OPTIONS = {"ping_interval": 15, "max_message_size": 16 << 20, "receive_bytes": 1 << 16}
WAIT_FOR_REDIS_SECONDS = 30
IDLE_SECONDS = 2

_sockets = threading.BoundedSemaphore(MOST_SOCKETS)  # each holds a thread that posts may need
routes = Blueprint("qq_socket", __name__)
routes.record_once(lambda state: state.app.config.update(SOCK_SERVER_OPTIONS=OPTIONS))


@routes.before_request
def _admit() -> None:
    get_app().refresh()
    check_bridge()
    if (account := request.headers.get("X-Self-ID", "")).isdecimal():
        accounts.admit(get_app(), account)
    g.has_socket = _sockets.acquire(blocking=False)
    if not g.has_socket:
        raise TooManyRequests(f"{MOST_SOCKETS} sockets are open already", retry_after=5)


@routes.teardown_request
def _let_go(_: BaseException | None) -> None:
    if g.pop("has_socket", False):
        _sockets.release()


@Sock().route("/qq/ws", bp=routes)
@open_to_all
def serve(socket: Server) -> None:
    app = get_app()
    token, gap = app.settings.qq.route_token, catch_up.Gap()
    # After the upgrade there is no HTTP in which to report an error. The bridge dials again.
    with suppress(RedisError), ExitStack() as stack:
        if request.headers.get("X-Client-Role", "").lower() != "event":
            stack.enter_context(relay.Outlet(app, partial(_write, socket)))
        with app.change() as change:
            status.note_event(change, "ws")
            change.owe(catch_up.WATCH, catch_up.AFTER_GAP)
        while app.settings.qq.enabled and app.settings.qq.route_token == token:
            _take_patiently(app, socket.receive(IDLE_SECONDS), token, gap)


def _write(socket: Server, frame: str) -> bool:
    try:
        socket.send(frame)
    except ConnectionClosed:
        return False
    except Exception as error:  # some of it may have left
        log.warning("The QQ socket broke: %s", type(error).__name__)
    return True


def _take_patiently(app: App, frame: str | bytes | None, token: str, gap: catch_up.Gap) -> None:
    """An event cannot be refused here, so it is held while Redis restarts."""
    deadline = time.monotonic() + WAIT_FOR_REDIS_SECONDS
    while True:
        try:
            return _take(app, frame, token, gap)
        except RedisError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)
        except BadInput as error:
            return log.warning("A QQ event was refused: %s", error)
        except Exception:
            return log.exception("A QQ event could not be taken")


def _take(app: App, frame: str | bytes | None, token: str, gap: catch_up.Gap) -> None:
    if frame is None:
        return app.refresh()
    sent = _parsed(frame)
    if isinstance(sent, dict) and "post_type" not in sent and isinstance(sent.get("echo"), str):
        return relay.answer(app, sent["echo"], json.dumps(sent))
    if len(frame.encode() if isinstance(frame, str) else frame) > receiving.LARGEST_EVENT:
        raise BadInput("it is over the limit of 1 MB")
    app.refresh()
    if app.settings.qq.enabled and app.settings.qq.route_token == token:
        receiving.take_event(app, sent, "ws", after_gap=gap.is_open(app))
    return None


def _parsed(frame: str | bytes) -> Any:
    try:
        return json.loads(frame)
    except (ValueError, RecursionError):
        raise BadInput("it is not JSON") from None
