"""Real processes, started with the commands that users type."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import requests

from tests.support.bridge import signed
from tests.support.net import eventually, free_port
from tests.support.settings import ADMIN_TOKEN

FATFISH = str(Path(sys.executable).with_name("fatfish"))


class Instance:
    def __init__(self, home, **environ):
        self.home, self.port = home, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.with_suffix(".log")
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("FATFISH", "DEEPS"))}
        self.environ = inherited | {
            "FATFISH_HOME": str(home),
            "FATFISH_PORT": str(self.port),
            "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN,
            "FATFISH_FLOWER_PORT": str(free_port()),
            "TZ": "UTC",
            **environ,
        }
        self.processes = []
        self.http = requests.Session()
        self.http.trust_env = False
        self.http.headers["Authorization"] = f"Bearer {ADMIN_TOKEN}"

    def start(self, *arguments, program=FATFISH):
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [program, *arguments],
                env=self.environ,
                cwd=self.home.parent,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def up(self):
        process = self.start("up")
        eventually(lambda: process.poll() is not None or self.is_ready(), 90)
        assert process.poll() is None, self.log.read_text()
        return process

    def run(self, *arguments, **options):
        """Run a command to its end."""
        return subprocess.run(
            [FATFISH, *arguments], env=self.environ, capture_output=True, text=True, **options
        )

    def is_ready(self):
        with suppress(requests.RequestException):
            return self.http.get(f"{self.url}/ready", timeout=5).ok

    def get(self, path, **query):
        return _checked(self.http.get(self.url + path, params=query, timeout=60))

    def post(self, path, **body):
        return _checked(self.http.post(self.url + path, json=body, timeout=60))

    def emit(self, event):
        """Post an event as NapCat does: signed and chunked. Returns the status."""
        body, headers = signed(event)
        headers["Authorization"] = None
        url = f"{self.url}/qq/event"
        return self.http.post(url, data=iter([body]), headers=headers, timeout=60).status_code

    def kill(self, process=None):
        """kill -9 one process that we started, with its children; by default, all of them."""
        for one in [process] if process else self.processes:
            if one.poll() is None:
                root = psutil.Process(one.pid)
                for member in [root, *root.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        member.kill()
                one.wait()


def _checked(response):
    assert response.ok, response.text
    return response.json()
