"""Starting her: everything at once, or one part."""

import click

from fatfish.core.env import Env


@click.command()
def up() -> None:
    """Start everything, and print a login link."""
    from cli import launcher

    launcher.run(Env.read())


@click.command()
def web() -> None:
    """Run the web part: ingress, the API and the console."""
    from cli import parts

    parts.announce(parts.wait_for_store())
    parts.web()()


@click.command()
@click.option(
    "--queue",
    "-Q",
    "queues",
    type=click.Choice(["chat", "delivery", "background"]),
    multiple=True,
    default=["chat", "delivery", "background"],
    help="A queue to serve; repeat it for several. All by default.",
)
@click.option("--threads", "-c", type=click.IntRange(1, 2048), help="Jobs to run at once.")
def worker(queues: tuple[str, ...], threads: int | None) -> None:
    """Run a worker. Any number can run side by side."""
    from cli import parts
    from worker import run

    parts.wait_for_store()
    run.worker(queues, threads)


@click.command()
def beat() -> None:
    """Run the clock. A second one does no harm."""
    from cli import parts
    from worker import run

    parts.wait_for_store()
    run.beat()


@click.command()
@click.option(
    "--port", type=click.IntRange(1, 65535), help="[default: FATFISH_FLOWER_PORT or 5555]"
)
def flower(port: int | None) -> None:
    """Watch workers and tasks. Log in as `admin`, with the admin token."""
    from worker import run

    run.flower(port or Env.read().flower_port)


@click.command()
@click.option("--token", is_flag=True, help="Print the admin token itself.")
def link(token: bool) -> None:
    """Print a login link that works once, within 24 hours."""
    from fatfish.core import login

    env = Env.read()
    click.echo(env.admin_token if token else login.link(env))


COMMANDS = [up, web, worker, beat, flower, link]
