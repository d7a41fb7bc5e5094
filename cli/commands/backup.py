"""Backing up and restoring, whether or not she is running."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fatfish.core.env import Env
from fatfish.core.errors import BadInput, CannotStart, Conflict

if TYPE_CHECKING:
    from fatfish.core.app import App

CAUSES = {"maxmemory": "it is out of memory; raise its maxmemory", "MISCONF": "its disk is full"}


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--secrets", is_flag=True, help="Include keys, tokens, cookies and alert addresses.")
def backup(file: Path, secrets: bool) -> None:
    """Write everything of hers to FILE, a zip. She can go on running meanwhile."""
    from fatfish.upkeep.backup import archive

    env = Env.read()
    if not (env.external_redis or (env.home / "redis").is_dir()):
        raise CannotStart(f"There is no data of hers in {env.home}. Check FATFISH_HOME.")
    if not file.parent.is_dir() or (file.exists() and not file.is_file()):
        raise BadInput(f"Cannot write {file}: give a plain file, in a folder that exists.")
    with _store(env, f"{file} was not written") as app:
        archive.write(app, file, with_secrets=secrets)
    holds = "It holds your secrets: keep it private." if secrets else "Secrets were left out."
    click.echo(f"Backed up to {file} ({file.stat().st_size / 1e6:.2f} MB). {holds}")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--force", is_flag=True, help="Replace the data that she has, after backing it up.")
def restore(file: Path, force: bool) -> None:
    """Bring back the backup FILE. Secrets that are set now stay, and nothing stale is sent."""
    from cli.store_files import StoreFiles
    from fatfish.upkeep.backup import archive
    from fatfish.upkeep.backup.restore import restore

    env = Env.read()
    with archive.opened(file) as source, _store(env, "The restore stopped") as app:
        done = restore(app, source, force=force)
    StoreFiles(env).note_use()
    zone = app.settings.zone
    click.echo(f"Restored the backup of {done.made_at.astimezone(zone):%Y-%m-%d %H:%M}.")
    if done.earlier:
        click.echo(f"What she had before is in {done.earlier}")
    if not source.manifest.secrets:
        click.echo("It holds no secrets. `fatfish doctor` shows which are missing.")
    if done.missed:
        click.echo(
            "These reminders came due since the backup and may have been sent already, so they "
            "were not sent now. The console can send them:"
        )
        for task in done.missed:
            click.echo(f"  {task.scope}  {task.text!r}")


@contextmanager
def _store(env: Env, failure: str) -> Iterator["App"]:
    import redis

    from cli import embedded
    from fatfish.core import store
    from fatfish.wiring import assemble

    os.umask(0o077)
    try:
        with embedded.borrowed(env):
            # Nudging is left to the sweep: there may be no worker.
            yield assemble(env, store.connect(env.redis_url), nudge=lambda *_: None)
    except Conflict:
        raise CannotStart(f"{failure}: the store was being upgraded. Try again.") from None
    except redis.RedisError as error:
        # A pipeline's error starts by quoting the command, which may hold someone's words.
        cause = str(error).rpartition("caused error: ")[2]
        cause = next((words for sign, words in CAUSES.items() if sign in cause), cause)
        raise CannotStart(f"{failure}: cannot use Redis ({cause}).") from None
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise CannotStart(f"{failure}: {error.strerror}{place}.") from None


@click.command()
def repair() -> None:
    """Cut her store's log at its first damage. What is cut off is kept in a file beside it."""
    from cli import embedded

    env = Env.read()
    if env.external_redis:
        raise BadInput("This repairs only the embedded store, and FATFISH_REDIS_URL is set.")
    with embedded.lock_home(env):
        embedded.stop_leftover(env)
        if not embedded.prepare(env, force=True):
            click.echo("Her log is sound. Nothing was changed.")


COMMANDS = [backup, restore, repair]
