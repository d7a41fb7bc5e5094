"""Recall through the HTTP API of a real instance: what it finds, and when it is silent.

    python -m bench.recall [FOLDER] [--local [MODEL]] [--only SET ...]

FOLDER holds `recall-*.json`: lists of `{"memories": [{"id", "text", "at"}], "queries": [{"text",
"relevant": [ids], "context"}]}`. A query with no relevant memory should find nothing. Without
`--local`, which needs the `local` extra, words serve alone.
"""

import argparse
import itertools
import statistics
import tempfile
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


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--local", nargs="?", const=recall_sets.MODEL, metavar="MODEL")
    parser.add_argument("--only", nargs="*", metavar="SET")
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
        finally:
            instance.kill()


if __name__ == "__main__":
    main()
