"""Who may call: the admin token, or a console session opened with it. Closed unless marked open."""

import hmac
import ipaddress
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Flask, current_app, request, session
from werkzeug.exceptions import Forbidden, Unauthorized

from api.context import get_app
from fatfish.core import login
from fatfish.core.env import Env

View = TypeVar("View", bound=Callable[..., Any])


def open_to_all(view: View) -> View:
    """The view needs no login, or does its own checking. It must call `refresh` itself."""
    view.is_open = True  # type: ignore[attr-defined]
    return view


def guard(flask: Flask, env: Env) -> None:
    flask.secret_key = login.derived_key(env, "session")
    flask.config.update(
        SESSION_COOKIE_NAME=f"fatfish-{env.port}",  # cookies ignore ports
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_REFRESH_EACH_REQUEST=False,
        PERMANENT_SESSION_LIFETIME=timedelta(days=30),
    )
    flask.before_request(_check)


def matches(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def bearer() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def log_in() -> None:
    check_host()
    session.permanent = True
    session["owner"] = True


def has_session() -> bool:
    return bool(session.get("owner"))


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
