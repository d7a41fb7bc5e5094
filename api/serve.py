"""Running the application on gunicorn."""

from flask import Flask
from gunicorn.app.base import BaseApplication
from gunicorn.workers.gthread import ThreadWorker

from fatfish.core.env import Env

THREADS = 48


class Server(BaseApplication):
    def __init__(self, flask: Flask, env: Env) -> None:
        self._flask, self._env = flask, env
        super().__init__()

    def load_config(self) -> None:
        host = f"[{self._env.host}]" if ":" in self._env.host else self._env.host
        for name, value in {
            "bind": f"{host}:{self._env.port}",
            "worker_class": ThreadWorker,
            "threads": THREADS,
            "keepalive": 75,
            "graceful_timeout": 2,  # streams and sockets never finish by themselves
            "loglevel": "warning",
            "control_socket_disable": True,
            "limit_request_line": 8190,
        }.items():
            self.cfg.set(name, value)

    def load(self) -> Flask:
        return self._flask
