"""The login link. It holds a code that expires, so the admin token is never printed."""

import hmac
from datetime import timedelta

from itsdangerous import TimestampSigner

from fatfish.core.env import Env

LINK_LASTS = timedelta(hours=24)


def derived_key(env: Env, purpose: str) -> bytes:
    return hmac.digest(env.admin_token.encode(), purpose.encode(), "sha256")


def link(env: Env) -> str:
    return f"{env.url}/?login={_signer(env).sign('owner').decode()}"


def is_valid(env: Env, code: str) -> bool:
    return _signer(env).validate(code, max_age=int(LINK_LASTS.total_seconds()))


def _signer(env: Env) -> TimestampSigner:
    return TimestampSigner(derived_key(env, "link"))
