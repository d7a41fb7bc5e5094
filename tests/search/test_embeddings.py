import importlib.util
import time
from datetime import timedelta

import pytest

from fatfish.core import clock, config
from fatfish.core.scope import Scope
from fatfish.models import embeddings
from fatfish.search import query_vectors, spare_time
from fatfish.search.find import neighbours, vectors
from fatfish.upkeep.doctor import services
from tests.support.net import eventually

CAT, COFFEE = "我养了一只橘猫", "我每天喝一杯美式"


def numbered(count):
    return [f"第{number}件事" for number in range(count)]


def embedded(embedder, texts):
    return [text for text in embedder.texts if text in texts]


def switch(world, **settings):
    world.post("/config", embeddings=settings)
    world.post("/jobs/embed")


@pytest.mark.parametrize("provider", ["ollama", "openai"])
def test_a_wording_with_no_word_in_common_is_found_by_meaning(world, shelf, embedder, provider):
    world.configure(embeddings={"provider": provider})
    shelf.put(CAT, COFFEE)
    assert shelf.recalls("靠什么提神") == []

    world.work()

    assert shelf.recalls("靠什么提神") == [COFFEE]
    assert shelf.recalls("法国的首都是哪里") == []


def test_pending_counts_every_scope_from_the_write(world, shelf, shelves, embedder):
    shelf.put(*numbered(150))
    shelf.put("只按字词找的一行", embed=False)
    shelves(Scope("group:1")).put(CAT)
    assert world.get("/embeddings")["pending"] == 151

    world.work()

    status = world.get("/embeddings")
    assert (status["state"], status["pending"], status["embedded"]) == ("ready", 0, 151)
    assert max(len(body["input"]) for _, _, body in embedder.requests) == 16
    assert "只按字词找的一行" not in embedder.texts


def test_only_what_is_new_or_reworded_is_embedded(world, shelf, embedder):
    shelf.put(CAT, "我住在苏州")
    world.work()
    embedder.requests.clear()

    shelf.put(CAT, id="0", faded=True)
    shelf.put("我住在成都", id="1")
    world.work()

    assert embedder.texts == ["我住在成都"]


def test_the_vector_of_a_corrected_text_is_not_used_while_the_new_one_waits(world, shelf, embedder):
    shelf.put(CAT, COFFEE)
    world.work()
    assert shelf.recalls("靠什么提神") == [COFFEE]

    shelf.put("我只喝白开水", id="1")

    assert shelf.recalls("靠什么提神") == []


def test_a_move_between_models_resumes_and_never_mixes_them(world, shelf, embedder):
    texts = [COFFEE, *numbered(99)]
    shelf.put(*texts)
    world.work()

    for model in "second", "third":
        embedder.dimensions, embedder.requests = 128, []

        def die_halfway():
            embedder.status = 503 if len(embedded(embedder, texts)) > 48 else 200

        embedder.before_answering = die_halfway
        switch(world, model=model)
        assert world.get("/embeddings")["pending"] == 100
        assert [hit.meaning for hit in shelf.hits("美式")] == [None]
        world.work()
        status = world.get("/embeddings")
        assert (status["state"], status["pending"]) == ("failing", 52)

        embedder.before_answering, embedder.status, embedder.requests = lambda: None, 200, []
        world.wait(minutes=6)
        assert len(embedded(embedder, texts)) == 52
        assert world.get("/embeddings")["state"] == "ready"
        assert shelf.recalls("靠什么提神") == [COFFEE]


def test_a_mistyped_model_does_not_cost_the_vectors(world, shelf, embedder):
    shelf.put(COFFEE)
    world.work()
    embedder.status = 404
    switch(world, model="tyo")
    world.work()
    assert world.get("/embeddings")["cause"] == "model"

    embedder.status = 200
    world.configure(embeddings={"model": "toy"})

    assert world.get("/embeddings")["state"] == "ready"
    assert shelf.recalls("靠什么提神") == [COFFEE]


def test_another_model_under_the_same_name_is_noticed(world, shelf, embedder):
    shelf.put(COFFEE)
    world.work()
    embedder.dimensions = 128

    assert shelf.recalls("美式") == [COFFEE]
    world.work()

    assert world.get("/embeddings")["dimensions"] == 128
    assert shelf.recalls("靠什么提神") == [COFFEE]


def test_a_text_that_the_service_refuses_holds_up_no_other(world, shelf, embedder):
    embedder.refuses = "第7件事"
    shelf.put(*numbered(40))

    world.work()
    assert world.get("/embeddings")["pending"] == 1

    embedder.refuses = None
    world.wait(minutes=11)
    assert world.get("/embeddings")["pending"] == 0


def test_a_delete_during_the_sync_leaves_nothing_behind(world, shelf, embedder):
    shelf.put(CAT)
    world.work()
    shelf.put(COFFEE)
    embedder.before_answering = lambda: shelf.remove("0", "1")

    world.wait(seconds=5)

    assert world.app.db.keys(f"{shelf.corpus}*") == [f"{shelf.corpus}:log"]
    assert world.get("/embeddings")["pending"] == 0


def test_a_hung_embedder_leaves_words_to_serve_and_is_then_left_alone(world, shelf, embedder):
    shelf.put(COFFEE)
    world.work()
    embedder.running.clear()
    embedder.requests.clear()

    found = [shelf.recalls(f"美式{'啊' * length}") for length in range(4)]

    assert found == [[COFFEE]] * 4
    assert len(embedder.requests) == 2
    assert world.get("/embeddings")["cause"] == "slow"


def test_two_corpora_in_one_turn_share_one_call(world, shelf, shelves, embedder):
    other = shelves(Scope("group:1"))
    shelf.put(COFFEE)
    other.put(CAT)
    world.work()
    embedder.requests.clear()

    shelf.hits("靠什么提神", "早啊")
    other.hits("靠什么提神", "早啊")

    assert embedder.texts == ["靠什么提神", "早啊\n靠什么提神"]


def test_an_empty_scope_small_talk_and_the_off_switch_cost_no_call(world, shelf, shelves, embedder):
    shelf.put(COFFEE)
    world.work()
    embedder.requests.clear()

    shelves(Scope("group:1")).hits("靠什么提神")
    shelf.hits("哈哈哈")
    world.configure(embeddings={"enabled": False})
    shelf.put(CAT)
    shelf.hits("靠什么提神")
    world.work()

    assert embedder.requests == []
    assert world.get("/embeddings")["state"] == "off"


def test_stored_vectors_serve_neighbours_and_the_star_map(world, shelf, embedder):
    shelf.put(CAT, COFFEE, "家里有个毛孩子")
    world.work()

    assert [each.id for each in neighbours(shelf.app, shelf.corpus, CAT)] == ["0", "2"]
    assert (rows := vectors(shelf.app, shelf.corpus, ["0", "2"])[1]).shape == (2, 256)
    assert rows[0] @ rows[1] == pytest.approx(1, abs=0.01)


def test_only_queries_get_the_default_models_instruction(world, shelf, embedder):
    world.configure(embeddings={"model": "qwen3-embedding:0.6b"})
    shelf.put(COFFEE)
    world.work()

    shelf.hits("靠什么提神")

    assert embedder.texts[-2] == COFFEE
    assert embedder.texts[-1].startswith("Instruct: ")
    assert embedder.texts[-1].endswith("\nQuery:靠什么提神")
    assert world.get("/embeddings")["minScore"] == 0.37


@pytest.mark.parametrize(
    ("provider", "typed", "path"),
    [
        ("ollama", "/v1/", "/api/embed"),
        ("openai", "", "/v1/embeddings"),
        ("openai", "/api/paas/v4", "/api/paas/v4/embeddings"),
        ("openai", "/v1/embeddings", "/v1/embeddings"),
    ],
)
def test_the_address_works_as_people_paste_it(world, embedder, provider, typed, path):
    world.configure(embeddings={"provider": provider, "baseUrl": embedder.url + typed})

    assert world.post("/embeddings/test")["dimensions"] == 256
    assert embedder.requests[0][:2] == (path, None)  # and the chat model's key stays at home


def test_the_test_button_names_each_fault(world, embedder):
    def cause():
        return world.post("/embeddings/test")["cause"]

    for body in [], {"embeddings": []}, {"embeddings": [["x"]]}, b'{"embeddings":[[NaN]]}', b"<p>":
        embedder.body = body
        assert cause() == "malformed"
    embedder.status = 401
    assert cause() == "key"
    embedder.down()
    assert cause() == "unreachable"
    assert "embeddings.baseUrl" in world.get("/embeddings")["error"]


@pytest.mark.skipif(bool(importlib.util.find_spec("sentence_transformers")), reason="installed")
def test_the_local_provider_says_how_to_install_it(world):
    world.configure(embeddings={"enabled": True, "provider": "local"})

    assert "--extra local" in world.post("/embeddings/test")["error"]


def test_calibrating_replaces_a_floor_that_was_set_by_hand(world, shelf, embedder):
    shelf.put(COFFEE)
    world.work()
    world.configure(embeddings={"minScore": 0.9})
    assert world.get("/embeddings")["minScore"] == 0.9

    measured = world.post("/embeddings/calibrate")

    assert measured["unrelated"] < measured["minScore"] < 0.5
    assert world.get("/embeddings")["minScore"] == measured["minScore"]


def test_a_service_that_takes_ten_texts_is_sent_no_more_again(world, shelf, embedder):
    embedder.most = 10
    shelf.put(COFFEE, *numbered(63))
    world.work()

    assert shelf.recalls("靠什么提神") == [COFFEE]
    assert sum(len(body["input"]) > 10 for _, _, body in embedder.requests) <= 3
    assert [one.code for one in services.embedder(world.app)] == ["ok"]


def test_a_slow_embedder_serves_in_spare_time_and_once_it_is_known(
    world, shelf, embedder, monkeypatch
):
    shelf.put(COFFEE)
    world.work()
    monkeypatch.setattr(query_vectors, "BUDGET_SECONDS", 0.01)
    embedder.before_answering = lambda: time.sleep(0.05)
    with spare_time.until(clock.now() + timedelta(seconds=15)):
        assert shelf.recalls("靠什么提神") == [COFFEE]

    tries = iter(range(1000))
    assert eventually(lambda: shelf.recalls("靠什么提神" + "？" * next(tries))) == [COFFEE]
    assert world.get("/embeddings")["cause"] is None


def test_an_embedder_that_was_never_set_up_is_off_until_it_answers(world, shelf, monkeypatch):
    def nobody_there(settings, inputs, seconds):
        raise embeddings.Failed("unreachable")

    monkeypatch.setattr(embeddings, "_ask", nobody_there)
    config.rewrite(world.app, lambda tree: tree | {"embeddings": {}})
    shelf.put(COFFEE)
    world.work()
    assert (world.get("/embeddings")["state"], world.get("/embeddings")["error"]) == ("off", None)
    assert [one.level for one in services.embedder(world.app)] == ["off"]

    monkeypatch.setattr(embeddings, "_ask", lambda _, inputs, seconds: [[1, 0]] * len(inputs))
    world.wait(minutes=11)
    assert world.get("/embeddings")["state"] == "ready"
