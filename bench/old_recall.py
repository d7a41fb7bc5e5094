"""How much is lost by searching old talk through signatures, against an index of all of it.

    uv run --group dev python -m bench.old_recall FILE [--filler 30000]

FILE is a set that `bench.recall` reads. Its texts become old lines of one scope, scattered in runs
among lines of invented talk. A query counts if a relevant line is among the first four hits.
"""

import argparse
import json
import time
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from more_itertools import chunked, interleave_evenly

from bench import big_store
from cli import embedded
from fatfish.core import clock, config, journal
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.diary import following, keys
from fatfish.search.corpus import Corpus
from fatfish.search.find import find
from fatfish.upkeep import packing

WHOLE = Corpus(OWNER, "whole")


def fill(app, cases, filler):
    words, start = big_store.Words(), clock.now() - timedelta(days=1000)
    real = [(f"{case['id']}/{n['id']}", n["text"]) for case in cases for n in case["memories"]]
    made = [(f"filler-{n}", words.sentence(12)) for n in range(filler)]
    runs = interleave_evenly([list(chunked(real, 20)), list(chunked(made, 20))])
    for number, run in enumerate(runs):
        at = start + timedelta(hours=number)
        lines = [Line(id=id, at=at, chat=WEB, text=text) for id, text in run]
        with app.change() as change:
            journal.insert(change, OWNER, lines)
            for corpus in (keys.corpus(OWNER), WHOLE):
                corpus.put(change, *map(following.document, lines))
    for _ in packing.steps(app):
        pass


def measure(app, cases, corpus, deliberate):
    asked = [(case["id"], one) for case in cases for one in case["queries"] if one["relevant"]]
    find(app, corpus, "warm up")
    found, began = 0, time.process_time()
    for case, one in asked:
        hits = find(
            app, corpus, one["text"], one.get("context", ()), limit=4, deliberate=deliberate
        )
        found += any(f"{case}/{id}" == hit.id for id in one["relevant"] for hit in hits)
    each = (time.process_time() - began) / len(asked) * 1000
    how = "on purpose" if deliberate else "in a turn"
    print(f"{corpus.name:<6} {how:<11} {found} of {len(asked)}, {each:.0f} ms of CPU each")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--filler", type=int, default=30_000)
    options = parser.parse_args()
    cases = json.loads(options.file.read_text())
    with TemporaryDirectory() as folder:
        app = big_store.reach({"FATFISH_HOME": folder})
        with embedded.borrowed(app.env):
            config.update(app, {"embeddings": {"enabled": False}})
            fill(app, cases, options.filler)
            for deliberate in (False, True):
                for corpus in (WHOLE, keys.corpus(OWNER)):
                    measure(app, cases, corpus, deliberate)


if __name__ == "__main__":
    main()
