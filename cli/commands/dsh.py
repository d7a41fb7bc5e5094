"""The DeepSeek Harness plugin."""

from pathlib import Path

import click

from fatfish.core.env import Env
from fatfish.core.errors import CannotStart, explain

home_option = click.option(
    "--home",
    envvar="DSH_HOME",
    default="~/.dsh",
    type=click.Path(file_okay=False, path_type=Path),
    help="DSH's data folder.  [default: DSH_HOME, or ~/.dsh]",
)
profile_option = click.option("--profile", default="web", show_default=True, help="DSH's profile.")


@click.group()
def dsh() -> None:
    """Bring her into DeepSeek Harness."""


@dsh.command()
@home_option
@profile_option
@click.option("--url", help="Her address, if she runs on another machine or in a container.")
def install(home: Path, profile: str, url: str | None) -> None:
    """Install or update the plugin in a DSH profile.

    With --url it asks for the plugin's token, which the console's settings show.

    \b
    fatfish dsh install
    fatfish dsh install --url https://fish.example.com
    """
    from cli import dsh_profile
    from fatfish.channels.dsh import token

    folder = dsh_profile.locate(home.expanduser().resolve(), profile)
    if url:
        url, secret = _as_typed(url)
    else:
        url, secret = Env.read().url, token.for_plugin(Env.read())
    try:
        dsh_profile.install(folder, url, secret)
    except OSError as error:
        raise CannotStart(f"Cannot write to {folder}: {error.strerror}.") from None
    click.echo(f"Installed in {folder}, for her at {url}. Restart DSH to load it.")


@dsh.command()
@home_option
@profile_option
def uninstall(home: Path, profile: str) -> None:
    """Take the plugin out of a DSH profile. What she remembers stays."""
    from cli import dsh_profile

    dsh_profile.uninstall(dsh_profile.locate(home.expanduser().resolve(), profile))
    click.echo("Removed. Restart DSH to unload it.")


def _as_typed(url: str) -> tuple[str, str]:
    from pydantic import TypeAdapter, ValidationError

    from fatfish.core.settings.fields import Token, Url

    try:
        address = TypeAdapter(Url).validate_python(url)
        return address, TypeAdapter(Token).validate_python(click.prompt("Token", hide_input=True))
    except ValidationError as error:
        raise explain(error) from None


COMMANDS = [dsh]
