"""One healthy installation on a real server, broken in one way at a time."""

import json
import shutil
import time
from dataclasses import replace
from datetime import datetime
from types import SimpleNamespace
from typing import get_args
from unittest import mock
from zoneinfo import ZoneInfo

import pytest
import time_machine

from cli import embedded
from fatfish.core import config, faults, format, store
from fatfish.core.app import SETTINGS_KEY
from fatfish.core.env import Env
from fatfish.models import asking, embeddings
from fatfish.upkeep import doctor
from fatfish.upkeep.doctor import parts
from fatfish.wiring import assemble
from tests.support.bridge import FakeBridge
from tests.support.instance import Instance
from tests.support.model import FakeModel
from tests.support.net import eventually
from tests.support.settings import aimed_at


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    instance = Instance(tmp_path_factory.mktemp("doctor") / "home")
    with FakeModel() as model, FakeBridge() as bridge:
        try:
            instance.up()
            instance.post("/config", **aimed_at(model, bridge))
            instance.emit(bridge.event("你好"))
            eventually(bridge.texts)
            yield SimpleNamespace(instance=instance, model=model, bridge=bridge)
        finally:
            instance.kill()


@pytest.fixture
def her(healthy, monkeypatch):
    env = Env.read(healthy.instance.environ)
    db = store.connect(env.redis_url)
    # Proving the workers takes a second each time, and has a test of its own.
    monkeypatch.setattr(doctor, "CHECKS", set(doctor.CHECKS) - {parts.workers_and_beat})
    settings = db.get(SETTINGS_KEY)
    yield SimpleNamespace(
        **vars(healthy), app=assemble(env, db, lambda *_: None), patch=monkeypatch
    )
    db.config_set("maxmemory", 0, "maxmemory-policy", "noeviction", "appendonly", "yes")
    db.mset({SETTINGS_KEY: settings, format.KEY: format.VERSION})
    db.hdel("ff:qq:status", "turned_away_at")
    db.close()


def test_a_healthy_installation_passes(healthy):
    done = healthy.instance.run("doctor", "--json")

    report = json.loads(done.stdout)
    assert done.returncode == 0, report
    passed = {item["check"] for item in report["items"] if item["level"] == "ok"}
    assert {"redis", "persistence", "workers", "beat", "model", "bridge", "timezone"} <= passed
    assert healthy.instance.get("/doctor")["items"][0] == report["items"][0]


def redis_set(*words):
    return lambda her: her.app.db.config_set(*words)


def settings(**patch):
    return lambda her: config.update(her.app, patch)


def fake(name, **attributes):
    return lambda her: [her.patch.setattr(getattr(her, name), *one) for one in attributes.items()]


def disk_with(free):
    return lambda her: her.patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))


def knock_with_a_wrong_token(her):
    her.instance.http.post(f"{her.instance.url}/qq/event", json={}, headers={"X-Signature": "x"})


def embedder_that_is_a_bridge(her):
    config.update(her.app, {"embeddings": {"enabled": True, "baseUrl": her.bridge.url}})


def media_folder_that_is_a_file(her):
    her.app.env = replace(her.app.env, media_dir=her.instance.log)


@pytest.mark.parametrize(
    ("spoil", "check", "cause", "fix"),
    [
        (redis_set("appendonly", "no"), "persistence", "no_aof", "appendonly yes"),
        (redis_set("maxmemory-policy", "allkeys-lru"), "memory", "evicts", "noeviction"),
        (redis_set("maxmemory", 1), "memory", "full", "maxmemory"),
        (lambda her: her.app.db.set("ff:format", 99), "format", "newer", "Upgrade"),
        (lambda her: her.app.db.set(SETTINGS_KEY, "{"), "format", "unreadable", "restore"),
        (fake("model", failure=401), "model", "bad_key", "llm.apiKey"),
        (fake("model", failure=402), "model", "no_balance", "Top it up"),
        (fake("model", failure=404), "model", "no_model", "llm.model"),
        (fake("model", failure=502), "model", "down", "llm.baseUrl"),
        (settings(limits={"dailyTokens": 1}), "budget", "spent", "limits.dailyTokens"),
        (embedder_that_is_a_bridge, "embedder", "key", "embeddings.apiKey"),
        (fake("bridge", online=False), "bridge", "logged_out", "Log in again"),
        (settings(qq={"accessToken": "wrong"}), "bridge", "bad_token", "qq.accessToken"),
        (settings(qq={"apiBase": ""}), "bridge", "not_connected", "Start NapCat"),
        (knock_with_a_wrong_token, "bridge", "wrong_route_token", "ingress token"),
        (settings(identity={"ownerQQ": []}), "bridge", "no_owner", "identity.ownerQQ"),
        (settings(alerts={"urls": ["bark"]}), "alerts", "bad_url", "barks://"),
        (disk_with(1000), "disk", "full", "Free some space"),
        (media_folder_that_is_a_file, "disk", "unwritable", "FATFISH_MEDIA_DIR"),
    ],
)
def test_it_names_the_cause_and_the_fix(her, spoil, check, cause, fix):
    spoil(her)

    findings = doctor.examine(her.app)

    [found] = [one for one in findings if one.check == check]
    assert found.code == cause and fix in found.fix_en and found.fix_zh
    assert {one.check for one in findings if one.level == "fail"} <= {check}
    assert "sk-" not in str(findings)


def test_it_notices_a_host_in_another_zone_or_with_a_wrong_clock(her):
    def zone_finding():
        return next(one.code for one in doctor.examine(her.app) if one.check == "timezone")

    with time_machine.travel(datetime.now(ZoneInfo("America/New_York"))):
        assert zone_finding() == "differs"
    with time_machine.travel(time.time() + 600):
        assert zone_finding() == "skewed"


def test_it_tells_a_missing_worker_from_a_missing_beat(instance):
    env = Env.read(instance.environ)
    done = instance.run("doctor")
    assert done.returncode == 1 and "fatfish up" in done.stdout and not done.stderr

    with embedded.borrowed(env):
        instance.start("worker", "--queue", "chat")
        instance.start("beat")
        db = store.connect(env.redis_url)
        eventually(lambda: db.exists("ff:pulse"), 90)
        app = assemble(env, db, lambda *_: None)
        workers, beat = parts.workers_and_beat(app)
        assert workers.en.endswith(": delivery, background") and beat.code == "ok"

        instance.kill()
        db.delete("ff:pulse")
        with mock.patch.object(parts, "PATIENCE_SECONDS", 0):
            assert [one.code for one in parts.workers_and_beat(app)] == ["missing", "stopped"]
        assert [one.code for one in parts.web(app)] == ["down"]


def test_every_cause_that_the_code_can_give_has_its_words():
    causes = {
        "model": get_args(asking.Cause),
        "embedder": get_args(embeddings.Cause),
        "bridge": {"not_connected", "bad_token", "logged_out", "not_a_bridge", "no_answer"},
    }
    for check, codes in causes.items():
        for code in codes:
            assert faults.finding(check, "fail", code, model="m").fix_en, code
