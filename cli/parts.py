"""What starting a part takes, whether it runs alone or under the launcher."""

import os
import time
from collections.abc import Callable

import click
import redis

from fatfish.core import login, logs
from fatfish.core.errors import CannotStart
from fatfish.core.fish import Fish
from fatfish.models import chat
from fatfish.upkeep.backup import upgrade
from worker.app import fish

PATIENCE_SECONDS = 30


def wait_for_store() -> Fish:
    os.umask(0o077)
    # Idle BLAS threads spin, and the worker's own threads keep the cores busy enough.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            upgrade.open_store(fish())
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
            return fish()


def web() -> Callable[[], None]:
    """Build the web part. What is returned runs it."""
    from api.app import create_app
    from api.serve import Server

    server = Server(create_app(fish()), fish().env)

    def serve() -> None:
        logs.start(fish())
        server.run()

    return serve


def announce(her: Fish) -> None:
    click.echo(f"{her.settings.self_name}醒了。Log in: {login.link(her.env)}")
    if chat.lacks_key(her):
        click.echo(
            "No model key yet, so she cannot answer. Open the link and enter one, "
            "or start her with DEEPSEEK_API_KEY set."
        )
