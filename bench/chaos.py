"""Messages and reminders while everything breaks, on real processes.

    uv run --group dev python -m bench.chaos [--seed 1] [--messages 5000]
        [--wait] [--socket] [--no-fence] [--keep FOLDER]

The seed fixes who says what and when, and which fault comes when. Exits with 1 on any finding.
"""

import argparse
import random
import signal
import sys
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, fields
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory

import psutil
import requests
import websocket
from redis import RedisError

from bench.chaos_cast import Bridge, Model, check, is_group, peer_of, script
from bench.cluster import Cluster
from fatfish.core import jobs, leases
from fatfish.outbox import rows
from tests.support.net import eventually
from tests.support.settings import aimed_at

UNFENCED_WORKER = """
from cli.main import fatfish
from fatfish.core.jobs import Job
Job.change = lambda job: job.fish.change()
fatfish(["worker"])
"""
POSTERS = 8
PATIENCE_SECONDS = 120
LONGEST_FREEZE_SECONDS = 30
CATCH_UP_SECONDS = 25


@dataclass(frozen=True)
class Plan:
    seed: int = 1
    messages: int = 5000
    chats: int = 100
    reminders: int = 200
    workers: int = 3
    beats: int = 2
    seconds: float = 240
    rounds: int = 5
    """How many times each fault comes."""
    outage: float = 10
    """The longest that a part stays away, in seconds."""
    wait: bool = False
    """The merging wait is on, and half of the people are reported typing."""
    socket: bool = False
    """Events and calls go over the reverse WebSocket, where an event in a gap is never repeated."""


class Havoc:
    """Each fault breaks one thing for `seconds` and mends it. Different faults overlap."""

    def __init__(self, cluster, model, bridge):
        self.cluster, self.model, self.bridge = cluster, model, bridge
        self.done = Counter()
        self._busy = defaultdict(threading.Lock)

    def kill_worker(self, rng, seconds):
        self._kill(rng.choice(self._named("worker")), seconds)

    def kill_beat(self, rng, seconds):
        self._kill(rng.choice(self._named("beat")), seconds)

    def kill_web(self, rng, seconds):
        self._kill("web", seconds / 3)

    def kill_redis(self, rng, seconds):
        self._kill("redis", seconds)

    def freeze_worker(self, rng, seconds):
        """At the worst time, if it can: from just before a tool call until its reminder is sent."""
        asking, frozen, name, reminder = SimpleQueue(), threading.Event(), None, ""
        self.model.before_tool = lambda *call: (asking.put(call), frozen.wait(5))
        with suppress(Empty):
            port, reminder = asking.get(timeout=5 + seconds)
            name = self._worker_at(port)
        name = name or rng.choice(self._named("worker"))
        with self._busy[name]:
            self.cluster.parts[name].send_signal(signal.SIGSTOP)
            frozen.set()
            time.sleep(leases.SECONDS + seconds)
            until = time.monotonic() + LONGEST_FREEZE_SECONDS
            while reminder not in str(self.bridge.transcript()) and time.monotonic() < until:
                time.sleep(0.5)
            self.cluster.parts[name].send_signal(signal.SIGCONT)

    def flush_queues(self, rng, seconds):
        until = time.monotonic() + seconds / 3
        while time.monotonic() < until:
            with suppress(RedisError):
                self.cluster.db.delete(*jobs.QUEUES, "clock")
            time.sleep(0.005)

    def drop_bridge(self, rng, seconds):
        self._drop(self.bridge, seconds)

    def drop_model(self, rng, seconds):
        self._drop(self.model, seconds)

    def lose_sends(self, rng, seconds):
        self.bridge.faults.extend(["lose_message", "lose_answer", "time_out"])

    FAULTS = (kill_worker, kill_worker, kill_beat, kill_web, kill_redis, freeze_worker)
    FAULTS += (flush_queues, drop_bridge, drop_model, lose_sends)

    def strike(self, at, fault, rng, seconds):
        time.sleep(at)
        fault(self, rng, seconds)
        self.done[fault.__name__] += 1

    def _named(self, role):
        return [name for name in self.cluster.parts if name.startswith(role)]

    def _worker_at(self, port):
        for name in self._named("worker"):
            with suppress(psutil.Error):
                connections = psutil.Process(self.cluster.parts[name].pid).net_connections()
                if any(one.laddr.port == port for one in connections):
                    return name
        return None

    def _kill(self, name, seconds):
        with self._busy[name]:
            if (code := self.cluster.parts[name].poll()) is not None:
                raise AssertionError(f"{name} had ended by itself, with {code}")
            self.cluster.kill(self.cluster.parts[name])
            time.sleep(seconds)
            self.cluster.revive(name)

    def _drop(self, service, seconds):
        with self._busy[service]:
            service.down()
            time.sleep(seconds)
            service.up()


def post(plan, cluster, bridge, messages):
    """Post each message until it is accepted, and every fiftieth once more."""

    def is_accepted(event):
        if plan.socket:
            with suppress(websocket.WebSocketException, OSError):
                bridge.push(event)
            return True
        with suppress(requests.RequestException):
            if cluster.emit(event) == 204:
                return True
        return time.sleep(0.2)

    began = time.monotonic()
    for message in messages:
        time.sleep(max(0, began + message.at - time.monotonic()))
        if plan.wait and message.chat % 2 and not is_group(message.chat):
            for state in ("starts", "stops"):
                is_accepted(bridge.typing(state, peer_of(message.chat)))
        event = bridge.file(message)
        for _ in range(1 if message.number % 50 else 2):
            eventually(lambda event=event: is_accepted(event), PATIENCE_SECONDS)


def unfinished(db):
    """Whatever could still become a message. A fired reminder's job lies days ahead."""
    soon = db.zrangebyscore("ff:jobs:due:delivery", "-inf", time.time() + 3600)
    waiting = db.keys("ff:inbox:*") + db.keys("ff:outbox:queue:*")
    return waiting + [job for job in soon + db.zrange("ff:jobs:lease", 0, -1) if "remind" in job]


def settle(db):
    """Returns what is stuck."""
    deadline, calm = time.monotonic() + PATIENCE_SECONDS * 2, 0
    while calm < 5 and time.monotonic() < deadline:
        try:
            calm = 0 if unfinished(db) else calm + 1
        except RedisError:
            calm = 0
        time.sleep(0.2)
    return unfinished(db) + db.hkeys(jobs.ASIDE) + db.zrange("ff:aside", 0, -1)


def run(plan, cluster, *, fenced=True):
    """Returns the faults found, the texts of the sends left `unknown`, and what was broken."""
    rng = random.Random(plan.seed)
    messages = script(rng, plan.messages, plan.chats, plan.reminders, plan.seconds)
    faults = [
        one for _ in range(plan.rounds) for one in rng.sample(Havoc.FAULTS, len(Havoc.FAULTS))
    ]
    with Model() as model, Bridge() as bridge, ThreadPoolExecutor(POSTERS + len(faults)) as pool:
        _start(plan, cluster, fenced)
        cluster.post("/config", **aimed_at(model, bridge))
        cluster.post("/config", qq={"debounce": {"enabled": plan.wait}})
        if plan.socket:
            cluster.post("/config", qq={"apiBase": ""})
            bridge.stay_dialled(f"ws://127.0.0.1:{cluster.port}/qq/ws")
            eventually(lambda: cluster.get("/qq/status")["connected"])
        havoc = Havoc(cluster, model, bridge)
        running = [
            pool.submit(post, plan, cluster, bridge, [m for m in messages if m.chat % POSTERS == n])
            for n in range(POSTERS)
        ]
        for n, fault in enumerate(faults):
            at = plan.seconds * (n + rng.random()) / len(faults)
            seconds = rng.uniform(0.1, 1) * plan.outage
            running.append(pool.submit(havoc.strike, at, fault, random.Random(at), seconds))
        for one in running:
            one.result()
        time.sleep(CATCH_UP_SECONDS if plan.socket else 0)
        stuck = settle(cluster.db)
        trouble = rows.Row.load_many(cluster.db, cluster.db.zrange(rows.TROUBLE, 0, -1))
        unknown = [row.text for row in trouble if row.state == "unknown"]
        found = check(messages, bridge.transcript(), unknown, model.crossed)
    ended = [name for name, process in cluster.parts.items() if process.poll() is not None]
    found |= {kind: some for kind, some in {"stuck": stuck, "ended": ended}.items() if some}
    return found, unknown, havoc.done


def _start(plan, cluster, fenced):
    cluster.add("web", "web")
    for n in range(plan.beats):
        cluster.add(f"beat {n}", "beat")
    for n in range(plan.workers):
        if fenced:
            cluster.add(f"worker {n}", "worker")
        else:
            cluster.add(f"worker {n}", "-c", UNFENCED_WORKER, program=sys.executable)
    eventually(cluster.is_ready, PATIENCE_SECONDS)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for field in fields(Plan):
        kind = {"action": "store_true"} if field.type is bool else {"type": field.type}
        parser.add_argument(f"--{field.name}", default=field.default, **kind)
    parser.add_argument("--no-fence", action="store_true", help="to see the checker catch it")
    parser.add_argument("--keep", metavar="FOLDER", help="an empty folder for the store and log")
    options = parser.parse_args()
    plan = Plan(*(getattr(options, field.name) for field in fields(Plan)))
    with TemporaryDirectory() as folder, Cluster(options.keep or folder) as cluster:
        found, unknown, done = run(plan, cluster, fenced=not options.no_fence)
    print(plan, dict(done), f"sends left unknown: {len(unknown)}", sep="\n")
    for kind, some in found.items():
        print(f"{kind}: {len(some)}, such as {some[:8]}")
    print("FAILED" if found else "Nothing lost, doubled, reordered, crossed or stuck.")
    sys.exit(bool(found))


if __name__ == "__main__":
    main()
