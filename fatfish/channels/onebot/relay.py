"""Calling the bridge over its WebSocket, which the web process holds, from any process.

A call waits in the socket's list: one that was never taken can be withdrawn, and was not sent.
The answer is published, not stored, so a chat's history never reaches Redis's files this way.
"""

import json
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, Self

from redis import RedisError

from fatfish.core import jobs
from fatfish.core.app import App
from fatfish.core.channel import Unknown, Unreachable
from fatfish.core.ids import new_id
from fatfish.core.store import Script

PRESENCE = "ff:qq:socket"
PRESENCE_SECONDS = 5
TAKEN_WITHIN_SECONDS = 3
_UNSENT = "unsent"

_STAY = Script(f"""
if (redis.call('GET', '{PRESENCE}') or ARGV[1]) == ARGV[1] then
  redis.call('SET', '{PRESENCE}', ARGV[1], 'EX', {PRESENCE_SECONDS})
end
""")
_LEAVE = Script(
    f"if redis.call('GET', '{PRESENCE}') == ARGV[1] then redis.call('DEL', '{PRESENCE}') end"
)
SILENT = "NapCat 不回话", "the bridge did not answer"


def socket(app: App) -> str | None:
    """The id of the socket that takes calls, if one is connected."""
    return app.db.get(PRESENCE)


def call(app: App, socket_id: str, action: str, params: dict[str, Any], seconds: float) -> Any:
    """Returns the bridge's whole result. Raises `Unreachable` or `Unknown`."""
    with _first_use:
        answers = _answers(app)
    echo = f"{answers.id}:{new_id()}"
    entry = f"{echo} {json.dumps({'action': action, 'params': params, 'echo': echo})}"
    answers.awaited[echo] = arrival = SimpleQueue[str]()
    try:
        with jobs.fenced(app) as change:
            change.rpush(_calls(socket_id), entry)
            change.expire(_calls(socket_id), 60)
        frame = _wait(app, socket_id, entry, arrival, seconds)
    finally:
        del answers.awaited[echo]
    if frame == _UNSENT:
        raise Unreachable("not_connected")
    return json.loads(frame)


def answer(app: App, echo: str, frame: str) -> None:
    """Hand a result to the process that waits for it."""
    app.db.publish(_channel(echo.partition(":")[0]), f"{echo} {frame}")


class Outlet:
    """While it is open, this socket takes the calls of every process. The newest socket wins."""

    def __init__(self, app: App, write: Callable[[str], bool]) -> None:
        """`write` returns False only if nothing was written."""
        self._app, self._write, self._id = app, write, new_id()
        self._closed = threading.Event()

    def __enter__(self) -> Self:
        self._app.db.set(PRESENCE, self._id, ex=PRESENCE_SECONDS)
        threading.Thread(target=self._pump, name="qq-calls", daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        with suppress(RedisError):
            _LEAVE(self._app.db, self._id)

    def _pump(self) -> None:
        db, renew_at = self._app.db, 0.0
        while not self._closed.is_set():
            try:
                if time.monotonic() >= renew_at:
                    _STAY(db, self._id)
                    renew_at = time.monotonic() + 1
                if taken := db.blpop([_calls(self._id)], 1):
                    echo, _, frame = taken[1].partition(" ")
                    if not self._write(frame):
                        answer(self._app, echo, _UNSENT)
            except RedisError:
                self._closed.wait(0.2)


class _Answers:
    """One subscription for all of a process's calls, so that waiting holds no connection."""

    def __init__(self, app: App) -> None:
        self.id = new_id()
        self.awaited: dict[str, SimpleQueue[str]] = {}
        self._subscription = app.db.pubsub()
        self._subscription.subscribe(_channel(self.id))
        self._subscription.get_message(timeout=5)  # its confirmation
        threading.Thread(target=self._listen, name="qq-answers", daemon=True).start()

    def _listen(self) -> None:
        while True:
            try:
                news = self._subscription.get_message(ignore_subscribe_messages=True, timeout=5)
            except (RedisError, OSError):
                time.sleep(0.2)  # the next read connects and subscribes again
                continue
            echo, _, frame = news["data"].partition(" ") if news else ("", "", "")
            if arrival := self.awaited.get(echo):
                arrival.put(frame)


_answers = cache(_Answers)
_first_use = threading.Lock()


def _wait(app: App, socket_id: str, entry: str, arrival: SimpleQueue[str], seconds: float) -> str:
    began = time.monotonic()
    while True:
        with suppress(Empty):
            return arrival.get(timeout=0.5)
        waited = time.monotonic() - began
        is_over = waited >= seconds or socket(app) != socket_id
        if (is_over or waited >= TAKEN_WITHIN_SECONDS) and app.db.lrem(_calls(socket_id), 1, entry):
            return _UNSENT
        if is_over and arrival.empty():
            raise Unknown(*SILENT)


def _calls(socket_id: str) -> str:
    return f"ff:qq:calls:{socket_id}"


def _channel(process: str) -> str:
    return f"ff:qq:answers:{process}"
