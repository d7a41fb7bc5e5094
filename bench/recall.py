"""Recall through the HTTP API of a real instance: what it finds, when it is silent, how fast.

    python -m bench.recall [FOLDER] [--local [MODEL]] [--only SET ...] [--speed]

FOLDER holds `recall-*.json`: lists of `{"memories": [{"id", "text", "at"}], "queries": [{"text",
"relevant": [ids], "context"}]}`. A query with no relevant memory should find nothing. Without
`--local`, which needs the `local` extra, words serve alone.
"""

import argparse
import itertools
import statistics
import tempfile
import time
from pathlib import Path

from bench import recall_sets
from tests.support.instance import Instance
from tests.support.net import eventually

scopes = (f"person:qq:{number}" for number in itertools.count(1))


def store(instance, memories):
    """Fill a scope of its own. Returns the scope, and the memories' ids in order."""
    scope, ids = next(scopes), []
    for start in range(0, len(memories), 1000):
        items = [each | {"scope": scope} for each in memories[start : start + 1000]]
        ids += [each["id"] for each in instance.post("/memories", items=items)["items"]]
    eventually(lambda: instance.get("/embeddings")["pending"] == 0, 3600)
    return scope, ids


def percent(values):
    return f"{100 * statistics.mean(values):8.1f}" if values else f"{'':8}"


def score(instance, name, cases):
    hits, shares, silences = [], [], []
    for case in cases:
        given = [{"text": each["text"], "at": each["at"]} for each in case["memories"]]
        scope, ids = store(instance, given)
        original = {id: each["id"] for id, each in zip(ids, case["memories"], strict=True)}
        for query in case["queries"]:
            context = query.get("context", [])
            answer = instance.get("/recall", q=query["text"], scope=scope, items=4, context=context)
            found = {original[each["id"]] for each in answer["items"]}
            if relevant := set(query["relevant"]):
                hits.append(bool(found & relevant))
                shares.append(len(found & relevant) / len(relevant))
            else:
                silences.append(not found)
    counts = f"{len(hits)} + {len(silences)}"
    print(f"{name:<12}{percent(hits)}{percent(shares)}{percent(silences)}   {counts}", flush=True)


def time_by_size(instance):
    questions = [each["text"] for each in recall_sets.facts()[0]["queries"]]
    stores = {
        size: store(instance, [{"text": text} for text in recall_sets.haystack(size)])[0]
        for size in (400, 10_000)
    }
    times = {size: [] for size in stores}
    for text, size in itertools.product(questions, stores):
        started = time.perf_counter()
        instance.get("/recall", q=text, scope=stores[size])
        times[size].append(1000 * (time.perf_counter() - started))
    for size, each in times.items():
        print(f"GET /recall at {size:,} memories: median {statistics.median(each):.1f} ms")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--local", nargs="?", const=recall_sets.MODEL, metavar="MODEL")
    parser.add_argument("--only", nargs="*", metavar="SET")
    parser.add_argument("--speed", action="store_true", help="also time 400 and 10,000 memories")
    options = parser.parse_args()
    embedder = (
        {"provider": "local", "model": options.local} if options.local else {"enabled": False}
    )
    with tempfile.TemporaryDirectory() as folder:
        instance = Instance(Path(folder) / "home")
        try:
            instance.up()
            instance.post("/config", embeddings=embedder)
            print("set            hit@4 recall@4 silent   queries")
            for name, cases in recall_sets.every(options.folder).items():
                if options.only is None or name in options.only:
                    score(instance, name, cases)
            if options.speed:
                time_by_size(instance)
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
