"""`fatfish up`, as a user runs it."""

import re
import signal
import stat

import psutil
import requests

from tests.support.net import eventually


def test_with_no_key_she_starts_and_says_how_to_add_one(instance):
    del instance.environ["FATFISH_ADMIN_TOKEN"]
    process = instance.up()
    said = instance.run("chat", "在吗")

    assert "密钥" in said.stdout + said.stderr
    log = instance.log.read_text()
    assert "DEEPSEEK_API_KEY" in log
    assert instance.run("link", "--token").stdout.strip() not in log
    with requests.Session() as browser:
        browser.trust_env = False
        browser.get(re.search(r"http://\S+", log)[0])
        assert browser.get(f"{instance.url}/state").json()["waiting"] == 1
    assert stat.S_IMODE(instance.home.stat().st_mode) == 0o700
    assert "already running" in instance.run("up").stderr

    parts = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 0
    assert psutil.wait_procs(parts, timeout=10)[1] == []
    assert "Traceback" not in instance.log.read_text()


def test_messages_in_flight_are_answered_once_after_kill_9(running, model, bridge):
    assert running.run("chat", "你好").stdout == "收到：你好\n"
    model.running.clear()
    users = range(30001, 30011)
    assert {running.emit(bridge.event(f"我是{user}", user)) for user in users} == {204}
    eventually(lambda: len(model.chats) == 11)

    running.processes[0].kill()  # the launcher alone: its parts must not get in the way
    running.processes[0].wait()
    running.up()
    model.running.set()

    eventually(lambda: len(bridge.sent) >= 10)
    assert [bridge.texts(user) for user in users] == [[f"收到：我是{user}"] for user in users]


def test_a_part_that_dies_is_started_again(running, bridge):
    for part in psutil.Process(running.processes[0].pid).children():
        part.kill()
    eventually(lambda: running.log.read_text().count("starting it again") == 3)
    eventually(running.is_ready)

    assert running.emit(bridge.event("还在吗")) == 204
    assert eventually(bridge.texts) == ["收到：还在吗"]
