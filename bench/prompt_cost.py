"""What ordinary turns cost: requests, tokens and yuan by purpose, and how much prompt repeats.

    uv run --group dev python -m bench.prompt_cost [--turns 100] [--show]

The whole product runs on a moved clock, with turns 20 s apart and the night's sealing after them.
The model is scripted, so tokens are estimated from characters at DeepSeek's published ratios, and
a request's cached part is its longest common start with the previous request of its purpose.
"""

import argparse
import json
import os
import random
from collections import defaultdict
from itertools import pairwise
from tempfile import TemporaryDirectory
from unittest.mock import patch

import fakeredis
import time_machine

from bench import small_talk
from fatfish.core.env import Env
from fatfish.models import chat
from tests.support.bridge import FakeBridge
from tests.support.model import FakeModel
from tests.support.settings import ADMIN_TOKEN
from tests.support.world import World, beijing

YUAN_PER_MILLION = {"cached": 0.04, "uncached": 2, "output": 8}  # deepseek-flash, at peak
TOKENS_PER_CHINESE, TOKENS_PER_ASCII, CACHE_UNIT = 0.6, 0.3, 64
OTHER_ANSWER_TOKENS = 80
"""Charged at least this for a background answer, since the script gives most of them as `{}`."""


def tokens(text):
    return sum(TOKENS_PER_ASCII if char.isascii() else TOKENS_PER_CHINESE for char in text)


def shared_start(first, second):
    return os.path.commonprefix([first, second])  # noqa: RUF071 (texts, not paths)


def flat(request):
    tools = json.dumps(request.get("tools", ""), ensure_ascii=False)
    return tools + "".join(f"\n[{m['role']}]\n{m['content']}" for m in request["messages"])


def talk(world, turns):
    """Returns each purpose's requests and answers, as text."""
    rng, exchanges, complete = random.Random(1), defaultdict(list), chat.complete
    answers = {
        "chat": lambda: small_talk.reply(rng),
        "digest": lambda: json.dumps({"digest": small_talk.digest(rng)}, ensure_ascii=False),
        "seal": lambda: json.dumps(
            {"feelings": "心" * 150, "keywords": ["排骨"]}, ensure_ascii=False
        ),
    }

    def noted(app, scope, purpose, *more, **options):
        answer = answers.get(purpose, lambda: "{}")()
        world.model.script = lambda request: answer
        completion = complete(app, scope, purpose, *more, **options)
        exchanges[purpose].append((flat(world.model.requests[-1]), answer))
        return completion

    with patch.object(chat, "complete", noted):
        for _ in range(turns):
            world.qq(small_talk.message(rng))
            world.wait(seconds=20)
        world.wait(minutes=15)
        world.jump("2026-03-11 00:10")
        world.tick("background.seal-all")
    return exchanges


def report(exchanges, turns):
    print("| Purpose | Requests | Cached | Uncached | Output | Yuan |\n|---|---|---|---|---|---|")
    for purpose, pairs in exchanges.items():
        spent, before = dict.fromkeys(YUAN_PER_MILLION, 0), ""
        for prompt, answer in pairs:
            cached = tokens(shared_start(before, prompt)) // CACHE_UNIT * CACHE_UNIT
            spent["cached"] += cached
            spent["uncached"] += tokens(prompt) - cached
            spent["output"] += OTHER_ANSWER_TOKENS if answer == "{}" else tokens(answer)
            before = prompt
        yuan = sum(YUAN_PER_MILLION[name] * count for name, count in spent.items()) / 1e6
        counts = " | ".join(f"{count:,.0f}" for count in spent.values())
        print(f"| {purpose} | {len(pairs)} | {counts} | {yuan:.3f} |")
    prompts = [prompt for prompt, _ in exchanges["chat"]]
    repeated = sum(len(shared_start(*pair)) for pair in pairwise(prompts))
    cuts = sum(len(after) < len(before) - 1000 for before, after in pairwise(prompts))
    background = sum(map(len, exchanges.values())) - len(prompts)
    print(f"\nbackground requests a turn: {background / turns:.2f}")
    print(f"repeated from the previous request: {repeated / sum(map(len, prompts[1:])):.1%}")
    print(f"history cuts: {cuts}")
    print(f"characters: first request {len(prompts[0]):,}, longest {max(map(len, prompts)):,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--show", action="store_true", help="print the last prompt")
    options = parser.parse_args()
    start = beijing("2026-03-10 10:00").timestamp()
    with (
        TemporaryDirectory() as home,
        FakeModel() as model,
        FakeBridge() as bridge,
        time_machine.travel(start, tick=False) as traveller,
    ):
        env = Env.read({"FATFISH_HOME": home, "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
        world = World(env, fakeredis.FakeRedis(decode_responses=True), model, bridge, traveller)
        exchanges = talk(world, options.turns)
    if options.show:
        print(exchanges["chat"][-1][0], end="\n\n")
    report(exchanges, options.turns)


if __name__ == "__main__":
    main()
