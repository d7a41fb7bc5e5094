"""One running instance with its stand-ins, and a method for each way to reach her."""

import ctypes
import itertools
import json
import os
import queue
import random
import shutil
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from bench import big_store, small_talk
from fatfish.conversation.toolbox import FAILED
from fatfish.core import jobs, leases
from fatfish.core.store import due_key
from fatfish.diary.capability import RECALLED as FROM_THE_DIARY
from fatfish.memory.capability import RECALLED as FROM_MEMORY
from tests.support.bridge import FakeBridge
from tests.support.instance import FATFISH, Instance
from tests.support.model import FakeModel, calls
from tests.support.net import eventually
from tests.support.outside import FakeOutside
from tests.support.settings import aimed_at

PAGE = "https://news.example/article"
DIMENSIONS, PATIENCE_SECONDS = 1024, 120


class Model(FakeModel):
    """Makes the call that it was told to make, and otherwise chats."""

    def __init__(self):
        super().__init__()
        self.history, self.recalled, self._rng = [], [], random.Random(1)

    def serve(self, exchange):
        if not exchange.path.endswith("/embeddings"):
            return super().serve(exchange)
        rows = enumerate(map(_vector, exchange.json()["input"]))
        return exchange.answer({"data": [{"index": at, "embedding": row} for at, row in rows]})

    def _answer(self, request):
        self.requests.clear()
        if request["model"] != "chat":
            return "{}"
        last = request["messages"][-1]["content"]
        assert not last.startswith(FAILED), last
        self.history.append(len(request["messages"]) - 2)
        self.recalled.append(FROM_MEMORY in last or FROM_THE_DIARY in last)
        if self.answers:
            return self.answers.popleft()
        return f"{small_talk.reply(self._rng)}，{len(self.history)}"  # she drops a repeat


def _vector(text):
    """Texts that share characters lie near one another."""
    dice = (np.random.default_rng(ord(character)) for character in set(text))
    return sum(one.normal(size=DIMENSIONS) for one in dice).round(6).tolist()


class Bridge(FakeBridge):
    def __init__(self):
        super().__init__()
        self.arrived = queue.SimpleQueue()

    def _send(self, peer, params):
        self.arrived.put(params["message"])
        return super()._send(peer, params)


class Stage:
    def __init__(self, instance, model, bridge):
        self.instance, self.model, self.bridge = instance, model, bridge
        self.db = big_store.reach(instance.environ).db
        self.numbers = itertools.count(1)
        self._memo = {}

    def qq(self, text, tool=None, /, **arguments):
        self._script(tool, arguments)
        self.bridge.arrived = queue.SimpleQueue()
        self.instance.emit(self.bridge.event(text))
        return str(self.bridge.arrived.get(timeout=PATIENCE_SECONDS))

    def console(self, text, tool=None, /, **arguments):
        self._script(tool, arguments)
        events, sent = self._events, self.instance.post("/chat", text=text)
        next(one for one in events if one.get("id") == sent["id"])
        return next(one for one in events if one.get("role") == "assistant")["text"]

    def cli(self, *arguments):
        done = self.instance.run(*arguments, cwd=self.instance.home.parent)
        assert not done.returncode, done.stderr
        return done.stdout

    def fetch(self, *paths):
        for path in paths:
            self.instance.http.get(self.instance.url + path).raise_for_status()

    def tools(self, tool, **arguments):
        return self.instance.post(f"/tools/{tool}", **arguments)["text"]

    def mcp(self, tool, **arguments):
        result = _ask(self._mcp_server, "tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result

    def dsh(self, text, tool=None, /, **arguments):
        said = {"id": str(next(self.numbers)), "source": "user", "text": text}
        turn = {"session": "bench", "messages": [said | {"at": int(1000 * time.time())}]}
        if tool:
            return self.instance.post("/dsh/tool", **turn, name=tool, arguments=arguments)
        self._memo = self.instance.post("/dsh/context", **turn, memo=self._memo)["memo"]
        return None

    def warm_up(self):
        """Have each process load its indexes. `bench.years` times that."""
        self.qq(f"我家的猫叫年糕，它爱看 {PAGE}", "diary", query="猫")
        self.mcp("diary", query="猫")
        self.dsh("我家的猫叫什么")

    def embed(self):
        how = {"enabled": True, "provider": "openai", "batchSize": 256, "maxPerPass": 2000}
        self.instance.post("/config", embeddings=how | {"model": "embed"})
        self.instance.post("/embeddings/sync")
        eventually(lambda: self.instance.get("/embeddings")["state"] == "ready", PATIENCE_SECONDS)

    def settle(self):
        """Wait until no job runs or is due."""
        while True:
            pipe = self.db.pipeline().hlen(leases.FENCES)
            for name in jobs.QUEUES:
                pipe.zcount(due_key(name), 0, time.time())
            if not any(pipe.execute()):
                return
            time.sleep(0.004)

    def cpu(self):
        """Seconds so far, of all her processes with Redis, and of those that have ended."""
        seconds, clock = sum(os.times()[2:4]), ctypes.c_int()
        for process in self.processes():
            with suppress(psutil.NoSuchProcess, OSError):  # a fork of Redis's has ended
                ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock))
                seconds += sum(process.cpu_times()[2:4]) + time.clock_gettime(clock.value)
        return seconds

    def processes(self):
        roots = [psutil.Process(one.pid) for one in self.instance.processes]
        return [one for root in roots for one in (root, *root.children(recursive=True))]

    def _script(self, tool, arguments):
        if tool:
            self.model.answers.append(calls(tool, **arguments))

    @cached_property
    def _events(self):
        stream = self.instance.http.get(f"{self.instance.url}/chat/events", stream=True)
        lines = stream.iter_lines(chunk_size=None)
        return (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))

    @cached_property
    def _mcp_server(self):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        server = subprocess.Popen([FATFISH, "mcp"], env=self.instance.environ, **pipes)
        self.instance.processes.append(server)
        host = {"capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        _ask(server, "initialize", protocolVersion="2025-06-18", **host)
        server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        return server


def _ask(server, method, **params):
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    server.stdin.write(f"{json.dumps(request)}\n".encode())
    server.stdin.flush()
    return json.loads(server.stdout.readline())["result"]


@contextmanager
def staged(store):
    """On a copy of `store`, or on an empty one."""
    with ExitStack() as stack:
        folder, model, bridge, outside = map(
            stack.enter_context, (TemporaryDirectory(), Model(), Bridge(), FakeOutside())
        )
        instance = Instance(Path(folder, "home"))
        if store:
            shutil.copytree(store, instance.home)
        stack.callback(instance.kill)
        instance.up()
        outside.pages[PAGE] = "这是一篇很长的文章。" * 400
        service = {"baseUrl": outside.url, "apiKey": "sk-outside"}
        settings = aimed_at(model, bridge) | {"web": service, "voice": service}
        settings |= {"day": {"enabled": True}, "schedule": {"enabled": True, "pokeChance": 0}}
        settings["limits"]["dailyTokens"] = 10**9
        instance.post("/config", **settings)
        yield Stage(instance, model, bridge)
