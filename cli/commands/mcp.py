"""Offering her tools to an MCP client."""

from importlib.util import find_spec

import click

from fatfish.core.env import Env
from fatfish.core.errors import CannotStart


@click.command()
def mcp() -> None:
    """Offer her tools over MCP on stdio, as the owner. She must be running.

    \b
    In a client's settings: {"command": "fatfish", "args": ["mcp"]}
    """
    if not find_spec("mcp"):
        raise CannotStart("MCP is an optional extra. Install it: uv sync --extra mcp")
    import asyncio

    from cli.client import Client
    from cli.mcp_server import serve

    asyncio.run(serve(Client(Env.read())))


COMMANDS = [mcp]
