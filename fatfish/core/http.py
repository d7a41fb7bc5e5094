"""Outside HTTP calls, each with a real deadline and its failure sorted once."""

import io
import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from http.client import HTTPResponse
from socket import socket
from typing import Any

import urllib3
from urllib3 import exceptions

from fatfish.core import jobs, routing

CONNECT_SECONDS = 5
POLL_SECONDS = 0.1
LARGEST_ANSWER = 32 << 20


class Unreachable(Exception):
    """The request never left, so sending it again is safe."""


class NoAnswer(Exception):
    """The request may have been acted on, but no whole answer came."""


class TooSlow(NoAnswer):
    """The deadline passed."""


class Oversized(NoAnswer):
    """The answer outgrew what the caller would take."""


class Abandoned(Exception):
    """The caller no longer wanted the answer, so we hung up."""


@dataclass
class Patience:
    seconds: float
    still_wanted: Callable[[], bool] | None
    _since: float = field(default_factory=time.monotonic)
    _asked_at: float = field(default_factory=time.monotonic)

    def renew(self) -> None:
        """The answer is making progress, so the deadline starts again."""
        self._since = time.monotonic()

    def left(self) -> float:
        """How long to wait before asking again. Raises if there is to be no more waiting."""
        now = time.monotonic()
        if (left := self._since + self.seconds - now) <= 0:
            raise TooSlow("too slow")
        if not self.still_wanted:
            return left
        if now - self._asked_at >= POLL_SECONDS:
            self._asked_at = now
            if not self.still_wanted():
                raise Abandoned
        return min(left, POLL_SECONDS)


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    chunks: Iterator[bytes]
    patience: Patience

    def json(self) -> Any:
        """The body as JSON, or None if it is something else."""
        try:
            return json.loads(b"".join(self.chunks))
        except (ValueError, RecursionError):
            return None


_patience: ContextVar[Patience] = ContextVar("patience")


@contextmanager
def call(
    method: str,
    url: str,
    *,
    seconds: float,
    body: Any = None,
    token: str = "",
    headers: Mapping[str, str] | None = None,
    largest: int = LARGEST_ANSWER,
    still_wanted: Callable[[], bool] | None = None,
    old_ciphers: bool = False,
) -> Iterator[Answer]:
    """Make one request, with `body` as JSON unless it is bytes. Follows no redirect.

    `seconds` covers reading the answer too, however slowly it drips in. `still_wanted` is asked
    ten times a second until the answer is whole. A caller that has pinned the address names the
    server in a `Host` header. `old_ciphers` admits TLS without forward secrecy.
    """
    patience, sent = Patience(seconds, still_wanted), {"User-Agent": "fatfish"}
    if token:
        sent["Authorization"] = f"Bearer {token}"
    unsent: Iterator[bytes] = iter(())
    if body is not None:
        # ASCII only: NapCat garbles a character that is split between two packets.
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        unsent = iter([data])
        sent |= {"Content-Type": "application/json", "Content-Length": str(len(data))}
    sent.update(headers or {})
    _patience.set(patience)
    try:
        pool, target = routing.route(url, sent.get("Host"), old_ciphers)
        pool.ConnectionCls = _patient(type(pool).ConnectionCls)
        response = pool.urlopen(
            method,
            target,
            None if body is None else _while_held(unsent),
            sent,
            retries=False,
            redirect=False,
            assert_same_host=False,
            timeout=urllib3.Timeout(connect=min(CONNECT_SECONDS, seconds), read=seconds),
            preload_content=False,
        )
    except (exceptions.HTTPError, OSError, ValueError, TooSlow) as error:
        # urllib3 blames TLS or the proxy even for a break that comes after the request has left.
        has_left = not any(unsent) if body is not None else isinstance(error, _AFTER_SENDING)
        if has_left and isinstance(error, TooSlow):
            raise
        raise (NoAnswer if has_left else Unreachable)(type(error).__name__) from None
    try:
        yield Answer(response.status, response.headers, _read(response, largest), patience)
    finally:
        response.close()
        response.release_conn()


_AFTER_SENDING = (exceptions.ProtocolError, TooSlow)


def _while_held(body: Iterator[bytes]) -> Iterator[bytes]:
    jobs.ensure_held()
    yield from body


def _read(response: urllib3.BaseHTTPResponse, largest: int) -> Iterator[bytes]:
    try:
        while chunk := response.read1(1 << 16, decode_content=True):
            if (largest := largest - len(chunk)) < 0:
                raise Oversized("too large")
            yield chunk
    except (exceptions.HTTPError, OSError) as error:
        raise NoAnswer(type(error).__name__) from None


class _PatientReader(io.RawIOBase):
    """A socket's timeout starts again with every byte, and a blocked read cannot be called off."""

    def __init__(self, sock: socket, file: io.IOBase) -> None:
        # The file keeps the socket open for an answer that outlives its connection.
        self._sock, self._file, self._patience = sock, file, _patience.get()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while True:
            self._sock.settimeout(self._patience.left())
            try:
                return self._sock.recv_into(buffer)
            except TimeoutError as error:
                if error.errno:  # the connection's own, not ours
                    raise

    def close(self) -> None:
        self._file.close()
        super().close()


class _PatientResponse(HTTPResponse):
    def __init__(self, sock: socket, *args: Any, **options: Any) -> None:
        super().__init__(sock, *args, **options)
        self.fp = io.BufferedReader(_PatientReader(sock, self.fp))


@cache
def _patient(connection: type) -> Any:
    return type(connection.__name__, (connection,), {"response_class": _PatientResponse})
