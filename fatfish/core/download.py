"""Fetching an image or a page from an address that somebody else chose."""

import ipaddress
import socket
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from urllib.parse import urljoin

from urllib3.util import Url, parse_url

from fatfish.core import http, media
from fatfish.core.errors import TooLarge

DEADLINE_SECONDS = 15
MOST_REDIRECTS = 4
_REDIRECTS = (301, 302, 303, 307, 308)
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Unavailable(Exception):
    """The link is dead, or leads where we do not go. The argument never quotes it."""


def image(url: str, trusted: Collection[str] = (), bridge: str = "") -> bytes:
    """From a public address, one of the `trusted` hosts, or the host and port of `bridge`."""
    with _opened(url, DEADLINE_SECONDS, trusted, bridge) as answer:
        body = _start_of(answer, media.LARGEST + 1)
    if len(body) > media.LARGEST:
        raise TooLarge(f"an image has at most {media.LARGEST >> 20} MB", "image")
    return body


def page(url: str, seconds: float, most: int) -> tuple[bytes, str]:
    """The first `most` bytes of what a public address gives, and their content type."""
    with _opened(url, seconds) as answer:
        return _start_of(answer, most), answer.headers.get("Content-Type", "")


@contextmanager
def _opened(
    url: str, seconds: float, trusted: Collection[str] = (), bridge: str = ""
) -> Iterator[http.Answer]:
    deadline = time.monotonic() + seconds
    for _ in range(MOST_REDIRECTS + 1):
        target = _parsed(url)
        if not (bridge and _place(target) == _place(_parsed(bridge))):
            bridge = ""  # no other server may send us on to it: a GET there can be a command
        is_trusted = bridge or (target.host in trusted and _place(target)[1] in (80, 443))
        address = target if is_trusted else _pinned(target)
        seconds = max(deadline - time.monotonic(), 0.01)
        try:
            # Some image hosts offer no cipher with forward secrecy, and no secret of ours is sent.
            named = {"Host": str(target.netloc)}
            with http.call(
                "GET", address.url, seconds=seconds, headers=named, old_ciphers=True
            ) as answer:
                if answer.status not in _REDIRECTS:
                    yield answer
                    return
                url = urljoin(target.url, answer.headers.get("Location", ""))
        except (http.Unreachable, http.NoAnswer, ValueError):
            raise Unavailable("the link's server does not answer") from None
    raise Unavailable("the link redirects too often")


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        behind_nat = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if inner := ip.ipv4_mapped or ip.sixtofour or behind_nat:
            return is_public(str(inner))
        if ip.is_site_local:
            return False
    return ip.is_global and not (ip.is_multicast or ip.is_reserved)


def _parsed(url: str) -> Url:
    try:
        parts = parse_url(url)
    except ValueError:
        parts = Url()
    if parts.scheme not in ("http", "https") or not parts.host or parts.auth:
        raise Unavailable("the link is not a web address")
    return parts


def _place(url: Url) -> tuple[str, int]:
    return str(url.host).strip("[]"), url.port or (443 if url.scheme == "https" else 80)


def _pinned(url: Url) -> Url:
    """The address to call, such that a second look-up of its name cannot lead elsewhere."""
    try:
        found = [
            str(one[4][0]) for one in socket.getaddrinfo(*_place(url), type=socket.SOCK_STREAM)
        ]
    except (OSError, UnicodeError):
        raise Unavailable("the link's host is unknown") from None
    if not all(map(is_public, found)):
        raise Unavailable("the link's address is not public")
    return url._replace(host=f"[{found[0]}]" if ":" in found[0] else found[0])


def _start_of(answer: http.Answer, most: int) -> bytes:
    if answer.status != 200:
        raise Unavailable(f"the link gave HTTP {answer.status}")
    body = bytearray()
    for chunk in answer.chunks:
        body += chunk
        if len(body) >= most:
            break
    return bytes(body[:most])
