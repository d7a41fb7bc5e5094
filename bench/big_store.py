"""Three years of talk in a data folder: lines, digests, sealed days and memories.

    uv run --group dev python -m bench.big_store FOLDER [--share 0.1]

At full size there are 300,000 lines and 20,000 memories in 31 scopes, half of them the owner's.
The words are drawn from her lexicon and from invented ones, by Zipf's law. Nothing is packed yet.
"""

import argparse
import random
import time
from base64 import b64encode
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from itertools import accumulate
from pathlib import Path

import numpy as np
from more_itertools import chunked

from cli import embedded
from fatfish.core import clock, config, format, journal, store
from fatfish.core.env import Env
from fatfish.core.ids import new_id
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, Chat, Scope
from fatfish.diary import days, digests, following, keys
from fatfish.diary.digests import Digest
from fatfish.language.vocabulary import Role, vocabulary
from fatfish.memory import extraction
from fatfish.memory import store as memories
from fatfish.memory.record import Memory
from fatfish.models import embeddings
from fatfish.search import corpus, space
from fatfish.wiring import assemble
from tests.support.bridge import OWNER_QQ

LINES, MEMORIES, DAYS = 300_000, 20_000, 1095
CHATS = {
    OWNER: f"qq:private:{OWNER_QQ}",
    **{Scope(f"person:qq:{n}"): f"qq:private:{n}" for n in range(40_000, 40_025)},
    **{Scope(f"group:{n}"): f"qq:group:{n}" for n in range(50_000, 50_005)},
}
NEEDLES = {
    "我的自行车锁密码是紫色河马": "我的自行车锁密码是什么来着",
    "我小学的班主任叫欧阳锦瑟": "欧阳锦瑟是谁来着",
    "上次在敦煌鸣沙山骑骆驼摔了一跤": "我在哪里骑骆驼摔的",
    "我妈妈对青霉素过敏": "我妈对什么过敏",
    "新买的相机是富士XT5": "我的富士相机是什么型号",
}
"""What the owner said once, long ago, and a question that it answers."""


class Words:
    def __init__(self):
        self.rng = rng = random.Random(1)
        known = sorted(word for word in vocabulary().words if not word.isascii())
        plain = {word for word in known if vocabulary().words[word].role <= Role.COMMON}
        letters = sorted({*"".join(known)})
        self.words = known + ["".join(rng.choices(letters, k=2)) for _ in range(20_000)]
        rng.shuffle(self.words)
        self.words.sort(key=lambda word: word not in plain)
        self.weights = list(accumulate(1 / rank for rank in range(3, len(self.words) + 3)))

    def sentence(self, words):
        count = self.rng.randint(words // 2, words * 3 // 2)
        drawn = self.rng.choices(self.words, cum_weights=self.weights, k=count)
        return "，".join(map("".join, chunked(drawn, 5)))


def reach(environ):
    env = Env.read(environ)
    return assemble(env, store.connect(env.redis_url), lambda *_: None)


def talk(words, scope, start, turns):
    chat = Chat(CHATS[scope])
    for turn in range(turns):
        who = f"qq:{60_000 + turn % 9}" if scope.is_group else scope.removeprefix("person:")
        at = start + timedelta(seconds=turn * 200 + words.rng.randrange(99))
        ref = str(words.rng.getrandbits(31))
        asked = Line.new(chat, at=at, text=words.sentence(9), speaker=who, name="小林", ref=ref)
        yield asked.but(turn=asked.id)
        at += timedelta(seconds=2 + words.rng.random())
        yield Line.new(chat, at=at, text=words.sentence(16), role="assistant", turn=asked.id)


def write_day(change, words, scope, day, lines):
    for line in lines:
        journal.append(change, scope, line)
    keys.corpus(scope).put(change, *map(following.document, lines))
    written = [
        Digest(
            id=new_id(),
            chat=some[0].chat,
            start=some[0].at,
            end=some[-1].at,
            made=some[-1].at,
            text=words.sentence(22),
            line_ids=[line.id for line in some],
        )
        for some in chunked(lines, 5)
    ]
    for digest in written:
        digests.put(change, scope, digest)
    sealed = {"sealed": True, "notes": "done", "keywords": ("家常",)}
    days.put(change, scope, days.measured(day, lines, written, None).model_copy(update=sealed))


def remembered(scope, text, said):
    times = dict.fromkeys(("first_seen", "last_seen"), said.timestamp())
    return Memory.stated(scope, text, at=said).but(**times)


def fill(app, words, scope, total, facts, span=DAYS):
    """`total` lines over the last `span` days, and a memory of each of `facts`."""
    today = app.today
    talked = sorted(words.rng.sample(range(1, span + 1), min(span, total // 20)), reverse=True)
    planted = dict(zip(talked[3 :: len(talked) // 7], NEEDLES, strict=False))
    for number, back in enumerate(talked):
        day = today - timedelta(back)
        start = clock.day_bounds(day, app.settings.zone)[0] + timedelta(hours=9)
        turns = total // 2 * (number + 1) // len(talked) - total // 2 * number // len(talked)
        lines = list(talk(words, scope, start, turns))
        if scope.is_owner and back in planted:
            lines[2] = lines[2].but(text=planted[back])
        with app.change() as change:
            write_day(change, words, scope, day, lines)
    for some in chunked(facts, 200):
        said = (clock.now() - timedelta(words.rng.uniform(1, span)) for _ in some)
        with app.change() as change:
            memories.add(change, map(partial(remembered, scope), some, said))
    with app.change() as change:  # as if every job had long since read it all
        change.set(keys.key(scope, "cursor"), journal.length(app, scope))
        extraction.skip(change, scope, journal.length(app, scope))
        change.delete(memories.key(scope, "changed"))


def embed(app, url, dimensions):
    """Random vectors for all that wants one, as format 1 kept those of the service at `url`."""
    config.update(app, {"embeddings": {"enabled": True, "provider": "openai", "baseUrl": url}})
    identity = embeddings.identity(app.settings.embeddings)
    used, rng = space.Space(identity=identity, dimensions=dimensions, floor=0.3), np.random
    app.db.set(space.KEY, used.dump())
    for one in map(corpus.Corpus.named, app.db.smembers(corpus.CORPORA)):
        for ids in chunked(app.db.smembers(f"{one}:embedded"), 500):
            vectors = rng.normal(0, dimensions**-0.5, (len(ids), dimensions))
            pairs = zip(one.get(app, ids), vectors, strict=True)
            packed = {
                each.id: used.label(each.fingerprint) + b64encode(vector.astype("<f2")).decode()
                for each, vector in pairs
            }
            app.db.hset(f"{one}:vectors", mapping=packed)
        app.db.unlink(f"{one}:pending")


def three_years(app, share=1):
    words = Words()
    for scope in CHATS:
        part = share / (2 if scope.is_owner else 60)
        facts = (f"我{words.sentence(8)}" for _ in range(int(MEMORIES * part)))
        fill(app, words, scope, int(LINES * part), facts)


@contextmanager
def building(folder):
    app = reach({"FATFISH_HOME": str(folder)})
    with embedded.borrowed(app.env):
        format.open_store(app)
        config.update(app, {"embeddings": {"enabled": False}})
        app.db.config_set("appendonly", "no")
        yield app
        app.db.delete("ff:jobs:due:background")
        app.db.config_set("appendonly", "yes")
        while app.db.info("persistence")["aof_rewrite_in_progress"]:
            time.sleep(0.1)
        print(f"{folder}: {app.db.info('memory')['used_memory_human']} in Redis")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--share", type=float, default=1)
    options = parser.parse_args()
    with building(options.folder) as new:
        three_years(new, options.share)
