"""`fatfish up`: start every part, restart one that dies, and stop them in order.

Everything is imported once, here, and the parts are forked, so that they share that memory.
"""

import gc
import os
import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import click

from cli import embedded
from fatfish.core.env import Env
from fatfish.core.errors import CannotStart

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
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
    with embedded.lock_home(env) as lock:
        _check_port(env)
        parts: list[Part] = []
        # Nothing is ever written to this pipe. It closes when the launcher ends, however it ends.
        lifeline, held = os.pipe()

        def add(name: str, main: Callable[[], object], grace_seconds: float) -> None:
            def tethered() -> None:
                lock.close()
                os.close(held)
                threading.Thread(target=_end_with_launcher, args=[lifeline], daemon=True).start()
                main()

            parts.append(Part(name, tethered, grace_seconds))
            parts[-1].start()

        try:
            if not env.external_redis:
                embedded.stop_leftover(env)
                server = embedded.command(env)
                add("The store", lambda: _become(server), grace_seconds=30)
            _start_python_parts(env, parts, add)
            _supervise(parts)
        finally:
            signal.pthread_sigmask(signal.SIG_BLOCK, WATCHED)
            for part in reversed(parts):
                part.stop()


def _start_python_parts(
    env: Env, started: list[Part], add: Callable[[str, Callable[[], object], float], None]
) -> None:
    gc.disable()
    from cli import parts
    from fatfish.core import jobs, pulse
    from worker import run

    run.load()
    web = parts.web()
    if any(part.has_ended() for part in started):
        raise CannotStart(f"The store did not start. Its last words:\n{embedded.last_words(env)}")
    app = parts.wait_for_store()
    if not env.external_redis:
        if embedded.is_worth_restarting(app.db):
            started[0].stop()
            started[0].start()
            parts.wait_for_store()
        app.db.delete(pulse.KEY)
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


def _end_with_launcher(lifeline: int) -> None:
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


def _become(command: list[str]) -> None:
    if sys.platform == "linux":  # no thread outlives exec, so ask the kernel to do the watching
        import ctypes

        pr_set_pdeathsig = 1
        ctypes.CDLL(None).prctl(pr_set_pdeathsig, signal.SIGTERM)
    os.execv(command[0], command)
