"""The embedded Redis-compatible server: on a private socket, with an append-only file."""

import fcntl
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING

import click

from cli import servers
from cli.store_files import Repair, StoreFiles
from fatfish.core.env import Env, private_folder
from fatfish.core.errors import CannotStart

if TYPE_CHECKING:
    from fatfish.core.store import Db

SERVER_LOG = "redis/server.log"
MOST_UNUSED_BYTES = 48 << 20


class AlreadyRunning(CannotStart):
    pass


def lock_home(env: Env) -> IO[str]:
    """Only one server may use a data folder. The lock lasts until the file is closed."""
    lock = (private_folder(env.home) / "lock").open("w")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise AlreadyRunning(f"She is already running from {env.home}.") from None
    return lock


def prepare(env: Env, *, force: bool = False) -> list[Repair]:
    """Refuse files that cannot be opened safely, and mend those that can. Returns what was done."""
    servers.choose(env)
    done = StoreFiles(env).mend(force=force)
    for words in done:
        click.echo(words.en, err=True)
    return done


def command(env: Env) -> list[str]:
    private_folder(env.redis_socket.parent)
    options = {
        "port": 0,
        "unixsocket": env.redis_socket,
        "unixsocketperm": 600,
        "dir": private_folder(env.home / "redis"),
        "appendonly": "yes",
        "appendfsync": "everysec",
        "aof-load-truncated": "no",  # `prepare` cuts a tail, and keeps it
        "save": "",
        "maxmemory-policy": "noeviction",
        "logfile": env.home / SERVER_LOG,
        "loglevel": "warning",
    }
    return [
        servers.choose(env).program,
        *(word for name, v in options.items() for word in (f"--{name}", str(v))),
    ]


def stop_leftover(env: Env) -> None:
    """A launcher that was killed may have left its server running. Call this with the lock held."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as old:
        old.settimeout(30)
        old.connect(os.fspath(env.redis_socket))
        old.sendall(b"SHUTDOWN\r\n")
        old.recv(1)
        time.sleep(0.1)


@contextmanager
def borrowed(env: Env) -> Iterator[None]:
    """Run the server for the length of one command, unless she is running or uses another."""
    lock = None
    if not env.external_redis:
        with suppress(AlreadyRunning):
            lock = lock_home(env)
    if lock is None:
        yield
        return
    with lock:
        stop_leftover(env)
        prepare(env)
        # In a session of its own, so that after Ctrl-C the command can still tidy up.
        with subprocess.Popen(command(env), start_new_session=True) as server:
            try:
                wait_for(env, lambda: server.poll() is not None)
                yield
            finally:
                server.terminate()


def wait_for(env: Env, has_ended: Callable[[], bool]) -> None:
    """Until the server has loaded her files, which are its own from then on."""
    while not has_ended():
        with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
            probe.connect(os.fspath(env.redis_socket))
            probe.sendall(b"PING\r\n")
            if probe.recv(5) == b"+PONG":
                return StoreFiles(env).note_writer(str(servers.choose(env).release))
        time.sleep(0.02)
    server = servers.choose(env).release
    if (writer := servers.Release.named_in(StoreFiles(env).writer())) and not server.follows(
        writer
    ):
        raise CannotStart(
            f"{server} could not open the files that {writer} wrote. Put {writer} on PATH, and "
            f"start her without {servers.CHOICE}. The server's last words:\n{_last_words(env)}"
        )
    raise CannotStart(
        f"{StoreFiles(env).hopeless('the server stopped')}\nIts last words:\n{_last_words(env)}\n"
        "If those name a damaged `incr` file, `fatfish repair` keeps all before the damage."
    )


def is_worth_restarting(db: "Db") -> bool:
    """Packing frees memory that the server keeps, and that its old file would make it take again.

    If there is much of that, this has the file rewritten.
    """
    if db.info("memory")["mem_fragmentation_bytes"] < MOST_UNUSED_BYTES:
        return False
    _wait_for_rewrite(db)
    db.bgrewriteaof()
    return _wait_for_rewrite(db)


def _wait_for_rewrite(db: "Db") -> bool:
    while (state := db.info("persistence"))["aof_rewrite_in_progress"]:
        time.sleep(0.05)
    return bool(state["aof_last_bgrewrite_status"] == "ok")


def _last_words(env: Env) -> str:
    log = env.home / SERVER_LOG
    return "\n".join(log.read_text(errors="replace").splitlines()[-3:]) if log.exists() else ""
