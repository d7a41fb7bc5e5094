"""Logging to the terminal, and to a short list in Redis that the console shows."""

import json
import logging
from contextlib import suppress
from typing import Any

from redis import RedisError

from fatfish.core import config
from fatfish.core.fish import Fish

KEY = "ff:logs"
KEPT_LINES = 300


class _Redacting(logging.Formatter):
    """No code logs a secret on purpose; this catches one inside a library's error."""

    def __init__(self, fish: Fish, layout: str) -> None:
        super().__init__(layout)
        self._fish = fish

    def format(self, record: logging.LogRecord) -> str:
        text, env = super().format(record), self._fish.env
        known = (env.given_token, env.deepseek_key, *config.secrets_in(self._fish.settings))
        for secret in known:
            if len(secret) >= 8:
                text = text.replace(secret, "[secret]")
        return text


class _Shared(logging.Handler):
    def __init__(self, fish: Fish) -> None:
        super().__init__()
        self._fish = fish

    def emit(self, record: logging.LogRecord) -> None:
        entry = {"at": record.created, "level": record.levelname.lower()}
        with suppress(RedisError), self._fish.change() as change:
            change.lpush(KEY, json.dumps(entry | {"message": self.format(record)[-4000:]}))
            change.ltrim(KEY, 0, KEPT_LINES - 1)


def start(fish: Fish) -> None:
    terminal, shared = logging.StreamHandler(), _Shared(fish)
    terminal.setFormatter(_Redacting(fish, "%(asctime)s %(levelname)s %(name)s: %(message)s"))
    shared.setFormatter(_Redacting(fish, "%(name)s: %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[terminal, shared], force=True)
    logging.getLogger("fatfish").setLevel(logging.INFO)


def recent(fish: Fish) -> list[dict[str, Any]]:
    """Newest first."""
    return [json.loads(entry) for entry in fish.db.lrange(KEY, 0, -1)]
