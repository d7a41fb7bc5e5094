"""How soon an @ is answered in a busy group, and what the chatter around it costs.

uv run --group dev python -m bench.group [--socket]
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.settings import aimed_at

GROUP, RATE, WAIT, EVERY, MENTIONS = 50005, 20, 2, 4, 6


def measure(her, model, bridge, by_socket):
    her.post("/config", **aimed_at(model, bridge))
    debounce = {"enabled": True, "fixed": True, "shortWaitMs": WAIT * 1000}
    her.post("/config", qq={"debounce": debounce, "pacing": {"enabled": True}})
    if by_socket:
        bridge.dial(f"ws://127.0.0.1:{her.port}/qq/ws")
    deliver = bridge.push if by_socket else her.emit
    asked, answered, began = [], [], time.monotonic()
    for number in range(RATE * EVERY * MENTIONS):
        while time.monotonic() < began + number / RATE:
            if len(bridge.sent) > len(answered):
                answered.append(time.monotonic())
            time.sleep(0.005)
        if number % (RATE * EVERY) == 0:
            asked.append(time.monotonic())
            deliver(bridge.mention("在吗", 30001, GROUP))
        else:
            deliver(bridge.event(f"小鱼干真好吃 {number}", 40001 + number % 30, GROUP))
    late = [end - start - WAIT for start, end in zip(asked, answered, strict=True)]
    return {
        "messages": RATE * EVERY * MENTIONS,
        "mentions": MENTIONS,
        "chat_calls": len(model.chats),
        "background_calls": len(model.background),
        "after_wait_median_s": round(statistics.median(late), 3),
        "after_wait_worst_s": round(max(late), 3),
    }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, FakeModel() as model, FakeBridge() as bridge:
        her = Instance(Path(folder) / "home")
        try:
            her.up()
            print(json.dumps(measure(her, model, bridge, "--socket" in sys.argv)))
        finally:
            her.kill()
