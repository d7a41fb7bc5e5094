"""What a process needs before it can reach the store. Every other setting lives in Redis."""

import hashlib
import os
import re
import secrets
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import quote

import platformdirs

from fatfish.core.errors import CannotStart

LONGEST_SOCKET_PATH = 100


@dataclass(frozen=True)
class Env:
    home: Path
    media_dir: Path
    host: str = "127.0.0.1"
    port: int = 4399
    flower_port: int = 5555
    allowed_hosts: tuple[str, ...] = ()
    external_redis: str = field(default="", repr=False)
    redis_server: str = ""
    given_token: str = field(default="", repr=False)
    deepseek_key: str = field(default="", repr=False)

    @classmethod
    def read(cls, environ: Mapping[str, str] = os.environ) -> Self:
        def get(name: str) -> str:
            return environ.get(name, "").strip()

        def port(name: str, default: int) -> int:
            given = get(name) or str(default)
            if not (given.isdecimal() and 0 < int(given) < 65536):
                raise CannotStart(f"{name} must be a number from 1 to 65535, not {given!r}.")
            return int(given)

        redis_url = get("FATFISH_REDIS_URL")
        if redis_url and not redis_url.startswith(("redis://", "rediss://", "unix://")):
            raise CannotStart("FATFISH_REDIS_URL must start with redis://, rediss:// or unix://.")
        home = Path(get("FATFISH_HOME") or platformdirs.user_data_dir("fatfish"))
        home = home.expanduser().resolve()
        hosts = re.findall(r"[^\s,;，；、]+", get("FATFISH_ALLOWED_HOSTS").lower())
        return cls(
            home=home,
            media_dir=Path(get("FATFISH_MEDIA_DIR") or home / "media").expanduser().resolve(),
            host=get("FATFISH_HOST") or cls.host,
            port=port("FATFISH_PORT", cls.port),
            flower_port=port("FATFISH_FLOWER_PORT", cls.flower_port),
            allowed_hosts=tuple(hosts),
            external_redis=redis_url,
            redis_server=get("FATFISH_REDIS_SERVER"),
            given_token=get("FATFISH_ADMIN_TOKEN"),
            deepseek_key=get("DEEPSEEK_API_KEY"),
        )

    @property
    def url(self) -> str:
        """Where a program on this machine reaches the web part."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def redis_socket(self) -> Path:
        """The embedded server has no port, so instances cannot collide or be reached by others."""
        path = self.home / "redis.sock"
        if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
            return path
        name = hashlib.sha256(os.fsencode(self.home)).hexdigest()[:16]
        return Path(tempfile.gettempdir()) / f"fatfish-{name}" / "redis.sock"

    @property
    def redis_url(self) -> str:
        return self.external_redis or f"unix://{quote(str(self.redis_socket))}"

    @cached_property
    def admin_token(self) -> str:
        if self.given_token:
            return self.given_token
        path = private_folder(self.home) / "admin-token"
        if not path.exists():
            # Linking a finished file lets several parts start at once and agree on one token.
            with tempfile.NamedTemporaryFile("w", dir=self.home) as draft:
                print(secrets.token_urlsafe(32), file=draft, flush=True)
                with suppress(FileExistsError):
                    os.link(draft.name, path)
        if not (token := path.read_text("utf-8-sig").strip()):
            raise CannotStart(f"{path} is empty. Delete it, and a new token will be made.")
        return token


def private_folder(path: Path) -> Path:
    """Make sure that `path` is a folder that only its user can enter."""
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.chmod(0o700)
    except OSError as error:
        raise CannotStart(f"Cannot use {path} for her data: {error.strerror}.") from None
    return path
