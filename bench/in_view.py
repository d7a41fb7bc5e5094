"""Whether the fact that a message needs reaches the prompt, how often she is nudged, and the CPU.

    uv run --group dev python -m bench.in_view [--sizes 300 3000] [--show]

The facts and messages of `data/oblique.txt` stand among made-up memories of the past half year, all
unfaded. Nudges are counted on the stores of `data/recall-strangers.txt`.
"""

import argparse
import random
import statistics
import time
from contextlib import contextmanager
from datetime import timedelta
from itertools import count
from pathlib import Path

from bench import recall_sets
from bench.prompt_cost import opened
from fatfish.core import clock
from fatfish.core.scope import OWNER, Scope
from fatfish.memory import store
from fatfish.memory.record import Memory

IMPORTANCES = {0.3: 30, 0.5: 45, 0.7: 17, 0.9: 8}
KINDS = {"fact": 40, "preference": 22, "event": 25, "profile": 5, "promise": 4, "emotion": 4}
OLDEST_DAYS = {"event": 40, "emotion": 25}
WHO = "我 我 我 我同事 我表姐 我室友 我邻居 我舅舅 我同学 我师傅"
WHERE = "在公司 在老家 在小区 在网上 在学校 在夜市 在图书馆 在江边 在车站 在商场"
DID = "买过 修过 弄丢过 收藏了 借来了 看中了 转卖了 订做了 捡到过 拍过"
WHICH = "一个旧的 一个蓝色的 很贵的 手工做的 二手的 限量的 木头的 带花纹的"
WHAT = "台灯 书架 水壶 背包 相框 风筝 闹钟 棋盘 花瓶 口琴 围巾 钢笔 地毯 雨伞 音箱"


def oblique():
    rows = (Path(__file__).parent / "data/oblique.txt").read_text("utf-8").splitlines()
    return [row.split() for row in rows if not row.startswith("#")]


def fill(app, size, seed=0):
    """The oblique facts and enough others, each of a random age."""
    rng, texts = random.Random(seed), set()
    rows = [(kind, float(importance), fact) for kind, importance, fact, _ in oblique()][:size]
    while len(rows) < size:
        text = "".join(rng.choice(part.split()) for part in (WHO, WHERE, DID, WHICH, WHAT))
        if text not in texts:
            texts.add(text)
            [kind], [weight] = (rng.choices([*one], one.values()) for one in (KINDS, IMPORTANCES))
            rows.append((kind, weight, text))
    memories = []
    for kind, importance, text in rows:
        at = clock.now() - timedelta(days=rng.uniform(0, OLDEST_DAYS.get(kind, 180)))
        times = dict.fromkeys(["charged_at", "first_seen", "last_seen"], at.timestamp())
        memories.append(
            Memory.stated(OWNER, text, at=at, kind=kind, importance=importance, **times)
        )
    with app.change() as change:
        store.add(change, memories)


@contextmanager
def fresh_world():
    with opened() as world:
        world.jump(hours=10)
        world.configure(memory={"autoIngest": False})
        world.model.script = lambda request: "{}" if "response_format" in request else "嗯嗯"
        yield world


def reach(size, show):
    with fresh_world() as world:
        fill(world.app, size)
        found, spent = [], []
        for _, _, fact, message in oblique():
            started = time.thread_time()
            world.qq(message)
            spent.append(1000 * (time.thread_time() - started))
            found.append(fact in world.model.last_prompt)
            world.jump(seconds=20)
        if show:
            print(world.model.last_prompt)
        print(
            f"{size:,} memories: the fact is there for {sum(found)} of {len(found)}; "
            f"CPU a turn {statistics.median(spent):.1f} ms, with fakeredis"
        )


def nudges(show):
    users = count(100)
    for case in recall_sets.facts("strangers", kinds=">!."):
        nudged = {"direct": [], "none": [], "unrelated": []}
        with fresh_world() as world:
            for query in case["queries"]:
                user = next(users)
                scope = Scope(f"person:qq:{user}")
                with world.app.change() as change:
                    store.add(change, [Memory.stated(scope, m["text"]) for m in case["memories"]])
                world.qq(query["text"], user=user)
                note = world.model.last_prompt.rpartition("<context>")[2].partition("想起来的事")[2]
                nudged[query["kind"]].append(bool(note))
                if show and note and query["kind"] != "direct":
                    print(query["text"], note.splitlines()[1])
                world.jump(seconds=20)
        names = {"direct": "questions", "none": "look-alikes", "unrelated": "small talk"}
        shares = (f"{names[kind]} {sum(all)}/{len(all)}" for kind, all in nudged.items())
        print(f"{case['id']}: nudged on {', '.join(shares)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=int, nargs="*", default=[0, 300, 3000])
    parser.add_argument("--show", action="store_true", help="print a prompt and the wrong nudges")
    options = parser.parse_args()
    for size in options.sizes:
        reach(size, options.show)
    nudges(options.show)


if __name__ == "__main__":
    main()
