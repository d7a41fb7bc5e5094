"""Creating the bot by a scan. Its secret comes back encrypted with a key that we chose."""

import secrets
from base64 import b64decode, b64encode
from urllib.parse import quote

from fatfish.channels.calling import Json
from fatfish.channels.linked import Scan
from fatfish.channels.qqbot import client
from fatfish.core.app import App
from fatfish.core.channel import Unknown, Unreachable

PAGE = "/qqbot/openclaw/connect.html?task_id={task}&_wv=2&source=fatfish"
DONE, EXPIRED = 2, 3
NONCE_BYTES = 12


def new_code(app: App) -> Scan:
    key = b64encode(secrets.token_bytes(32)).decode()
    task = (_ask(app, "create_bind_task", {"key": key}) or {}).get("task_id")
    if not task:
        raise Unreachable("no_code")
    url = _portal(app) + PAGE.format(task=quote(str(task)))
    return Scan("waiting", url, {"task": task, "key": key})


def poll_code(app: App, ticket: dict[str, str], digits: str) -> Scan:
    found = _ask(app, "poll_bind_result", {"task_id": ticket["task"]})
    if found is None:
        return Scan("refused")
    if found.get("status") != DONE:
        return Scan("expired" if found.get("status") == EXPIRED else "waiting")
    link = {
        "account": str(found.get("bot_appid", "")),
        "secret": _opened(found.get("bot_encrypt_secret", ""), ticket["key"]),
        "owner": found.get("user_openid", ""),
    }
    return Scan("done", link=link) if all(link.values()) else Scan("refused")


def _portal(app: App) -> str:
    return app.settings.qqbot.api_base or client.PORTAL


def _ask(app: App, action: str, body: Json) -> Json | None:
    """None is a refusal."""
    try:
        _, answer = client.request(f"{_portal(app)}/lite/{action}", body)
    except Unknown:
        answer = {}
    if "retcode" not in answer:
        raise Unreachable("down")
    return None if answer["retcode"] else answer.get("data") or {}


def _opened(sealed: str, key: str) -> str:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESGCM

    try:
        raw = b64decode(sealed)
        return AESGCM(b64decode(key)).decrypt(raw[:NONCE_BYTES], raw[NONCE_BYTES:], None).decode()
    except (InvalidTag, ValueError):
        return ""
