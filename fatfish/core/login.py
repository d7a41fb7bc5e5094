"""Login links, which work once, and the console's sessions, which the server can end."""

import hmac
import secrets
from datetime import timedelta

from itsdangerous import BadSignature, TimestampSigner

from fatfish.core import clock
from fatfish.core.app import App
from fatfish.core.env import Env

LINK_LASTS, SESSION_LASTS = timedelta(hours=24), timedelta(days=30)
KEYS = "ff:login:"
SESSIONS, ALL_ENDED = f"{KEYS}sessions", f"{KEYS}ended"


def derived_key(env: Env, purpose: str) -> bytes:
    return hmac.digest(env.admin_token.encode(), purpose.encode(), "sha256")


def link(env: Env) -> str:
    """It is signed rather than stored, so that it can be made while she is not running."""
    code = f"{clock.now().timestamp() * 1000:.0f}-{secrets.token_hex(4)}"
    return f"{env.url}/?login={_signer(env).sign(code).decode()}"


def use_link(app: App, signed: str) -> bool:
    try:
        code = _signer(app.env).unsign(signed, int(LINK_LASTS.total_seconds())).decode()
        made = int(code.partition("-")[0]) / 1000
    except (BadSignature, ValueError):
        return False
    is_current = made > float(app.db.get(ALL_ENDED) or 0)
    return is_current and bool(app.db.set(f"{KEYS}used:{code}", 1, nx=True, ex=LINK_LASTS * 2))


def start_session(app: App) -> str:
    """Returns the secret for its cookie."""
    secret, now = secrets.token_urlsafe(32), clock.now()
    with app.change() as change:
        change.zremrangebyscore(SESSIONS, 0, now.timestamp())
        change.zadd(SESSIONS, {_name(app, secret): (now + SESSION_LASTS).timestamp()})
    return secret


def is_session(app: App, secret: str) -> bool:
    return (app.db.zscore(SESSIONS, _name(app, secret)) or 0) > clock.now().timestamp()


def end_session(app: App, secret: str) -> None:
    app.db.zrem(SESSIONS, _name(app, secret))


def end_all_sessions(app: App) -> None:
    """Links that have not been used yet go too."""
    with app.change() as change:
        change.delete(SESSIONS)
        change.set(ALL_ENDED, clock.now().timestamp(), ex=LINK_LASTS)


def _name(app: App, secret: str) -> str:
    """The store never holds a cookie, and a new admin token ends every session."""
    return derived_key(app.env, f"session {secret}").hex()


def _signer(env: Env) -> TimestampSigner:
    return TimestampSigner(derived_key(env, "link"))
