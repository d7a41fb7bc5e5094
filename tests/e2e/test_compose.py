"""The commands of compose.yaml, run as processes against one Redis."""

from pathlib import Path

import pytest
import yaml

from cli import servers
from tests.support.net import eventually, free_port
from tests.support.settings import ADMIN_TOKEN, aimed_at

SERVICES = yaml.safe_load((Path(__file__).parents[2] / "compose.yaml").read_text())["services"]


def test_only_the_api_and_flower_are_published_and_only_on_loopback():
    ports = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}

    assert ports.keys() == {"api", "flower"}
    assert all("127.0.0.1" in port for [port] in ports.values())
    assert all("healthcheck" in service for service in SERVICES.values())


@pytest.mark.timeout(300)
def test_a_killed_worker_and_a_restarted_redis_lose_and_double_nothing(instance, model, bridge):
    port = free_port()
    instance.environ["FATFISH_REDIS_URL"] = f"redis://127.0.0.1:{port}/0"
    place = ["--bind", "127.0.0.1", "--port", str(port), "--dir", str(instance.home.parent)]

    def start(name):
        arguments = SERVICES[name]["command"][1:]
        if name == "redis":
            return instance.start(*arguments, *place, program=servers.bundled())
        return instance.start(*arguments)

    redis, doomed, *_ = map(start, ["redis", "chat", "api", "delivery", "beat", "beat"])
    eventually(instance.is_ready, 90)
    instance.post("/config", **aimed_at(model, bridge))
    users, said = range(30001, 30006), []

    def everyone_says(text):
        said.append(text)
        assert {instance.emit(bridge.event(text, user)) for user in users} == {204}

    def heard(user):
        return "\n".join(bridge.texts(user)).replace("收到：", "").split()

    model.running.clear()
    everyone_says("一")
    eventually(lambda: len(model.chats) == len(users))
    everyone_says("二")
    for name in ("chat", "background", "flower"):
        start(name)
    instance.kill(doomed)
    instance.kill(redis)
    assert instance.emit(bridge.event("没人接")) == 503
    start("redis")
    eventually(instance.is_ready, 60)
    everyone_says("三")
    model.running.set()

    eventually(lambda: all(len(heard(user)) >= len(said) for user in users), 60)
    for name in ("api", "chat", "beat", "flower"):
        check = SERVICES[name]["healthcheck"]["test"][2:]
        eventually(lambda check=check: instance.run(*check).returncode == 0, 60)
    assert [heard(user) for user in users] == [said] * len(users)

    flower = f"http://127.0.0.1:{instance.environ['FATFISH_FLOWER_PORT']}"
    assert instance.http.get(flower, auth=("admin", "wrong")).status_code == 401
    workers = f"{flower}/api/workers?refresh=1"
    eventually(lambda: len(instance.http.get(workers, auth=("admin", ADMIN_TOKEN)).json()) == 3)
