"""What starting a part takes, whether it runs alone or under the launcher."""

import ctypes
import os
import platform
import sys
import time
from collections.abc import Callable

import click
import redis

from cli.store_files import StoreFiles
from fatfish.core import format, login, logs
from fatfish.core.app import App
from fatfish.core.errors import CannotStart
from fatfish.core.store import is_too_old
from fatfish.language import when
from fatfish.models import chat
from fatfish.upkeep.backup import upgrade
from worker.app import get_app

PATIENCE_SECONDS = 30
M_ARENA_MAX = -8


def wait_for_store() -> App:
    os.umask(0o077)
    # Idle BLAS threads spin, and the worker's own threads keep the cores busy enough.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if platform.libc_ver()[0] == "glibc":  # or each thread keeps what it has freed to itself
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)
    # With no proxy variable at all, macOS is asked for its own, which crashes a forked process.
    if sys.platform == "darwin" and not os.environ.get("no_proxy"):
        os.environ["no_proxy"] = os.environ.get("NO_PROXY") or "localhost"
    when.is_only_a_time("五点")  # compiles the grammar, or every thread of the first burst would
    deadline = time.monotonic() + PATIENCE_SECONDS
    files = StoreFiles(get_app().env)
    refusal = files.why_not_empty()  # first, since another part may be making the store just now
    while True:
        try:
            _check_version(get_app())
            if refusal and not get_app().db.exists(format.KEY):
                raise refusal
            upgrade.open_store(get_app())
        except redis.BusyLoadingError:
            time.sleep(0.05)
        except redis.RedisError as error:
            is_passing = isinstance(error, redis.ConnectionError | redis.TimeoutError)
            is_refusal = isinstance(error, redis.AuthenticationError)
            if is_refusal or not is_passing or time.monotonic() > deadline:
                raise CannotStart(
                    f"Cannot use Redis ({error}). Check FATFISH_REDIS_URL, or run `fatfish up`."
                ) from None
            time.sleep(0.02)
        else:
            files.note_use()
            return get_app()


def _check_version(app: App) -> None:
    version = str(app.db.info("server")["redis_version"])
    if is_too_old(version):
        raise CannotStart(f"She needs Redis 6.2 or newer, and FATFISH_REDIS_URL has {version}.")


def web() -> Callable[[], None]:
    """Build the web part. What is returned runs it."""
    from api.app import create_flask
    from api.serve import Server

    server = Server(create_flask(get_app()), get_app().env)

    def serve() -> None:
        logs.start(get_app())
        server.run()

    return serve


def announce(app: App) -> None:
    click.echo(f"{app.settings.self_name}醒了。Log in: {login.link(app.env)}")
    if chat.lacks_key(app):
        click.echo(
            "No model key yet, so she cannot answer. Open the link and enter one, "
            "or start her with DEEPSEEK_API_KEY set."
        )
