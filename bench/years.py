"""Memory and waits of `fatfish up` on a store that `bench.big_store` made. Linux only.

    uv run --group dev python -m bench.years FOLDER [--dimensions 1024] [--cgroup PATH] [--keep TO]

She starts on a copy and upgrades it. Then she starts again, and goes through turns, diary searches,
a delete, a backup and a restore. Memory is the peak of her processes' summed PSS, Redis and its
forks included. `--cgroup` names a memory cgroup of yours, with a limit, to run her in.
"""

import argparse
import random
import shutil
import statistics
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from bench import big_store
from bench.load import Bridge, Model, Stage
from cli import embedded
from fatfish.core import config, format
from fatfish.core.scope import OWNER
from fatfish.forgetting import disk
from fatfish.search.corpus import PACK
from fatfish.upkeep.backup import stored
from tests.support.bridge import OWNER_QQ
from tests.support.instance import Instance
from tests.support.net import eventually
from tests.support.settings import aimed_at


class Embedding(Model):
    dimensions, prompt = 0, ""

    def serve(self, exchange):
        request = exchange.json()
        if exchange.path.endswith("/embeddings"):
            dice = map(random.Random, request["input"])
            rows = ([one.gauss(0, 1) for _ in range(self.dimensions)] for one in dice)
            data = [{"index": n, "embedding": row} for n, row in enumerate(rows)]
            return exchange.answer({"data": data})
        if request["model"] == "chat":
            self.prompt = str(request["messages"][-1])
        return super().serve(exchange)

    def _answer(self, request):
        """A question with no ticket is answered with ticket 0."""
        request["messages"][-1] = f"票0号 {request['messages'][-1]}"
        return super()._answer(request)


class Limited(Instance):
    cgroup = None

    def start(self, *arguments):
        process = super().start(*arguments)
        if self.cgroup:
            (self.cgroup / "cgroup.procs").write_text(str(process.pid))
        return process

    def stop(self):
        self.processes[-1].terminate()
        self.processes[-1].wait()

    def mebibytes(self):
        each = []
        for root in (one for one in self.processes if one.poll() is None):
            with suppress(psutil.NoSuchProcess):
                for process in [found := psutil.Process(root.pid), *found.children(True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.append(process.memory_full_info().pss >> 20)
        return each


@contextmanager
def phase(instance, name):
    done, peak, notes, began = threading.Event(), [], [], time.monotonic()

    def watch():
        while not done.wait(0.1):
            peak.append(instance.mebibytes())

    threading.Thread(target=watch, daemon=True).start()
    yield notes
    done.set()
    seconds, most = time.monotonic() - began, max([*peak, instance.mebibytes()], key=sum)
    print(f"{name:<22} {seconds:6.2f} s {sum(most):4} MiB {most}  {'; '.join(notes)}", flush=True)


def replies_until(stage, is_done):
    waits = stage.one_at_a_time([OWNER_QQ])
    while not is_done():
        waits += stage.one_at_a_time([OWNER_QQ])
        time.sleep(0.3)
    return f"{len(waits)} replies, median {statistics.median(waits):.0f} ms, worst {max(waits):.0f}"


def is_owed(app, name):
    scores = (app.db.zscore(key, name) for key in ("ff:jobs:due:background", "ff:jobs:lease"))
    return any(score and score < time.time() + 30 for score in scores)


def comes_to_mind(stage, question, answer):
    stage.bridge.waiting["票0号"] = answered = threading.Event()
    stage.deliver(stage.bridge.event(question, OWNER_QQ))
    assert answered.wait(60)
    return answer in stage.model.prompt


def pack(stage, app, dimensions):
    instance = stage.instance
    with embedded.borrowed(app.env):
        config.update(app, aimed_at(stage.model, stage.bridge))
        config.update(app, {"limits": {"dailyTokens": 10**9}})
        if dimensions:
            big_store.embed(app, stage.model.url, dimensions)
        with app.change() as change:
            change.set(format.KEY, 1)  # so that she takes it over as from the last release
    with phase(instance, "first start"):
        instance.up()
    with phase(instance, "signing") as notes:
        notes.append(replies_until(stage, lambda: not is_owed(app, f"{PACK} all")))
        eventually(lambda: not app.db.info("persistence")["aof_rewrite_in_progress"], 120)
        notes.append(f"Redis holds {app.db.info('memory')['used_memory_human']}")
    instance.stop()


def live(stage, app):
    instance, needles = stage.instance, big_store.NEEDLES
    with phase(instance, "start"):
        instance.up()
    with phase(instance, "first turn"):
        stage.ask(OWNER_QQ)
    with phase(instance, "first diary search") as notes:
        notes.append(f"{instance.get('/diary/search', q='紫色河马')['total']} found")
    with phase(instance, "five more searches") as notes:
        asked = {said: instance.get("/diary/search", q=q)["items"] for said, q in needles.items()}
        notes.append(f"{sum(said in str(items) for said, items in asked.items())} answered")
    with phase(instance, "search for 的") as notes:
        notes.append(f"{instance.get('/diary/search', q='的')['total']} found")
    with phase(instance, "turns in 26 scopes") as notes:
        waits = stage.one_at_a_time([OWNER_QQ] * 20 + [*range(40_000, 40_025)])
        notes.append(f"median {statistics.median(waits):.0f} ms, worst {max(waits):.0f}")
        minded = sum(comes_to_mind(stage, question, said) for said, question in needles.items())
        notes.append(f"{minded} of {len(needles)} old lines came to mind")
    with phase(instance, "deleting a day") as notes:
        day = instance.get("/diary/search", q="紫色河马")["items"][-1]["date"]
        assert instance.http.delete(f"{instance.url}/diary/{day}?scope={OWNER}").ok
        notes.append(replies_until(stage, lambda: disk.status(app).state == "clean"))
    with phase(instance, "backup") as notes:
        instance.post("/backups")
        notes.append(replies_until(stage, lambda: not stored.is_busy(app)))
        notes.append(f"{stored.every(app)[0].bytes / 1e6:.0f} MB")
    slowest = max((one["duration"] for one in app.db.slowlog_get(128)), default=0)
    print(f"Redis's longest command: {slowest / 1000:.0f} ms")
    instance.stop()


def restore(instance, file):
    shutil.rmtree(instance.home / "redis")
    with phase(instance, "restore"):
        assert instance.start("restore", str(file)).wait() == 0, instance.log.read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dimensions", type=int, default=0)
    parser.add_argument("--cgroup", type=Path)
    parser.add_argument("--keep", type=Path, help="where to leave a copy of the packed store")
    options = parser.parse_args()
    with TemporaryDirectory() as name, Embedding() as model, Bridge() as bridge:
        instance = Limited(shutil.copytree(options.folder, Path(name, "home")))
        instance.cgroup, model.dimensions = options.cgroup, options.dimensions
        stage, app = Stage(instance, model, bridge), big_store.reach(instance.environ)
        try:
            pack(stage, app, options.dimensions)
            if options.keep:
                shutil.copytree(instance.home / "redis", options.keep / "redis")
            live(stage, app)
            restore(instance, stored.every(app)[0].path)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
