"""The entry point."""

import pkgutil
import sys
from importlib import import_module

import click

from cli import commands
from fatfish.core.errors import BadInput, CannotStart


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="fatfish")
def fatfish() -> None:
    """Fat Fish (大肥鱼), a self-hosted companion. `fatfish up` starts her."""


for module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for command in import_module(module.name).COMMANDS:
        fatfish.add_command(command)


def main() -> None:
    try:
        fatfish()
    except (CannotStart, BadInput) as error:
        sys.exit(f"Error: {error}")
