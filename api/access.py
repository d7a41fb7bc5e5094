"""Who may call: the admin token, or a console session opened with it. Closed unless marked open."""

import hmac
import ipaddress
from collections.abc import Callable
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, current_app, request
from werkzeug import Response
from werkzeug.exceptions import Forbidden, Unauthorized

from api.context import get_app
from fatfish.core import login

View = TypeVar("View", bound=Callable[..., Any])


def open_to_all(view: View) -> View:
    """The view needs no login, or does its own checking. It must call `refresh` itself."""
    view.is_open = True  # type: ignore[attr-defined]
    return view


def guard(flask: Flask) -> None:
    flask.before_request(_check)


def matches(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def bearer() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def log_in(response: Response) -> None:
    response.set_cookie(
        _cookie_name(),
        login.start_session(get_app()),
        max_age=login.SESSION_LASTS,
        httponly=True,
        samesite="Lax",
    )


def log_out(response: Response) -> None:
    login.end_session(get_app(), _cookie())
    response.delete_cookie(_cookie_name())


def has_session() -> bool:
    return bool(_cookie()) and login.is_session(get_app(), _cookie())


def is_still_let_in() -> bool:
    """For a request that stays open: its session may end meanwhile."""
    return bool(bearer()) or has_session()


def check_host() -> None:
    """A name that someone else controls could be pointed at this machine; an address cannot."""
    host, allowed = urlsplit(f"//{request.host}").hostname or "", get_app().env.allowed_hosts
    if {host, request.host.lower(), "*"}.isdisjoint(allowed) and host != "localhost":
        try:
            ipaddress.ip_address(host)
        except ValueError:
            raise Forbidden("this host name is not in FATFISH_ALLOWED_HOSTS") from None


def check_origin() -> None:
    """Browsers say where a request comes from, and a page cannot forge that."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin", "")
    if not (site == "same-origin" if site else origin.partition("://")[2] == request.host):
        raise Forbidden("a change must come from the console's own pages")


def _check() -> None:
    view = current_app.view_functions.get(request.endpoint or "")
    if getattr(view, "is_open", False):
        return
    if not matches(bearer(), get_app().env.admin_token):
        if bearer() or not has_session():
            raise Unauthorized("send the admin token as a Bearer token, or log in to the console")
        check_host()
        if request.method not in ("GET", "HEAD"):
            check_origin()
    get_app().refresh()


def _cookie_name() -> str:
    return f"fatfish-{get_app().env.port}"  # cookies ignore ports


def _cookie() -> str:
    return request.cookies.get(_cookie_name(), "")
