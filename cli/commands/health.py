"""Health checks for compose and other supervisors."""

import socket
from http.client import HTTPConnection
from urllib.parse import urlsplit

import click

from fatfish.core.env import Env
from fatfish.core.errors import CannotStart


@click.command()
@click.argument("part", type=click.Choice(["web", "worker", "beat", "flower"]))
def health(part: str) -> None:
    """Exit with 0 if PART works on this host."""
    env = Env.read()
    try:
        is_well = _is_well(env, part)
    except Exception as error:  # whatever it is, the check has failed
        raise CannotStart(f"{part} is not well: {type(error).__name__}") from None
    if not is_well:
        raise CannotStart(f"{part} is not well.")


def _is_well(env: Env, part: str) -> bool:
    if part in ("web", "flower"):
        port, path = (env.port, "/ping") if part == "web" else (env.flower_port, "/healthcheck")
        connection = HTTPConnection(urlsplit(env.url).hostname or "", port, timeout=5)
        connection.request("GET", path)
        return connection.getresponse().status == 200
    from fatfish.core import pulse
    from worker.app import celery, get_app

    if part == "beat":
        return pulse.is_alive(get_app())
    return bool(
        celery.control.ping(pattern=f"*@{socket.gethostname()}", matcher="glob", limit=1, timeout=5)
    )


COMMANDS = [health]
