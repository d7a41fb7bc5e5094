"""The parts of compose.yaml as processes, on a Redis of their own."""

from pathlib import Path

import yaml

from cli import servers
from fatfish.core import store
from tests.support.instance import FATFISH, Instance
from tests.support.net import free_port

COMPOSE = yaml.safe_load((Path(__file__).parents[1] / "compose.yaml").read_text())
REDIS_PASSWORD = "redis-password-for-tests"


class Cluster(Instance):
    """Parts have names, so that one can be killed and started again."""

    def __init__(self, folder, redis_host="127.0.0.1", redis_options=()):
        port = free_port()
        url = f"redis://:{REDIS_PASSWORD}@{redis_host}:{port}/0"
        super().__init__(Path(folder) / "home", FATFISH_REDIS_URL=url, no_proxy="*")
        self.db = store.connect(url)
        self.parts, self._commands = {}, {}
        place = ["--bind", redis_host, "--port", str(port), "--dir", str(folder)]
        options = [*COMPOSE["services"]["redis"]["command"][1:], *place, *redis_options]
        options += ["--requirepass", REDIS_PASSWORD, "--loglevel", "warning"]
        self.add("redis", *options, program=servers.bundled())

    def add(self, name, *arguments, program=FATFISH):
        self._commands[name] = arguments, program
        self.revive(name)

    def revive(self, name):
        arguments, program = self._commands[name]
        self.parts[name] = self.start(*arguments, program=program)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self.db.close()
