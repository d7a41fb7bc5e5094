"""The way to an address: straight or through the environment's proxy, and whom TLS trusts."""

import ipaddress
import os
import ssl
from functools import cache, lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3.util import create_urllib3_context, make_headers, parse_url

_NEARBY_NAMES = (".local", ".localhost", ".internal", ".lan", ".home.arpa")


@lru_cache(maxsize=64)
def route(
    url: str, server: str | None, old_ciphers: bool
) -> tuple[urllib3.HTTPConnectionPool, str]:
    """The pool of connections, and what to ask it for. `server` is the name that TLS checks."""
    address, proxy = parse_url(url), proxy_for(url)
    options: dict[str, object] = {}
    if address.scheme == "https":
        options["ssl_context"] = tls(old_ciphers)
        options["server_hostname"] = server and urlsplit(f"//{server}").hostname
    pool = _manager(proxy).connection_from_url(url, options)
    is_forwarded = address.scheme == "http" and proxy.startswith("http")
    return pool, address._replace(fragment=None).url if is_forwarded else address.request_uri


def proxy_for(url: str) -> str:
    """A proxy is the way out of this network, so it is not asked for a neighbour."""
    parts = urlsplit(url)
    if _is_nearby(parts.hostname or ""):
        return ""
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or proxy_bypass(parts.netloc):
        return ""
    scheme, _, rest = proxy.rpartition("://")
    # The proxy looks names up, as it does for HTTP: where one is needed, ours may be wrong.
    schemes = {"": "http", "socks": "socks5h", "socks5": "socks5h"}
    return f"{schemes.get(scheme.lower(), scheme.lower())}://{rest}"


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_nearby(host: str) -> bool:
    try:
        return not ipaddress.ip_address(host).is_global
    except ValueError:
        return "." not in host or host.endswith(_NEARBY_NAMES)


@cache
def _manager(proxy: str) -> urllib3.PoolManager:
    if not proxy:
        return urllib3.PoolManager(16, maxsize=256)
    parts = urlsplit(proxy)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if proxy.startswith("socks"):
        from urllib3.contrib.socks import SOCKSProxyManager

        return SOCKSProxyManager(proxy, user or None, password or None, 16, maxsize=256)
    login = make_headers(proxy_basic_auth=f"{user}:{password}") if user else None
    return urllib3.ProxyManager(proxy, 16, proxy_headers=login, maxsize=256)


@cache
def tls(old_ciphers: bool) -> ssl.SSLContext:
    context = create_urllib3_context(ciphers="DEFAULT" if old_ciphers else None)
    named = map(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"))
    trusted = next(filter(None, named), certifi.where())
    context.load_verify_locations(*((None, trusted) if Path(trusted).is_dir() else (trusted,)))
    return context
