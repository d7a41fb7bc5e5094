"""Outside HTTP calls, each with a real deadline and its failure sorted once."""

import ipaddress
import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast
from urllib.parse import urlsplit

import requests
import urllib3
from requests.adapters import HTTPAdapter
from requests.structures import CaseInsensitiveDict

from fatfish.core import jobs

CONNECT_SECONDS = 5
LARGEST_ANSWER = 32 << 20


class _Adapter(HTTPAdapter):
    def build_connection_pool_key_attributes(
        self, request: Any, verify: Any, cert: Any = None
    ) -> Any:
        """A caller that has pinned the address names the server in `Host`."""
        host, pool = super().build_connection_pool_key_attributes(request, verify, cert)
        if host["scheme"] == "https" and (named := request.headers.get("Host")):
            return host, {**pool, "server_hostname": urlsplit(f"//{named}").hostname}
        return host, pool


_adapter = _Adapter(pool_connections=16, pool_maxsize=256)


class Unreachable(Exception):
    """The request never left, so sending it again is safe."""


class NoAnswer(Exception):
    """The request may have been acted on, but no whole answer came in time."""


@dataclass(frozen=True)
class Answer:
    status: int
    headers: Mapping[str, str]
    chunks: Iterator[bytes]

    def json(self) -> Any:
        """The body as JSON, or None if it is something else."""
        try:
            return json.loads(b"".join(self.chunks))
        except (ValueError, RecursionError):
            return None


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
) -> Iterator[Answer]:
    """Make one request, with `body` as JSON unless it is bytes. Follows no redirect.

    `seconds` covers reading the answer too, however slowly it drips in.
    """
    deadline = time.monotonic() + seconds
    request = requests.PreparedRequest()
    request.method = method
    request.headers = CaseInsensitiveDict({"User-Agent": "fatfish"})
    if token:
        request.headers["Authorization"] = f"Bearer {token}"
    unsent: Iterator[bytes] = iter(())
    if body is not None:
        # ASCII only: NapCat garbles a character that is split between two packets.
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        unsent = iter([data])
        request.body = cast(Any, _while_held(unsent))
        request.headers["Content-Type"] = "application/json"
        request.headers["Content-Length"] = str(len(data))
    request.headers.update(headers or {})
    try:
        request.url, options = _route(url)
        timeout = min(CONNECT_SECONDS, seconds), seconds
        response = _adapter.send(request, stream=True, timeout=timeout, **options)
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        never_left = _is_from_connecting(error) and (body is None or any(unsent))
        raise (Unreachable if never_left else NoAnswer)(type(error).__name__) from None
    try:
        yield Answer(response.status_code, response.headers, _read(response, deadline, largest))
    finally:
        response.close()


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@lru_cache(maxsize=64)
def _route(url: str) -> tuple[str, dict[str, Any]]:
    """The URL as sent, and the proxy and certificates for it: dear to work out on every call."""
    prepared = requests.PreparedRequest()
    prepared.prepare_url(url, None)
    found = requests.Session().merge_environment_settings(url, {}, None, None, None)
    proxies = {} if is_loopback(url) else found["proxies"]
    return str(prepared.url), {"verify": found["verify"], "proxies": proxies}


def _while_held(body: Iterator[bytes]) -> Iterator[bytes]:
    jobs.ensure_held()
    yield from body


def _is_from_connecting(error: Exception) -> bool:
    """urllib3 also says so of a TLS or proxy connection that breaks after the request has left."""
    cause = error.args[0] if error.args else None
    return isinstance(error, ValueError) or isinstance(cause, urllib3.exceptions.MaxRetryError)


def _read(response: requests.Response, deadline: float, largest: int) -> Iterator[bytes]:
    raw = response.raw
    try:
        while (left := deadline - time.monotonic()) > 0 and largest >= 0:
            if raw.connection and raw.connection.sock:
                raw.connection.sock.settimeout(left)
            if not (chunk := raw.read1(1 << 16, decode_content=True)):
                return
            largest -= len(chunk)
            yield chunk
    except (urllib3.exceptions.HTTPError, OSError) as error:
        raise NoAnswer(type(error).__name__) from None
    raise NoAnswer("too large" if largest < 0 else "too slow")
