"""Logging to the terminal, and to a short list in Redis that the console shows."""

import json
import logging
from contextlib import suppress
from typing import Any

from redis import RedisError

from fatfish.core import config
from fatfish.core.app import App

KEY = "ff:logs"
KEPT_LINES = 300


class _Redacting(logging.Formatter):
    """No code logs a secret on purpose; this catches one inside a library's error."""

    def __init__(self, app: App, layout: str) -> None:
        super().__init__(layout)
        self._app = app

    def format(self, record: logging.LogRecord) -> str:
        text, env = super().format(record), self._app.env
        known = (env.given_token, env.deepseek_key, *config.secrets_in(self._app.settings))
        for secret in known:
            if len(secret) >= 8:
                text = text.replace(secret, "[secret]")
        return text


class _Shared(logging.Handler):
    def __init__(self, app: App) -> None:
        super().__init__()
        self._app = app

    def emit(self, record: logging.LogRecord) -> None:
        entry = {"at": record.created, "level": record.levelname.lower()}
        with suppress(RedisError), self._app.change() as change:
            change.lpush(KEY, json.dumps(entry | {"message": self.format(record)[-4000:]}))
            change.ltrim(KEY, 0, KEPT_LINES - 1)


def start(app: App) -> None:
    terminal, shared = logging.StreamHandler(), _Shared(app)
    terminal.setFormatter(_Redacting(app, "%(asctime)s %(levelname)s %(name)s: %(message)s"))
    shared.setFormatter(_Redacting(app, "%(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[terminal, shared], force=True)
    logging.getLogger("fatfish").setLevel(logging.INFO)


def recent(app: App) -> list[dict[str, Any]]:
    """Newest first."""
    return [json.loads(entry) for entry in app.db.lrange(KEY, 0, -1)]
