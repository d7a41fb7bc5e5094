"""Workers in network namespaces of their own, as if on other machines. Linux only.

    unshare -rn uv run --group dev --offline python -m bench.scale [--slots 4] [--delay 5]

Each has its own data folder, and shares only Redis and the media folder with the rest.
"""

import argparse
import io
import json
import subprocess
import sys
import threading
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from bench.cluster import REDIS_PASSWORD, Cluster
from bench.load import Bridge, Model, Stage
from fatfish.core import jobs
from tests.support.bridge import ACCESS_TOKEN, OWNER_QQ, ROUTE_TOKEN, segment
from tests.support.instance import FATFISH
from tests.support.net import eventually
from tests.support.settings import ADMIN_TOKEN, aimed_at

HUB = "10.77.0.1"
WORKERS = 4
PRIVATE_WORDS = "my-private-words"


class WatchingModel(Model):
    host = HUB

    def __init__(self):
        super().__init__()
        self.asked = []

    def serve(self, exchange):
        if "tools" in (request := exchange.json()):
            self.asked.append((exchange.client_address[0], json.dumps(request, ensure_ascii=False)))
        super().serve(exchange)

    def _answer(self, request):
        return super()._answer(request) if "tools" in request else "{}"


class HubBridge(Bridge):
    host = HUB


def ip(command, inside=None):
    enter = ["nsenter", f"--target={inside}", "--net"] if inside else []
    subprocess.run([*enter, "ip", *command.split()], check=True)


def add_worker(cluster, number, *arguments):
    """On a new host: a namespace that a sleeping process holds, wired to the hub."""
    host = cluster.start("--net", "sleep", "infinity", program="unshare").pid
    eventually(lambda: Path(f"/proc/{host}/comm").read_text() == "sleep\n")
    ip(f"link add wire{number} type veth peer name eth0 netns {host}")
    ip(f"link set wire{number} master hub up")
    ip(f"address add 10.77.0.{10 + number}/24 dev eth0", inside=host)
    ip("link set eth0 up", inside=host)
    home = f"FATFISH_HOME={cluster.home}-{number}"
    command = [f"--target={host}", "--net", "env", home, FATFISH, "worker", *arguments]
    cluster.add(f"worker {number}", *command, program="nsenter")


def ask_flower(cluster, path):
    url = f"http://127.0.0.1:{cluster.environ['FATFISH_FLOWER_PORT']}{path}"
    response = cluster.http.get(url, auth=("admin", ADMIN_TOKEN), timeout=30)
    assert response.ok, f"{path}: {response.status_code}"
    return response


def wait_for_workers(cluster, count):
    """Each listens for Celery's broadcasts once it is up."""
    eventually(lambda: sum(one["psub"] != "0" for one in cluster.db.client_list()) >= count, 120)


def rate(stage, workers, options):
    """Turns a second, with three chats for each slot so that no slot is ever idle."""
    wait_for_workers(stage.instance, workers + 1)
    chats = options.slots * workers
    stage.model.delay = 0.3
    stage.side_by_side(chats, turns=1)  # a worker's first turn loads what turns need
    stage.model.delay = options.delay
    return stage.side_by_side(3 * chats, turns=3)


def converse(stage):
    """One conversation over all the workers, with a picture that yet another has to fetch."""
    stage.model.delay, stage.model.asked = 0, []
    for _ in range(20):
        stage.ask(OWNER_QQ)
    hosts = Counter(host for host, _ in stage.model.asked)
    whole = all(said.count("好呀，票") == n for n, (_, said) in enumerate(stage.model.asked))
    print(f"20 turns of one conversation, by worker: {dict(hosts)}; history whole: {whole}")
    Image.new("RGB", (64, 64), "red").save(photo := io.BytesIO(), "JPEG")
    seen = 0
    for n in range(6):
        ticket = f"票{10**6 + n}号"
        answered = stage.bridge.waiting[ticket] = threading.Event()
        picture = stage.bridge.picture(photo.getvalue(), f"{n}.jpg")
        stage.deliver(stage.bridge.event([segment("text", text=ticket), picture]))
        assert answered.wait(60)
        seen += "data:image/" in stage.model.asked[-1][1]
    print(f"pictures that reached the model: {seen} of 6")
    return whole and len(hosts) > 1 and seen == 6


def inspect_flower(stage, secrets):
    """Crash a turn with an error that quotes a message, then read every page."""
    cluster = stage.instance
    cluster.post("/config", limits={"turnsPerMinute": 1})
    cluster.db.lpush("ff:pace:qq:60001", PRIVATE_WORDS)
    cluster.emit(stage.bridge.event(PRIVATE_WORDS, 60001))
    failed = eventually(lambda: ask_flower(cluster, "/api/tasks?state=FAILURE").json())
    workers = ask_flower(cluster, "/api/workers?refresh=1").json()
    tasks = ask_flower(cluster, "/api/tasks").json()
    one_of_each = {(task["name"], task["state"]): uuid for uuid, task in tasks.items()}
    paths = ["/", "/workers?json=1", "/tasks", "/broker", "/metrics", "/api/workers", "/api/tasks"]
    paths += [f"/worker/{name}" for name in workers]
    paths += [f"/task/{uuid}" for uuid in [*one_of_each.values(), *failed]]
    pages = {path: ask_flower(cluster, path).text for path in paths}
    pages["the log"] = cluster.log.read_text()
    hidden = [*secrets, PRIVATE_WORDS, "爬山", json.dumps("爬山").strip('"')]
    shown = [(path, one) for path, page in pages.items() for one in hidden if one in page]
    busy = {task["worker"] for task in tasks.values() if task["name"] == "chat.turn"}
    print(f"Flower lists {len(workers)} workers and {len(tasks)} tasks; turns on {len(busy)}")
    print(f"a crash reads: {next(iter(failed.values()))['exception']}")
    print(f"text or secrets on {len(pages)} pages: {shown or 'none'}")
    return len(workers) == WORKERS + 1 and len(busy) == WORKERS and not shown


def measure(stage, options):
    cluster, settings = stage.instance, aimed_at(stage.model, stage.bridge)
    cluster.environ["FATFISH_MEDIA_DIR"] = str(cluster.home.with_name("media"))
    cluster.add("web", "web")
    cluster.add("beat", "beat")
    add_worker(cluster, 0, *(f"--queue={queue}" for queue in jobs.QUEUES if queue != "chat"))
    chat_worker = ["--queue=chat", f"--threads={options.slots}"]
    add_worker(cluster, 1, *chat_worker)
    eventually(cluster.is_ready, 120)
    cluster.post("/config", **settings)
    alone = rate(stage, 1, options)
    for number in range(2, WORKERS + 1):
        add_worker(cluster, number, *chat_worker)
    ratio = (together := rate(stage, WORKERS, options)) / alone
    print(f"turns/s: {alone:.2f} on 1 worker, {together:.2f} on {WORKERS}: {ratio:.2f}x")
    cluster.add("flower", "flower")
    eventually(lambda: cluster.run("health", "flower").returncode == 0, 120)
    time.sleep(6)  # Flower turns each worker's task events on within 5 s
    secrets = [ADMIN_TOKEN, REDIS_PASSWORD, ACCESS_TOKEN, ROUTE_TOKEN, settings["llm"]["apiKey"]]
    return all([ratio >= 3.5, converse(stage), inspect_flower(stage, secrets)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--slots", type=int, default=4, help="threads of each chat worker")
    parser.add_argument("--delay", type=float, default=5, help="the model's, in seconds")
    options = parser.parse_args()
    if subprocess.check_output(["ip", "-o", "address"]):
        sys.exit("This makes network devices, so run it inside `unshare -rn`.")
    ip("link set lo up")
    ip("link add hub type bridge")
    ip(f"address add {HUB}/24 dev hub")
    ip("link set hub up")
    with (
        TemporaryDirectory() as folder,
        Cluster(folder, HUB) as cluster,
        WatchingModel() as model,
        HubBridge() as bridge,
    ):
        sys.exit(0 if measure(Stage(cluster, model, bridge), options) else "FAILED")


if __name__ == "__main__":
    main()
