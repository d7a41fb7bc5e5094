"""Talk that has been packed is found, recalled, deleted and backed up like any other."""

import random
from base64 import b64decode, b64encode
from datetime import timedelta

import numpy as np
import pytest

from fatfish.core import clock, format, journal, timeline
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.diary import digests, following
from fatfish.diary.digests import Digest
from fatfish.diary.keys import corpus
from fatfish.search import blocks, mirror, sketch, space, sync
from fatfish.search.corpus import PACK
from fatfish.search.find import find
from fatfish.upkeep.backup import archive, upgrade
from fatfish.upkeep.backup.restore import restore
from tests.search.conftest import FakeEmbedder

SECRET = "我的自行车锁密码是紫色河马"
FILLER = ["今天开会好累", "晚饭吃了面条", "地铁又晚点了", "周末想去爬山", "这部电影一般"]


@pytest.fixture
def old(world, app, monkeypatch):
    """Twenty days of talk from last year, in packs and blocks."""
    monkeypatch.setattr(timeline, "ROWS", 8)
    monkeypatch.setattr(timeline, "KEPT_LOOSE", 4)
    monkeypatch.setattr(blocks, "KEPT_WHOLE", 8)
    monkeypatch.setattr(blocks, "BLOCK_CHARS", 100)
    rng = random.Random(1)
    with app.change() as change:
        for day in range(20):
            start = clock.now() - timedelta(days=400 - day)
            said = [*rng.sample(FILLER, 3), *[SECRET] * (day == 2), *["晚安"] * (day < 15)]
            lines = [
                Line.new(WEB, at=start + timedelta(minutes=n), text=text, speaker="owner")
                for n, text in enumerate(said)
            ]
            journal.insert(change, OWNER, lines)
            corpus(OWNER).put(change, *map(following.document, lines))
            text = {2: f"对方说{SECRET}", 5: "聊到家里那只橘猫"}.get(day, f"第{day}回聊家常")
            times = dict.fromkeys(("start", "end", "made"), start)
            ids = [line.id for line in lines]
            digests.put(
                change, OWNER, Digest(id=f"d{day}", chat=WEB, text=text, line_ids=ids, **times)
            )
    world.tick(PACK, "all")
    assert holding(app, "紫色河马") == {"lines:packs", "digests:packs"}


def holding(app, text):
    """The ends of the names of the hashes that hold the text, packed or not."""
    found = set()
    for key in app.db.scan_iter(_type="hash"):
        opened = timeline._opened if key.endswith(":packs") else str
        if any(text in opened(value) for value in app.db.hvals(key)):
            found.add(key.rpartition(f"{OWNER}:")[2])
    return found


def is_signed(app, term):
    for signature in app.db.hvals(f"{corpus(OWNER)}:signatures"):
        bits = np.unpackbits(np.frombuffer(b64decode(signature), np.uint8), bitorder="little")
        if bits[blocks.bits([term])].all():
            return True
    return False


def found(world, query):
    return world.get("/diary/search", q=query)["items"]


def test_a_literal_text_is_found_on_every_day_that_it_was_said(world, old):
    assert len({one["date"] for one in found(world, "晚安")}) == 15
    assert [one["kind"] for one in found(world, "第7回")].count("digest") >= 1


def test_an_old_line_is_found_by_other_words_and_comes_to_mind(world, model, old):
    assert SECRET in [one["text"] for one in found(world, "单车的密码")]

    world.qq("我的自行车锁密码是什么来着")

    assert "紫色河马" in model.last_prompt


def test_an_old_line_comes_to_mind_however_its_date_was_written(world, app, model, old):
    said = ["早", "三月五号要去体检", *FILLER * 8]
    at = clock.now() - timedelta(days=300)
    lines = [Line.new(WEB, at=at + timedelta(hours=n), text=text) for n, text in enumerate(said)]
    with app.change() as change:
        journal.insert(change, OWNER, lines)
        corpus(OWNER).put(change, *map(following.document, lines))
    world.tick(PACK, "all")

    assert [hit.id for hit in find(app, corpus(OWNER), "3月5日我有什么事")][:1] == [lines[1].id]


def test_words_that_were_said_every_day_bring_no_old_line_back(app, old):
    held = mirror.of(app, corpus(OWNER))
    before = len(held.index)

    find(app, corpus(OWNER), "今天开会好累")

    assert len(held.index) == before


def test_a_process_lets_go_of_the_old_lines_that_it_has_read(world, app, old, monkeypatch):
    monkeypatch.setattr(mirror, "MOST_INDEXED", 20)
    found(world, "周末爬山 地铁晚点")

    assert len(mirror.of(app, corpus(OWNER)).index) == blocks.KEPT_WHOLE


def test_a_delete_reaches_packs_and_signatures_and_spares_the_rest(world, app, old):
    day = found(world, "紫色河马")[0]["date"]
    assert is_signed(app, "河马")

    assert world.api.delete(f"/diary/{day}").status_code == 200
    world.work()

    assert not holding(app, "紫色河马") and not is_signed(app, "河马")
    assert found(world, "紫色河马") == []
    assert len({one["date"] for one in found(world, "晚安")}) == 14
    assert blocks.unsigned(app, corpus(OWNER)) == []


def test_clearing_a_scope_leaves_no_pack_and_no_block(world, app, old):
    assert world.api.delete("/diary", query_string={"scope": OWNER}).status_code == 200
    world.work()

    assert not [
        key for key in app.db.scan_iter() if key.endswith(("packs", "blocks", "signatures"))
    ]


def test_packed_talk_comes_back_from_a_backup(world, app, old, tmp_path):
    before = found(world, "单车的密码")
    archive.write(app, tmp_path / "backup.zip")
    world.api.delete("/diary", query_string={"scope": OWNER})
    world.work()

    with archive.opened(tmp_path / "backup.zip") as source:
        restore(app, source, force=True)

    assert found(world, "单车的密码") == before != []


@pytest.fixture
def embedder(world, old):
    with FakeEmbedder() as fake:
        world.configure(embeddings={"enabled": True, "baseUrl": fake.url, "model": "fake"})
        world.tick("background.embed-all")
        yield fake


def test_an_old_digest_is_embedded_and_found_by_its_meaning(world, app, embedder):
    assert sync.status(app).embedded == 20

    assert [one["text"] for one in found(world, "毛孩子")] == ["聊到家里那只橘猫"]


def test_a_turn_reads_only_the_old_digests_that_are_near_in_meaning(app, embedder, monkeypatch):
    monkeypatch.setattr(sketch, "_TOO_FEW", 5)
    held = mirror.of(app, corpus(OWNER))
    before = set(held.index.rows)

    hits = find(app, corpus(OWNER), "毛孩子")

    assert {hit.id for hit in hits} == set(held.index.rows) - before == {"digest-d5"}


def test_vectors_in_half_precision_are_read_and_then_made_smaller(world, app, embedder):
    key, used = f"{corpus(OWNER)}:vectors", space.current(app)
    small = app.db.hgetall(key)
    for id, stored in small.items():
        wide = b64encode((used.values(stored) / 1000).astype("<f2").tobytes()).decode()
        app.db.hset(key, id, f"{stored.rpartition(':')[0]}:{wide}")
    assert found(world, "毛孩子")
    app.db.set(format.KEY, 1)

    upgrade.open_store(app)

    assert app.db.hgetall(key) == small
