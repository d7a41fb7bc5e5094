import random
import subprocess
import sys

import pytest

from fatfish.core.app import App
from fatfish.core.scope import OWNER, Scope
from fatfish.search import mirror


@pytest.fixture
def elsewhere(app, shelf, shelves):
    """The same corpus as a process that has just started sees it."""

    def start():
        other = App(app.env, app.db, app.nudge)
        other.refresh()
        seen = shelves(OWNER, other)
        seen.texts = shelf.texts
        return seen

    return start


def test_another_process_sees_a_write_a_correction_and_a_delete_at_once(shelf, elsewhere):
    other = elsewhere()
    shelf.put("我对花生过敏", "我住在苏州")
    assert other.recalls("苏州") == ["我住在苏州"]

    shelf.put("我住在成都", id="1")
    assert other.recalls("我住在哪") == ["我住在成都"]
    assert other.hits("苏州") == []

    shelf.remove("1")
    assert other.hits("我住在成都", deliberate=True, include_faded=True) == []


def test_one_new_document_does_not_rebuild_the_index(shelf):
    shelf.put("我对花生过敏")
    index = mirror.of(shelf.app, shelf.corpus).index

    shelf.put("我住在苏州")

    assert shelf.recalls("苏州") == ["我住在苏州"]
    assert mirror.of(shelf.app, shelf.corpus).index is index


def test_an_index_that_followed_every_change_finds_what_a_fresh_one_does(shelf, elsewhere):
    rng, topics = random.Random(1), ["攀岩", "陶艺", "围棋", "潜水"]
    for step in range(150):
        id = str(rng.randrange(8))
        if rng.random() < 0.3:
            shelf.remove(id)
        else:
            shelf.put(f"{rng.choice(topics)}课{id}", id=id, faded=rng.random() < 0.2)
        if step % 3 == 0:
            topic = rng.choice(topics)
            followed, fresh = (
                each.recalls(topic, deliberate=True) for each in (shelf, elsewhere())
            )
            assert sorted(followed) == sorted(fresh)


def test_a_corpus_that_was_cleared_and_filled_again_is_read_again(shelf):
    shelf.put("我对花生过敏")
    shelf.hits("花生")

    shelf.app.db.delete(*shelf.app.db.keys(f"{shelf.corpus}:*"))
    shelf.put("我住在苏州")

    assert shelf.hits("花生") == []
    assert shelf.recalls("苏州") == ["我住在苏州"]


def test_a_process_that_fell_behind_the_log_catches_up(shelf):
    shelf.put("我对花生过敏")
    shelf.hits("花生")

    shelf.put("我住在苏州")
    shelf.put("我喜欢攀岩")
    shelf.app.db.xtrim(f"{shelf.corpus}:log", 1, approximate=False)

    assert shelf.recalls("苏州") == ["我住在苏州"]


def test_the_first_turn_after_a_start_waits_for_its_corpus(shelf, elsewhere):
    shelf.put(*(f"第{number}号" for number in range(300)), "我住在苏州")

    assert elsewhere().recalls("苏州", patient=False) == ["我住在苏州"]


def test_the_cache_lets_go_of_the_corpus_that_was_used_longest_ago(shelves, monkeypatch):
    monkeypatch.setattr(mirror, "CACHE_BYTES", 1)
    groups = [shelves(Scope(f"group:{number}")) for number in range(mirror.ALWAYS_KEPT + 1)]
    for group in groups:
        group.put("周五聚餐")
    held = [mirror.of(group.app, group.corpus) for group in groups]

    assert mirror.of(groups[1].app, groups[1].corpus) is held[1]
    assert mirror.of(groups[0].app, groups[0].corpus) is not held[0]
    assert groups[0].recalls("聚餐") == ["周五聚餐"]


def test_searching_an_empty_scope_loads_neither_numpy_nor_the_lexicon(tmp_path):
    program = f"""
import sys, fakeredis
from fatfish.core.env import Env
from fatfish.core.app import App
from fatfish.core.scope import OWNER
from fatfish.search.corpus import Corpus
from fatfish.search.find import find
db = fakeredis.FakeRedis(decode_responses=True)
for name in [name for name in sys.modules if name.startswith("numpy")]:
    del sys.modules[name]
app = App(Env.read({{"FATFISH_HOME": {str(tmp_path)!r}}}), db, None)
print(find(app, Corpus(OWNER, "notes"), "花生"), {{"numpy", "Stemmer"}} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert ran.stdout == "[] set()\n", ran.stderr
