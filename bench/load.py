"""Speed and memory under load, through QQ, with a fake model and a fake bridge on loopback.

    uv run --group dev python -m bench.load [SCENARIO ...] [--socket] [--runs 3] [--astrbot PROGRAM]

She is measured with everything on, and lean: without memory, mood and diary.
`--astrbot` names an installed `astrbot` program to measure in the same run. It dials out at start,
so run the whole command inside `unshare -rn sh -c 'ip link set lo up; …'`.
"""

import argparse
import itertools
import json
import re
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import websocket

from tests.support.bridge import OWNER_QQ, ROUTE_TOKEN, FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually, free_port
from tests.support.settings import aimed_at

TICKET = re.compile(r"票\d+号")
PATIENCE_SECONDS = 60


class Model(FakeModel):
    """Repeats the last ticket that it is shown, after `delay` seconds."""

    delay = 0

    def serve(self, exchange):
        if exchange.path.endswith("/embeddings"):
            texts = exchange.json()["input"]
            data = [{"index": n, "embedding": [1, len(text)]} for n, text in enumerate(texts)]
            return exchange.answer({"data": data})
        super().serve(exchange)
        return self.requests.clear()

    def _answer(self, request):
        if request["model"] != "chat":
            return "{}"
        time.sleep(self.delay)
        return f"好呀，{TICKET.findall(str(request['messages'][-1]))[-1]}"


class Bridge(FakeBridge):
    def __init__(self):
        super().__init__()
        self.waiting = {}

    def act(self, action, params, *args, **options):
        if not action.startswith("send_"):
            return super().act(action, params, *args, **options)
        for ticket in TICKET.findall(str(params["message"])):
            self.waiting.pop(ticket).set()
        return {"status": "ok", "retcode": 0, "data": {"message_id": next(self._ids)}}


class Stage:
    """One bot on an empty data folder, and the people who write to it."""

    def __init__(self, instance, model, bridge):
        self.instance, self.model, self.bridge = instance, model, bridge
        self.deliver = instance.emit
        self._tickets = itertools.count()

    def dial(self, url):
        def connected():
            with suppress(OSError, websocket.WebSocketException):
                self.bridge.dial(url)
                return True

        eventually(connected, 120)
        self.deliver = self.bridge.push

    def ask(self, user):
        """Milliseconds from a message to its reply."""
        ticket = f"票{next(self._tickets)}号"
        answered = self.bridge.waiting[ticket] = threading.Event()
        event = self.bridge.event(f"周末想去爬山，你说呢 {ticket}", user)
        self.bridge.history.clear()
        began = time.perf_counter()
        self.deliver(event | {"sub_type": "friend", "raw_message": "", "font": 0})
        assert answered.wait(PATIENCE_SECONDS), "a message was never answered"
        return (time.perf_counter() - began) * 1000

    def one_at_a_time(self, users):
        return [(self.ask(user), time.sleep(0.03))[0] for user in users]

    def side_by_side(self, chats, turns):
        began = time.perf_counter()
        with ThreadPoolExecutor(chats) as people:
            list(people.map(lambda n: [self.ask(40000 + n) for _ in range(turns)], range(chats)))
        return chats * turns / (time.perf_counter() - began)

    def memory_mib(self):
        root = psutil.Process(self.instance.processes[0].pid)
        return sum(p.memory_full_info().pss for p in [root, *root.children(True)]) / 2**20


def start_fatfish(stage, options, lean=False):
    stage.instance.up()
    settings = aimed_at(stage.model, stage.bridge)
    settings["embeddings"] |= {"enabled": True, "provider": "openai", "model": "embed"}
    settings["limits"]["dailyTokens"] = 10**9
    settings["schedule"] = {"pokeChance": 0}
    if lean:
        settings |= {part: {"enabled": False} for part in ("memory", "mood", "diary")}
    stage.instance.post("/config", **settings)
    if options.socket:
        stage.dial(f"ws://127.0.0.1:{stage.instance.port}/qq/ws")


def start_astrbot(stage, options):
    """As it comes, less metrics and its rate limit."""
    folder, port = stage.instance.home.parent, stage.instance.port
    socket = {"ws_reverse_host": "127.0.0.1", "ws_reverse_port": port}
    source = {"id": "fake", "provider": "openai", "type": "openai_chat_completion", "key": ["k"]}
    settings = {
        "config_version": 5,
        "disable_metrics": True,
        "dashboard": {"host": "127.0.0.1", "port": free_port()},
        "platform_settings": {"rate_limit": {"count": 0}},
        "platform": [
            {"id": "qq", "type": "aiocqhttp", "enable": True, "ws_reverse_token": ROUTE_TOKEN}
            | socket
        ],
        "provider_sources": [
            source | {"provider_type": "chat_completion", "api_base": stage.model.url}
        ],
        "provider": [{"id": "chat", "provider_source_id": "fake", "model": "chat", "enable": True}],
        "agent_runner": {"runner_type": "local", "config": {"model": {"provider_id": "chat"}}},
    }
    (folder / ".astrbot").touch()
    for name in ("config", "plugins", "temp"):
        (folder / "data" / name).mkdir(parents=True)
    (folder / "data" / "cmd_config.json").write_text(json.dumps(settings))
    stage.instance.environ["HOME"] = str(folder)
    stage.instance.start("run", program=options.astrbot)
    stage.dial(f"ws://127.0.0.1:{port}/ws")


@contextmanager
def staged(start, options):
    with TemporaryDirectory() as folder, Model() as model, Bridge() as bridge:
        stage = Stage(Instance(Path(folder) / "home"), model, bridge)
        try:
            began = time.perf_counter()
            start(stage, options)
            stage.ready_seconds = time.perf_counter() - began
            yield stage
        finally:
            stage.instance.kill()


def idle(stage):
    time.sleep(10)
    return {"seconds to ready": stage.ready_seconds, "MiB (PSS)": stage.memory_mib()}


def serial(stage):
    times = stage.one_at_a_time([40000 + n % 20 for n in range(200)])
    return {"p50 ms": statistics.median(times)}


def long_chat(stage):
    return {"p50 ms, last 20": statistics.median(stage.one_at_a_time([OWNER_QQ] * 200)[-20:])}


def burst(stage):
    return {"turns/s": stage.side_by_side(chats=50, turns=10)}


def slow_model(stage):
    stage.model.delay = 1
    return {"turns/s": stage.side_by_side(chats=200, turns=3)}


SCENARIOS = {run.__name__: run for run in (idle, serial, long_chat, burst, slow_model)}


def measure(start, scenario, options):
    with staged(start, options) as stage:
        if scenario is not idle:
            stage.ask(OWNER_QQ)
        return scenario(stage)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=", ".join(SCENARIOS), default=SCENARIOS)
    parser.add_argument("--socket", action="store_true", help="the reverse WebSocket, not POST")
    parser.add_argument("--runs", type=int, default=3, help="medians of this many")
    parser.add_argument("--astrbot", metavar="PROGRAM")
    options = parser.parse_args()
    bots = {"everything on": start_fatfish, "lean": partial(start_fatfish, lean=True)}
    bots |= {"AstrBot": start_astrbot} if options.astrbot else {}
    for name in options.scenarios:
        runs = [
            {bot: measure(start, SCENARIOS[name], options) for bot, start in bots.items()}
            for _ in range(options.runs)
        ]
        for figure in runs[0]["lean"]:
            medians = {bot: statistics.median(run[bot][figure] for run in runs) for bot in bots}
            cells = "".join(f"  {bot} {median:.1f}" for bot, median in medians.items())
            print(f"{name:<11}{figure:<18}{cells}", flush=True)


if __name__ == "__main__":
    main()
