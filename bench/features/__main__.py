"""Each feature through each interface, on an empty store and on one of three years. Linux only.

    uv run --group dev python -m bench.features FOLDER [--only WORD ...] [--turns 100]

The stores are built in FOLDER the first time, and each run works on copies. The last table is the
CPU of a plain turn with 300 memories and a year of talk; `--only turn-cost` gives only that.
"""

import argparse
import statistics
import sys
import time
from functools import partial
from itertools import product
from pathlib import Path

from more_itertools import map_reduce

from bench.features import stores
from bench.features.stage import staged
from bench.features.uses import every_use

MOST_ROUNDS, ENOUGH_SECONDS = 5, 1.5
WARMING_TURNS = 20
TITLES = {
    "qq": "QQ",
    "console": "Console chat",
    "api": "API",
    "tools": "`/tools`",
    "mcp": "MCP",
    "dsh": "DSH",
    "cli": "Command line",
}


def timed(stage, use):
    """Milliseconds of waiting, and of CPU until the work that it left behind is done."""
    act = use(stage)
    stage.settle()
    cpu, began = stage.cpu(), time.perf_counter()
    act()
    waited = time.perf_counter() - began
    stage.settle()
    return 1000 * waited, 1000 * (stage.cpu() - cpu)


def compare(stages, use):
    """The stores take turns, so that a busy machine slows both alike."""
    rounds, began = [], time.monotonic()
    while len(rounds) < MOST_ROUNDS and time.monotonic() - began < ENOUGH_SECONDS:
        rounds.append([timed(stage, use) for stage in stages])
    by_store = zip(*rounds, strict=True)
    return [[statistics.median_low(one) for one in zip(*its, strict=True)] for its in by_store]


def cell(empty, full):
    ratio = full / empty
    return f"{empty:,.0f} → {full:,.0f} ({ratio:.{int(ratio < 10)}f}x)"


def features(folder, only):
    uses = [one for one in every_use() if not only or any(word in one[0] for word in only)]
    if not uses:
        return
    with staged(None) as empty, staged(stores.three_years(folder)) as full:
        for stage in (empty, full):
            stage.warm_up()
        taken = {}
        for feature, way, use in uses:
            taken[feature, way] = compare([empty, full], use)
            print(feature, way, *map(cell, *taken[feature, way]), sep="; ", file=sys.stderr)
    for place, title in enumerate(("The wait", "CPU")):
        print(f"\n| {title}, ms | {' | '.join(TITLES.values())} |\n|---|{'---|' * len(TITLES)}")
        for feature, its in map_reduce(taken, lambda key: key[0], lambda key: key[1]).items():
            pairs = {way: [store[place] for store in taken[feature, way]] for way in its}
            cells = (cell(*pairs[way]) if way in pairs else "" for way in TITLES)
            print(f"| {feature} | {' | '.join(cells)} |", flush=True)


def turn_cost(folder, turns):
    messages, year = stores.messages(), stores.one_year(folder)
    with staged(None) as empty, staged(year) as full, staged(year) as embedded:
        embedded.embed()
        for text in messages[-WARMING_TURNS:]:
            full.qq(text)
            embedded.qq(text)
        for text in messages[-full.model.history[-1] // 2 - 1 :]:  # to fill its history as far
            empty.qq(text)
        stages = {"Empty": empty, "300 memories, a year": full, "With an embedder": embedded}
        spent = dict.fromkeys(stages.values(), 0)
        for text, stage in product(messages[:turns], spent):
            spent[stage] += timed(stage, lambda one, text=text: partial(one.qq, text))[1] / turns
    print("\n| Store | CPU for a turn | Lines of history | Turns that recalled something |")
    print("|---|---|---|---|")
    for name, stage in stages.items():
        print(
            f"| {name} | {spent[stage]:.1f} ms ({spent[stage] / spent[empty]:.2f}x) "
            f"| {statistics.mean(stage.model.history[-turns:]):.0f} "
            f"| {sum(stage.model.recalled[-turns:])} of {turns} |"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", default=[], help="features whose name has a WORD")
    parser.add_argument("--turns", type=int, default=100)
    options = parser.parse_args()
    features(options.folder, options.only)
    if not options.only or "turn-cost" in options.only:
        turn_cost(options.folder, options.turns)
