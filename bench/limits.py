"""How fast input past each stated limit is refused, with her memory capped. Linux only.

uv run --group dev python -m bench.limits [--spare 128]
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

from tests.ops import excess
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.settings import aimed_at


def measure(instance, bridge):
    for name, (path, options, words) in excess.requests_past_limits(bridge).items():
        started = time.monotonic()
        try:
            answer = excess.post(instance, path, options)
            outcome = f"{answer.status_code}  {answer.json()['error']['message']}"
        except requests.RequestException as error:
            outcome = type(error).__name__
        took = 1000 * (time.monotonic() - started)
        print(f"{'ok   ' if words in outcome else 'WRONG'} {name:40} {took:6.0f} ms  {outcome}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spare", type=int, default=128, help="MiB that each process may grow")
    spare = parser.parse_args().spare
    with TemporaryDirectory() as folder, FakeModel() as model, FakeBridge() as bridge:
        instance = Instance(Path(folder) / "home")
        try:
            process = instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            excess.fill_tasks(instance)
            excess.cap_memory(process, spare)
            measure(instance, bridge)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
