"""A data folder and a backup that format 1's release wrote while it still owed work."""

import tarfile
from contextlib import suppress

import requests

from cli import embedded
from fatfish.core.env import Env
from tests.ops.make_fixture import FIXTURES
from tests.support.net import eventually
from tests.support.settings import aimed_at


def answers(instance):
    with suppress(requests.ConnectionError):
        return instance.get("/config")


def assert_nothing_is_missing(instance):
    assert [one["text"] for one in instance.get("/memories")["items"]] == ["我对花生过敏"]
    [cat] = instance.get("/memories", scope="person:qq:30003")["items"]
    assert "一只猫" in cat["text"]
    [image] = [one["media"] for line in instance.get("/chat")["items"] for one in line["extras"]]
    assert instance.http.get(f"{instance.url}/media/{image}").ok
    assert "乌龙茶" in str(instance.get("/notebook"))
    assert "交房租" in [one["text"] for one in instance.get("/tasks")["items"]]
    assert instance.get("/jobs/aside")["items"] == []


def test_its_folder_opens_and_what_was_owed_is_done_once(instance, model, bridge):
    with tarfile.open(FIXTURES / "format-1-folder.tar.gz") as folder:
        folder.extractall(instance.home, filter="data")
    # Before any worker runs, or one that finds no model may apologise for the long wait.
    with embedded.borrowed(Env.read(instance.environ)):
        web = instance.start("web")
        eventually(lambda: answers(instance), 90)
        instance.post("/config", **aimed_at(model, bridge))
        instance.kill(web)
    instance.up()

    eventually(lambda: bridge.texts(30003) and bridge.texts(30004), 60)
    eventually(lambda: "关火" in "".join(bridge.texts()), 60)
    assert bridge.texts(30003) == ["收到：还没发出去的"]
    assert bridge.texts(30004) == ["收到：还没回的"]
    assert "".join(bridge.texts()).count("关火") == 1
    assert_nothing_is_missing(instance)


def test_its_backup_restores_and_shows_what_came_due_since(instance, model, bridge):
    restored = instance.run("restore", str(FIXTURES / "format-1-owing.zip"))
    assert restored.returncode == 0 and "关火" in restored.stdout, restored.stderr
    instance.up()

    assert "还没回的" in str(instance.get("/chat", scope="person:qq:30004"))
    assert_nothing_is_missing(instance)
