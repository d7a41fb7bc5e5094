"""The WebSocket on which Tencent sends events.

An event's number is stored only after the event is. So whichever process resumes the session is
sent again all that may not have been stored, and drops what it has seen.
"""

import json
import time
from contextlib import suppress
from datetime import timedelta
from enum import IntEnum
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote, urlsplit

from fatfish.channels import listening
from fatfish.channels.calling import Declined, Json
from fatfish.channels.qqbot import client, receiving
from fatfish.core import outage, routing
from fatfish.core.app import App
from fatfish.core.channel import Unknown, Unreachable
from fatfish.core.jobs import Job

if TYPE_CHECKING:
    from websocket import WebSocket

SESSION = "ff:qqbot:session"
PRIVATE_AND_GROUPS = 1 << 25
LOOK_SECONDS, GREETING_SECONDS = 1, 20
AFTER_TOO_FAST = timedelta(minutes=1)
UNNOTICED = timedelta(minutes=1)
"""A new session replays nothing, but so short a gap cannot be told from a heartbeat's."""

# The codes with which Tencent hangs up.
BAD_TOKEN, TOO_FAST = 4004, 4008
SESSION_OVER = (4006, 4007, *range(4900, 4914))
REFUSALS = dict.fromkeys((4001, 4002, 4010, 4011, 4012, 4013, 4014, 4914), "forbidden")
REFUSALS[4915] = "banned"


class Op(IntEnum):
    EVENT = 0
    HEARTBEAT = 1
    IDENTIFY = 2
    RESUME = 6
    RECONNECT = 7
    INVALID_SESSION = 9
    HELLO = 10
    HEARTBEAT_ANSWER = 11


class _Closed(Exception):
    def __init__(self, code: int = 0) -> None:
        self.code = code


def listen(app: App, job: Job) -> timedelta | None:
    return _Connection(app, job).hold()


class _Connection:
    def __init__(self, app: App, job: Job) -> None:
        self._app, self._job, self._link = app, job, app.settings.qqbot
        known = app.db.hgetall(SESSION)
        self._session = known.get("id", "") if known.get("bot") == self._link.account else ""
        self._number = int(known["number"]) if self._session else None
        self._is_ready = False
        self._socket = self._open()
        self._beat_seconds: float = GREETING_SECONDS
        self._beat_at, self._is_answered = time.monotonic(), False

    def hold(self) -> timedelta | None:
        try:
            while listening.goes_on(self._app, self._job, self._link):
                self._beat()
                if frame := self._read():
                    self._take(frame)
        except _Closed as closed:
            return self._after(closed.code)
        finally:
            self._socket.shutdown()  # type: ignore[no-untyped-call]
        return None

    def _open(self) -> "WebSocket":
        import websocket

        try:
            url = str(client.call(self._link, "/gateway").get("url"))
            socket = websocket.create_connection(
                url, GREETING_SECONDS, header={"User-Agent": "fatfish"}, **_route(url)
            )
        except (Declined, Unknown, websocket.WebSocketException, OSError, ValueError):
            raise Unreachable("down") from None
        socket.settimeout(LOOK_SECONDS)
        return socket

    def _read(self) -> Json | None:
        import websocket

        try:
            kind, data = self._socket.recv_data()
        except websocket.WebSocketTimeoutException:
            return None
        except (websocket.WebSocketException, OSError):
            raise _Closed from None
        if kind == websocket.ABNF.OPCODE_CLOSE:
            raise _Closed(int.from_bytes(data[:2]))
        with suppress(ValueError):
            if isinstance(frame := json.loads(data), dict):
                return frame
        return None

    def _write(self, op: Op, data: Any) -> None:
        import websocket

        try:
            self._socket.send(json.dumps({"op": op, "d": data}))
        except (websocket.WebSocketException, OSError):
            raise _Closed from None

    def _beat(self) -> None:
        """A connection can die in silence. Then a heartbeat has no answer by the next."""
        if time.monotonic() - self._beat_at >= self._beat_seconds:
            if not self._is_answered:
                raise _Closed
            self._beat_at, self._is_answered = time.monotonic(), False
            self._write(Op.HEARTBEAT, self._number)

    def _take(self, frame: Json) -> None:
        op, data, self._is_answered = frame.get("op"), frame.get("d"), True
        if op == Op.HELLO and isinstance(data, dict):
            self._beat_seconds = data.get("heartbeat_interval", 30_000) / 1000 * 0.8
            self._greet()
        elif op == Op.EVENT:
            self._dispatch(str(frame.get("t")), data, frame.get("s"))
        elif op == Op.HEARTBEAT_ANSWER and self._is_ready:
            listening.note_contact(self._app, self._job)
        elif op in (Op.RECONNECT, Op.INVALID_SESSION):
            raise _Closed(SESSION_OVER[0] if op == Op.INVALID_SESSION and not data else 0)

    def _greet(self) -> None:
        token = client.authorization(self._link)
        if self._session:
            resumed = {"token": token, "session_id": self._session, "seq": self._number}
            self._write(Op.RESUME, resumed)
        else:
            self._write(
                Op.IDENTIFY, {"token": token, "intents": PRIVATE_AND_GROUPS, "shard": [0, 1]}
            )

    def _dispatch(self, kind: str, data: Any, number: Any) -> None:
        if kind == "READY":
            self._session = data["session_id"]
        if kind in ("READY", "RESUMED"):
            self._is_ready = True
            outage.end(self._app, self._job.key)
            listening.note_contact(self._app, self._job, UNNOTICED if kind == "READY" else None)
        else:
            receiving.take_event(self._app, kind, data)
        self._number = max(number if isinstance(number, int) else 0, self._number or 0)
        with self._job.change() as change:
            change.hset(SESSION, "number", self._number)
            change.hset(SESSION, mapping={"bot": self._link.account, "id": self._session})

    def _after(self, code: int) -> timedelta | None:
        if code in REFUSALS:
            raise Unreachable(REFUSALS[code])
        if code == TOO_FAST:
            return AFTER_TOO_FAST
        if code == BAD_TOKEN:
            client.forget_token(self._link)
        if code in SESSION_OVER and self._session:
            self._app.db.delete(SESSION)
        elif not self._is_ready:
            raise Unreachable("down")
        return None


def _route(url: str) -> dict[str, Any]:
    """The same proxy and the same trust as our HTTP calls have."""
    proxy = urlsplit(routing.proxy_for("http" + url.removeprefix("ws")))
    options: dict[str, Any] = {"sslopt": {"context": routing.tls(False)}, "redirect_limit": 0}
    if proxy.scheme != "http":
        return options | {"http_no_proxy": ["*"]}
    login = proxy.username and (unquote(proxy.username), unquote(proxy.password or ""))
    where = {"http_proxy_host": proxy.hostname, "http_proxy_port": proxy.port or 80}
    return options | where | {"http_proxy_auth": login}
