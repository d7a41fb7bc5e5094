"""The two full stores, packed as they would be after so long, and messages to send to them."""

import random

from more_itertools import consume

from bench import big_store, recall_sets, small_talk
from bench.prompt_cost import WEEK
from fatfish.core.scope import OWNER
from fatfish.upkeep import packing

MEMORIES, LINES_A_DAY = 300, 40
SETS = [case for name in ("facts", "everyday", "strangers") for case in recall_sets.facts(name)]
FACTS = [one["text"] for case in SETS for one in case["memories"]]


def messages(seed=1):
    """A third each of questions about `FACTS`, an office worker's messages, and small talk."""
    rng = random.Random(seed)
    asked = [one["text"] for case in SETS for one in case["queries"] if one["relevant"]]
    sittings = (line.split(maxsplit=2)[2] for line in WEEK.read_text("utf-8").splitlines()[1:])
    said = "|".join(sittings).split("|")
    three = ((rng.choice(asked), rng.choice(said), small_talk.message(rng)) for _ in range(300))
    return [text for some in three for text in some]


class Talk(big_store.Words):
    """Half of it is like `messages`, so that those find old lines. The rest widens the words."""

    def __init__(self):
        super().__init__()
        self.natural = messages(seed=2) + FACTS

    def sentence(self, words):
        return self.rng.choice((self.rng.choice(self.natural), super().sentence(words)))


def one_year(folder):
    def fill(app):
        rng = random.Random(1)
        facts = dict.fromkeys([*FACTS, *(small_talk.memory(rng) for _ in range(MEMORIES))])
        big_store.fill(app, Talk(), OWNER, 365 * LINES_A_DAY, [*facts][:MEMORIES], span=365)

    return _built(folder / "one-year", fill)


def three_years(folder):
    return _built(folder / "three-years", big_store.three_years)


def _built(home, fill):
    if not home.exists():
        with big_store.building(unfinished := home.with_suffix(".part")) as app:
            fill(app)
            consume(packing.steps(app))
        unfinished.rename(home)
    return home
