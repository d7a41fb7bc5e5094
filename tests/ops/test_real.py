"""Through the commands that users type, on real servers."""

import itertools
import sys
import threading
from collections import Counter

import pytest

from cli.store_files import StoreFiles
from fatfish.core import journal, store
from fatfish.core.env import Env
from fatfish.wiring import assemble
from tests.ops import excess
from tests.support.instance import Instance
from tests.support.net import eventually


@pytest.fixture
def second(tmp_path):
    made = Instance(tmp_path / "second")
    yield made
    made.kill()


def reach(instance):
    env = Env.read(instance.environ)
    return assemble(env, store.connect(env.redis_url), lambda *_: None)


def test_a_backup_under_load_restores_whole_and_sends_nothing(running, second, bridge, tmp_path):
    accepted, stop, file = [], threading.Event(), str(tmp_path / "备份 1.zip")

    def chatter():
        for number in itertools.takewhile(lambda _: not stop.wait(0.01), itertools.count()):
            assert running.emit(bridge.event(f"<{number}>", 30000 + number % 20)) == 204
            accepted.append(f"<{number}>")

    running.post("/tasks", text="交房租", when="明天9点")
    load = threading.Thread(target=chatter)
    load.start()
    try:
        eventually(lambda: len(bridge.sent) > 10)
        before = list(accepted)
        assert running.run("backup", file, "--secrets").returncode == 0
    finally:
        stop.set()
        load.join()
    eventually(lambda: any(accepted[-1] in str(message) for message in bridge.sent))
    tasks = running.get("/tasks")
    running.kill()
    sent = len(bridge.sent)

    restored = second.run("restore", file)  # with nothing running there
    assert restored.returncode == 0, restored.stderr
    assert StoreFiles(Env.read(second.environ)).why_not_empty()
    second.up()
    assert second.emit(bridge.event("还在吗")) == 204
    eventually(lambda: bridge.texts() == ["收到：还在吗"])

    app = reach(second)
    lines = [line for scope in journal.scopes(app) for line in journal.between(app, scope)]
    theirs = Counter(line.text for line in lines if line.role == "user" and line.text != "还在吗")
    assert theirs == Counter(accepted[: len(theirs)]) and len(theirs) >= len(before)
    assert {line.turn for line in lines if line.role == "assistant"} == {
        line.turn for line in lines if line.role == "user" and line.turn
    }
    assert second.get("/tasks") == tasks
    assert len(bridge.sent) == sent + 1
    refused = second.run("restore", file)
    assert refused.returncode == 1 and "--force" in refused.stderr
    second.post("/memories", text="主人的妈妈住在苏州")
    assert second.get("/recall", q="妈妈住在哪里")["items"]
    assert second.run("restore", file, "--force").returncode == 0  # this time while she runs
    assert second.get("/recall", q="妈妈住在哪里")["items"] == second.get("/chat")["items"] == []
    assert second.emit(bridge.event("又回来了")) == 204
    eventually(lambda: len(bridge.sent) > sent + 1)
    assert bridge.texts() == ["收到：还在吗", "收到：又回来了"] and len(bridge.sent) == sent + 2


def test_a_full_redis_refuses_clearly_and_loses_nothing(running, model, bridge, tmp_path):
    db, file = reach(running).db, str(tmp_path / "backup.zip")
    model.running.clear()
    assert running.emit(bridge.event("满之前的")) == 204
    eventually(lambda: model.chats)

    db.config_set("maxmemory", 1)
    model.running.set()
    refusal = running.http.post(f"{running.url}/chat", json={"text": "满之后的"})
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (503, "store_full")
    assert running.run("backup", file).returncode == 0
    assert "out of memory" in running.run("restore", file, "--force").stderr
    db.config_set("maxmemory", 0)

    eventually(bridge.texts, 60)
    assert [line["text"] for line in running.get("/chat")["items"]] == ["满之前的", *bridge.texts()]
    assert bridge.texts() == ["收到：满之前的"] and db.keys("ff-*") == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_every_limit_is_refused_within_a_cap_on_memory(running, bridge):
    excess.fill_tasks(running)
    excess.cap_memory(running.processes[0], 128)

    for name, (path, options, words) in excess.requests_past_limits(bridge).items():
        answer = excess.post(running, path, options)
        assert answer.status_code in (413, 422) and words in answer.text, (name, answer.text)

    assert running.emit(bridge.event("还在吗")) == 204
    assert eventually(bridge.texts) == ["收到：还在吗"]
