"""Search time by corpus size, with 1,024-dimension vectors and no time for embedding.

    python -m bench.search [SIZE ...]

Each search is the whole of `find` against a real Redis, as a turn calls it.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from fatfish.wiring import assemble

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from more_itertools import chunked

from bench import recall_sets
from fatfish.core import clock, config, store
from fatfish.core.env import Env
from fatfish.core.scope import Scope
from fatfish.models import embeddings
from fatfish.search import mirror, space
from fatfish.search.corpus import Corpus, Document
from fatfish.search.find import find
from fatfish.search.query_vectors import QueryVectors
from tests.support.instance import Instance

DIMENSIONS = 1024
rng = np.random.default_rng(0)


def unit_vectors(count):
    vectors = rng.standard_normal((count, DIMENSIONS), np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def milliseconds(*calls):
    def timed(call):
        started = time.perf_counter()
        call()
        return 1000 * (time.perf_counter() - started)

    return statistics.median(map(timed, calls))


def fill(app, corpus, texts, used):
    """Documents with their vectors already made, as after a sync."""
    for batch in chunked(texts, 500):
        documents = [Document(os.urandom(6).hex(), text, clock.now()) for text in batch]
        pairs = zip(documents, unit_vectors(len(batch)), strict=True)
        with app.change() as change:
            corpus.put(change, *documents)
            packed = {each.id: used.pack(each.fingerprint, vector) for each, vector in pairs}
            change.hset(f"{corpus}:vectors", mapping=packed)


def measure(app, size, used):
    corpus = Corpus(Scope(f"group:{size}"), "bench")
    fill(app, corpus, recall_sets.haystack(size), used)
    questions = [each["text"] for case in recall_sets.facts() for each in case["queries"]]
    questions = random.Random(0).sample(questions, 60)
    load = milliseconds(partial(mirror.of, app, corpus))
    matrix, vector = unit_vectors(size), unit_vectors(1)

    def bare_product():
        return np.argpartition(matrix @ vector[0], -4)[-4:]

    def search(text):
        find(app, corpus, text)

    floors, searches, after_writes = [], [], []
    with patch.object(QueryVectors, "get", return_value=vector):
        for text in questions:  # in turn, so that a busy machine slows all three alike
            floors.append(milliseconds(bare_product))
            searches.append(milliseconds(partial(search, text)))
            fill(app, corpus, [f"新的一条{random.random()}"], used)
            after_writes.append(milliseconds(partial(search, text)))
    floor, took, after = map(statistics.median, (floors, searches, after_writes))
    megabytes = mirror.of(app, corpus).nbytes / 2**20
    print(
        f"{size:>8,} {floor:9.2f} {took:9.2f} {took / floor:7.1f}x {after:14.2f}"
        f" {load / 1000:9.2f} {megabytes:8.0f}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sizes", nargs="*", type=int, default=[400, 10_000, 100_000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder) / "home")
        try:
            instance.up()
            instance.post("/config", embeddings={"enabled": False})
            env = Env.read(instance.environ)
            # Database 1, where the instance's own workers do not look.
            app = assemble(env, store.connect(f"{env.redis_url}?db=1"), lambda *_: None)
            config.update(app, {"embeddings": {"model": "bench"}})
            identity = embeddings.identity(app.settings.embeddings)
            used = space.Space(identity=identity, dimensions=DIMENSIONS, floor=0.37)
            app.db.set(space.KEY, used.dump())
            print("    size  numpy ms   find ms   ratio  after a write    load s      MiB")
            for size in sizes:
                measure(app, size, used)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
