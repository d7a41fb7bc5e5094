"""How long people wait for her, and how often she cuts in, with the default wait on real processes.

    uv run --group dev python -m bench.felt [--seed 1] [--rounds 8] [--fixed]

Four kinds of typist each say `rounds` things, half of them over a bridge that reports typing. The
sentences and the rhythms are made up, not recorded. Pacing is off, so that people do not queue.
"""

import argparse
import random
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel, new_words
from tests.support.net import eventually
from tests.support.settings import aimed_at

MODEL_SECONDS = 2.5
PEOPLE_OF_A_KIND = 4
LONE = [
    "外面雨好大。",
    "你觉得我该不该剪短发？",
    "地铁上有人带了只鹦鹉！",
    "困。",
    "我妈寄的橙子到了，整整一箱，根本吃不完。",
    "推荐一部不费脑子的电影吧。",
    "下班啦！",
    "猫又把杯子推下去了。",
    "Guess what I had for lunch?",
    "明天降温，我的厚被子还没晒。",
]
BURSTS = [
    ["完了", "钥匙锁屋里了！"],
    ["问你哦", "牛奶过期一天", "还能喝吗？"],
    ["刚才房东来了，", "说要涨租。"],
    ["哈哈哈哈", "我室友", "把盐当成糖了！"],
    ["体检报告出来了", "别的都还行", "就是有点缺铁。"],
    ["你猜我碰见谁了？", "初中同桌！"],
    ["唉", "驾照又没考过。"],
    ["本来想去跑步的", "结果躺到现在。"],
]


class Typist(NamedTuple):
    name: str
    seconds_a_char: tuple[float, float]
    pause: tuple[float, float]
    """Between sending one message and starting the next."""
    bursts: float
    punctuates: bool


TYPISTS = [
    Typist("punctuates", (0.25, 0.5), (0.3, 1.5), 0.4, True),
    Typist("never punctuates", (0.25, 0.5), (0.3, 1.5), 0.4, False),
    Typist("quick, in bursts", (0.12, 0.3), (0.2, 0.8), 0.8, False),
    Typist("slow", (0.5, 0.9), (1, 3), 0.4, True),
]


class Model(FakeModel):
    def serve(self, exchange):
        time.sleep(MODEL_SECONDS)
        return super().serve(exchange)

    def _answer(self, request):
        return new_words(request) if request["model"] == "chat" else "{}"


def talk(her, bridge, user, typist, notices, dice, rounds):
    """Yields for each round: its messages, her replies, and the seconds until the last of those."""

    def notify(state):
        if notices:
            her.emit(bridge.typing(state, user))

    for _ in range(rounds):
        time.sleep(dice.uniform(3, 6))
        texts = dice.choice(BURSTS) if dice.random() < typist.bursts else [dice.choice(LONE)]
        texts = texts if typist.punctuates else [text.rstrip("，。！？?") for text in texts]
        before = len(bridge.texts(user))
        for number, text in enumerate(texts):
            time.sleep(dice.uniform(*typist.pause) if number else 0)
            left, state = 0.7 + len(text) * dice.uniform(*typist.seconds_a_char), "starts"
            while left > 0:
                notify(state)
                time.sleep(min(left, 3))
                left, state = left - 3, "goes on"
            notify("stops")
            sent_at = time.monotonic()
            her.emit(bridge.event(text, user))
        while texts[-1] not in "".join(bridge.texts(user)[before:]):
            assert time.monotonic() < sent_at + 60, "she did not answer"
            time.sleep(0.05)
        yield len(texts), len(bridge.texts(user)) - before, time.monotonic() - sent_at


def measure(her, model, bridge, options):
    her.post("/config", **aimed_at(model, bridge))
    her.post("/config", qq={"debounce": {"enabled": True, "fixed": options.fixed}})
    eventually(her.is_ready)
    people = list(product((True, False), TYPISTS, range(PEOPLE_OF_A_KIND)))

    def person(number):
        notices, typist, _ = people[number]
        dice = random.Random(options.seed * 1000 + number)
        return list(talk(her, bridge, 30001 + number, typist, notices, dice, options.rounds))

    results = defaultdict(list)
    with ThreadPoolExecutor(len(people)) as pool:
        talks = pool.map(person, range(len(people)))
        for (notices, typist, _), rounds in zip(people, talks, strict=True):
            results[notices, typist.name] += rounds
            results[notices, "all"] += rounds
    for (notices, name), rounds in sorted(results.items(), reverse=True):
        lone = [seconds for messages, _, seconds in rounds if messages == 1]
        bursts = [(replies, seconds) for messages, replies, seconds in rounds if messages > 1]
        print(
            f"{'notices' if notices else 'none':8}{name:18}lone {median(lone or [0]):.1f} s, "
            f"burst {median([seconds for _, seconds in bursts] or [0]):.1f} s, "
            f"in pieces {sum(replies > 1 for replies, _ in bursts)} of {len(bursts)}"
        )
    sent = [one for (_, name), rounds in results.items() if name == "all" for one in rounds]
    messages, replies = (sum(one[column] for one in sent) for column in (0, 1))
    print(f"{messages} messages, {len(model.chats)} chat requests, {replies} replies")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--fixed", action="store_true", help="with qq.debounce.fixed")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, Model() as model, FakeBridge() as bridge:
        her = Instance(Path(folder) / "home")
        try:
            her.up()
            measure(her, model, bridge, options)
        finally:
            her.kill()


if __name__ == "__main__":
    main()
