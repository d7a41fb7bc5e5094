"""The promise, kept by real processes."""

from tests.support.net import eventually


def test_it_fires_once_with_no_model_after_kill_9_and_with_two_beats(running, model, bridge):
    model.failure = 500
    assert running.emit(bridge.event("6秒后提醒我关火")) == 204
    assert "记下啦" in eventually(bridge.texts)[0]
    eventually(lambda: running.get("/outbox")["items"][0]["state"] == "sent")

    running.kill()
    running.up()
    running.start("beat")
    running.post("/tasks", text="收衣服", when="7秒后")

    eventually(lambda: not running.get("/tasks", show="open")["items"])
    calls = [text.splitlines()[0] for text in bridge.texts() if "到点" in text]
    assert calls == ["⏰ 到点啦：关火", "⏰ 到点啦：收衣服"]
    assert running.processes[-1].poll() is None
