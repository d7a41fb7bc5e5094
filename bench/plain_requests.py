"""Scores the rule for plain requests through the whole product, with no help from a model.

    uv run --group dev python -m bench.plain_requests [--sms FOLDER]

Each message of `bench/asking` comes from a person of its own on QQ, once to a model that only
chats and once to none. A look-alike must store nothing. A plain request must ring at its time, with
its deed. The other sets go through the rule alone, as does the NUS SMS Corpus, whose
Chinese XML FOLDER holds.
"""

import argparse
from datetime import datetime
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import fakeredis
import time_machine

from fatfish.core.env import Env
from fatfish.core.settings import Settings
from fatfish.language import when
from tests.support.bridge import FakeBridge
from tests.support.model import FakeModel
from tests.support.settings import ADMIN_TOKEN
from tests.support.world import World, beijing

SETS = Path(__file__).with_name("asking")
NOW = beijing("2026-03-10 14:00")


def rows(name):
    return [row.split("\t") for row in (SETS / name).read_text("utf-8").splitlines()]


def stored_wrongly(world):
    for user, (text,) in enumerate(rows("lookalikes.txt"), 100_000):
        world.qq(text, user)
        if world.get("/tasks", scope=f"person:qq:{user}")["items"]:
            yield text


def not_rung(world):
    asked = list(enumerate(rows("plain.tsv"), 200_000))
    for user, (text, *_) in asked:
        world.qq(text, user)
    for user, (text, due, *deed) in sorted(asked, key=lambda one: one[1][1]):
        moment = beijing(f"{NOW.year}-{due}")
        if datetime.now(NOW.tzinfo) < moment:
            world.jump(seconds=moment.timestamp() - datetime.now(NOW.tzinfo).timestamp() + 5)
            world.work()
        rings = [one for one in world.bridge.texts(user) if one.startswith("⏰")]
        if len(rings) != 1 or "迟到" in rings[0] or "".join(deed) not in rings[0]:
            yield text


def score(check, is_away):
    with (
        TemporaryDirectory() as home,
        FakeModel() as model,
        FakeBridge() as bridge,
        time_machine.travel(NOW.timestamp(), tick=False) as traveller,
    ):
        env = Env.read({"FATFISH_HOME": home, "FATFISH_ADMIN_TOKEN": ADMIN_TOKEN})
        db = fakeredis.FakeRedis(server=fakeredis.FakeServer(), decode_responses=True)
        model.failure = 500 if is_away else None
        model.script = lambda request: "好呀" if request["model"] == "chat" else None
        return list(check(World(env, db, model, bridge, traveller)))


def read_by_rule(texts):
    names = Settings().self_aliases
    return [text for text in texts if when.find_requests(text, NOW, NOW.tzinfo, names)]


def main():
    parser = argparse.ArgumentParser(description="Score the rule for plain requests.")
    parser.add_argument("--sms", type=Path, metavar="FOLDER")
    folder = parser.parse_args().sms
    for is_away in (False, True):
        print("With no model:" if is_away else "With a model that only chats:")
        for check, name in ((stored_wrongly, "lookalikes.txt"), (not_rung, "plain.tsv")):
            wrong = score(check, is_away)
            print(f"  {name}: {len(wrong)} wrong of {len(rows(name))}", *wrong, sep="\n    ")
    for name, kind in product(("harder.tsv", "second.tsv", "third.tsv"), ("request", "lookalike")):
        texts = [text for text, label in rows(name) if label == kind]
        print(f"{name}: the rule reads {len(read_by_rule(texts))} of {len(texts)} {kind}s")
    for path in sorted(folder.glob("*.xml")) if folder else ():
        texts = [one.text or "" for one in ElementTree.parse(path).iter("text")]
        read = read_by_rule(texts)
        print(f"{path.name}: {len(read)} of {len(texts)} read as requests", *read, sep="\n    ")


if __name__ == "__main__":
    main()
