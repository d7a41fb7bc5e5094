"""What ordinary turns cost: requests, tokens and yuan by purpose, and how much prompt repeats.

    uv run --group dev python -m bench.prompt_cost [--turns 100 | --week] [--memories 300] [--show]

The whole product runs on a moved clock. By default the turns are 20 s apart, with the night's
sealing after them. `--week` plays `data/week.txt` at its times, with beat's ticks in between.
The model is scripted, so tokens are estimated from characters at DeepSeek's published ratios, and
a request's cached part is its longest common start with a recent request of its purpose.
"""

import argparse
import json
import os
import random
from collections import defaultdict
from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from unittest.mock import patch

import fakeredis
import time_machine

from bench import small_talk
from fatfish.core import clock
from fatfish.core.env import Env
from fatfish.language import replies
from fatfish.models import chat
from tests.support.bridge import FakeBridge
from tests.support.model import FakeModel
from tests.support.settings import ADMIN_TOKEN
from tests.support.world import World, beijing

YUAN_PER_MILLION = {"cached": 0.04, "uncached": 2, "output": 8}  # deepseek-flash, at peak
TOKENS_PER_CHINESE, TOKENS_PER_ASCII, CACHE_UNIT = 0.6, 0.3, 64
CACHE_LASTS = timedelta(hours=6)
"""DeepSeek promises "a few hours to a few days"."""
OTHER_ANSWER_TOKENS = 80
"""Charged at least this for a background answer, since the script gives most of them as `{}`."""
WEEK = Path(__file__).with_name("data") / "week.txt"
MONDAY = beijing("2026-03-09 00:00")
BEAT = timedelta(minutes=10)
TICKS = ("chat.heartbeat", "background.seal-all", "background.nightly")
LEARNS_EVERY = 10


class Request(NamedTuple):
    text: str
    answer: str
    at: datetime


def tokens(text):
    return sum(TOKENS_PER_ASCII if char.isascii() else TOKENS_PER_CHINESE for char in text)


def shared_start(first, second):
    return os.path.commonprefix([first, second])  # noqa: RUF071 (texts, not paths)


def flat(request):
    tools = json.dumps(request.get("tools", ""), ensure_ascii=False)
    return tools + "".join(f"\n[{m['role']}]\n{m['content']}" for m in request["messages"])


@contextmanager
def opened():
    with (
        TemporaryDirectory() as home,
        FakeModel() as model,
        FakeBridge() as bridge,
        time_machine.travel(MONDAY.timestamp(), tick=False) as traveller,
    ):
        env = Env.read({"FATFISH_HOME": home, "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
        yield World(env, fakeredis.FakeRedis(decode_responses=True), model, bridge, traveller)


@contextmanager
def scripted(world, rng):
    """Yields each purpose's requests, as they are made."""
    made, complete = defaultdict(list), chat.complete
    answers = {
        "chat": lambda: small_talk.reply(rng),
        "proactive": lambda: f"{replies.SEND} {small_talk.reply(rng)}",
        "digest": lambda: json.dumps({"digest": small_talk.digest(rng)}, ensure_ascii=False),
        "seal": lambda: json.dumps(
            {"feelings": "心" * 150, "keywords": ["排骨"], "digest": small_talk.digest(rng)},
            ensure_ascii=False,
        ),
    }

    def noted(app, scope, purpose, *more, **options):
        answer = answers.get(purpose, lambda: "{}")()
        world.model.script = lambda request: answer
        completion = complete(app, scope, purpose, *more, **options)
        made[purpose].append(Request(flat(world.model.requests[-1]), answer, clock.now()))
        return completion

    with patch.object(chat, "complete", noted):
        yield made
    world.model.script = lambda request: None


def remember(world, count, rng):
    if texts := {small_talk.memory(rng) for _ in range(3 * count)}:
        chosen = rng.sample(sorted(texts), count)
        world.post("/memories", items=[{"text": text, "importance": 0.7} for text in chosen])


def in_a_row(world, turns, rng):
    world.jump("2026-03-09 10:00")
    for turn in range(1, turns + 1):
        world.qq(small_talk.message(rng))
        world.wait(seconds=20)
        remember(world, int(turn % LEARNS_EVERY == 0), rng)  # the script extracts nothing
    world.wait(minutes=15)
    world.jump("2026-03-10 00:10")
    world.tick("background.seal-all")


def a_week(world, rng):
    def live_until(moment):
        while clock.now() < moment:
            world.wait(seconds=min(BEAT, moment - clock.now()).total_seconds())
            for kind in TICKS:
                world.tick(kind)

    world.configure(schedule={"enabled": True})
    for sitting in WEEK.read_text("utf-8").splitlines()[1:]:
        day, time, messages = sitting.split(maxsplit=2)
        hour, minute = map(int, time.split(":"))
        live_until(MONDAY + timedelta(days=int(day), hours=hour, minutes=minute))
        for message in messages.split("|"):
            world.qq(message)
            world.wait(seconds=rng.randint(20, 180))
    live_until(MONDAY + timedelta(days=7, hours=6))


def report(made):
    print("| Purpose | Requests | Cached | Uncached | Output | Yuan |\n|---|---|---|---|---|---|")
    total = 0
    for purpose, requests in made.items():
        spent = dict.fromkeys(YUAN_PER_MILLION, 0)
        for before, request in pairwise([None, *requests]):
            is_warm = before and request.at - before.at < CACHE_LASTS
            shared = shared_start(before.text, request.text) if is_warm else ""
            cached = tokens(shared) // CACHE_UNIT * CACHE_UNIT
            spent["cached"] += cached
            spent["uncached"] += tokens(request.text) - cached
            is_blank = request.answer == "{}"
            spent["output"] += OTHER_ANSWER_TOKENS if is_blank else tokens(request.answer)
        yuan = sum(YUAN_PER_MILLION[name] * count for name, count in spent.items()) / 1e6
        total += yuan
        counts = " | ".join(f"{count:,.0f}" for count in spent.values())
        print(f"| {purpose} | {len(requests)} | {counts} | {yuan:.3f} |")
    prompts = [request.text for request in made["chat"]]
    repeated = sum(len(shared_start(*pair)) for pair in pairwise(prompts))
    others = sum(map(len, made.values())) - len(prompts)
    print(f"\n{len(prompts)} turns, {total:.3f} yuan")
    print(f"other requests a turn: {others / len(prompts):.2f}, of which openers", end=" ")
    print(f"{len(made['proactive']) / len(prompts):.2f}")
    print(f"repeated from the previous request: {repeated / sum(map(len, prompts[1:])):.1%}")
    print(f"characters: first request {len(prompts[0]):,}, longest {max(map(len, prompts)):,}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--turns", type=int, default=100)
    parser.add_argument("--week", action="store_true", help="play a week with its gaps")
    parser.add_argument("--memories", type=int, default=300, help="what she knows at the start")
    parser.add_argument("--show", action="store_true", help="print the last prompt")
    options, rng = parser.parse_args(), random.Random(1)
    with opened() as world, scripted(world, rng) as made:
        remember(world, options.memories, rng)
        if options.week:
            a_week(world, rng)
        else:
            in_a_row(world, options.turns, rng)
    if options.show:
        print(made["chat"][-1].text, end="\n\n")
    report(made)


if __name__ == "__main__":
    main()
