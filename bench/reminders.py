"""How late reminders arrive while many tasks wait, on real processes and a fake QQ bridge.

    uv run --group dev python -m bench.reminders [--waiting 10000] [--firing 300] [--over 30]

`--over 0` makes every firing reminder due in the same instant.
"""

import argparse
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from fatfish.promises.store import MOST_OPEN
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at


class TimingBridge(FakeBridge):
    def __init__(self):
        super().__init__()
        self.arrivals = []

    def act(self, action, params):
        if action == "send_private_msg":
            self.arrivals.append((params["user_id"], time.time()))
        return super().act(action, params)


def measure(instance, bridge, waiting, firing, over):
    for n in range(waiting):
        scope = f"person:qq:{100_000 + n // MOST_OPEN}"
        instance.post("/tasks", text="以后的事", when=f"{n % 300 + 1}天后", scope=scope)
    start = time.time() + 3 + firing / 50
    due = {200_000 + n: start + over * n / firing for n in range(firing)}
    for user, at in due.items():
        when = datetime.fromtimestamp(at, UTC).isoformat()
        instance.post("/tasks", text="关火", when=when, scope=f"person:qq:{user}")
    time.sleep(start + over - time.time())
    eventually(lambda: len(bridge.arrivals) >= firing, 120)
    time.sleep(3)  # a doubled one would show by now
    return sorted(at - due[user] for user, at in bridge.arrivals)


def main():
    parser = argparse.ArgumentParser(description="Measure how late reminders arrive.")
    parser.add_argument("--waiting", type=int, default=10_000)
    parser.add_argument("--firing", type=int, default=300)
    parser.add_argument("--over", type=float, default=30, help="seconds")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, FakeModel() as model, TimingBridge() as bridge:
        instance = Instance(Path(folder) / "home")
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            late = measure(instance, bridge, options.waiting, options.firing, options.over)
        finally:
            instance.kill()
    print(
        f"{len(late)} arrived of {options.firing}, with {options.waiting} waiting; late by "
        f"{late[0]:.3f} s at least, p50 {late[len(late) // 2]:.3f} s, "
        f"p99 {late[len(late) * 99 // 100]:.3f} s, at most {late[-1]:.3f} s"
    )


if __name__ == "__main__":
    main()
