"""`fatfish up`: start every part, restart one that dies, and stop them in order.

Everything is imported once, here, and the parts are forked, so that they share that memory.
"""

import gc
import os
import signal
import socket
import subprocess
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import click

from cli import embedded
from cli.store_files import Repair, StoreFiles
from fatfish.core.env import Env
from fatfish.core.errors import CannotStart

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
STORE = "The store"
WATCHED = {*STOP_SIGNALS, signal.SIGCHLD}


@dataclass
class Part:
    name: str
    main: Callable[[], object]
    grace_seconds: float
    pid: int = 0
    started: float = 0

    def start(self) -> None:
        self.started = time.monotonic()
        self.pid = os.fork()
        if self.pid:
            return
        try:
            os.setpgid(0, 0)  # Ctrl-C reaches only the launcher, which knows the order to stop in
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, WATCHED)
            self.main()
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)

    def has_ended(self) -> bool:
        if self.pid and os.waitpid(self.pid, os.WNOHANG)[0]:
            self._signal(signal.SIGKILL)  # whatever it had started
            self.pid = 0
        return not self.pid

    def stop(self) -> None:
        """A job that is cut short here is taken up again after the next start."""
        if self.has_ended():
            return
        os.kill(self.pid, signal.SIGTERM)
        deadline = time.monotonic() + self.grace_seconds
        while not self.has_ended():
            if time.monotonic() > deadline:
                self._signal(signal.SIGKILL)
            time.sleep(0.02)

    def _signal(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, number)


def run(env: Env) -> None:
    os.umask(0o077)
    signal.signal(signal.SIGCHLD, lambda *_: None)  # macOS discards one that has no handler
    with embedded.lock_home(env) as lock:
        _check_port(env)
        parts, mended = list[Part](), list[Repair]()
        # Nothing is ever written to this pipe. It closes when the launcher ends, however it ends.
        lifeline, held = os.pipe()

        def add(name: str, main: Callable[[], object], grace_seconds: float) -> None:
            def tethered() -> None:
                lock.close()
                os.close(held)
                # No thread will do: none outlives exec, and on macOS one makes a later fork unsafe.
                watch = f"read _; kill -{'TERM' if name == STORE else 'KILL'} 0"
                subprocess.Popen(["/bin/sh", "-c", watch], stdin=lifeline)
                main()

            parts.append(Part(name, tethered, grace_seconds))
            parts[-1].start()

        try:
            if not env.external_redis:
                embedded.stop_leftover(env)
                mended = embedded.prepare(env)
                if not (files := StoreFiles(env)).exist() and (refusal := files.why_not_empty()):
                    raise refusal
                add(STORE, lambda: _become_the_store(env), grace_seconds=30)
            _start_python_parts(env, parts, add, mended)
            _supervise(parts)
        finally:
            signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
            for part in reversed(parts):
                part.stop()


def _start_python_parts(
    env: Env,
    started: list[Part],
    add: Callable[[str, Callable[[], object], float], None],
    mended: list[Repair],
) -> None:
    gc.disable()
    from cli import parts
    from fatfish.core import jobs, pulse
    from fatfish.outbox import post
    from worker import run

    run.load()
    web = parts.web()
    if started:
        embedded.wait_for(env, started[0].has_ended)
    app = parts.wait_for_store()
    if not env.external_redis:
        if embedded.is_worth_restarting(app.db):
            started[0].stop()
            started[0].start()
            parts.wait_for_store()
        pulse.reset(app)
        with app.change() as change:
            for words in mended:
                post.tell_owner(app, change, words.zh)
    app.db.connection_pool.disconnect()
    gc.freeze()  # or a child's collector would touch, and so copy, every shared page
    gc.enable()
    signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
    add("The worker", lambda: run.worker(jobs.QUEUES, with_beat=True), 5)
    add("The web part", web, 4)
    parts.announce(app)


def _supervise(parts: list[Part]) -> None:
    while True:
        for part in parts:
            if part.has_ended():
                click.echo(f"{part.name} has stopped; starting it again.", err=True)
                time.sleep(max(0, part.started + 1 - time.monotonic()))
                part.start()
        if signal.sigwait(WATCHED) in STOP_SIGNALS:
            return


def _check_port(env: Env) -> None:
    family = socket.AF_INET6 if ":" in env.host else socket.AF_INET
    for patience in range(10, -1, -1):  # the parts of a killed launcher take a moment to go
        try:
            socket.create_server((env.host, env.port), family=family).close()
            return
        except OSError as error:
            if not patience:
                raise CannotStart(
                    f"Cannot listen on {env.host}:{env.port} ({os.strerror(error.errno or 0)}). "
                    "Choose another FATFISH_PORT or FATFISH_HOST."
                ) from None
            time.sleep(0.1)


def _become_the_store(env: Env) -> None:
    embedded.prepare(env)  # again, for a server that was killed in the middle of a write
    command = embedded.command(env)
    os.execv(command[0], command)
