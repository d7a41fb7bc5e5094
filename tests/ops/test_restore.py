import json
import zipfile
from collections import defaultdict

import pytest

from fatfish.core import config, jobs
from fatfish.core.app import SETTINGS_KEY
from fatfish.core.errors import BadInput, Conflict
from fatfish.promises import store
from fatfish.upkeep.backup import snapshot, stale, stored
from tests.ops.life import live, picture
from tests.support.bridge import ACCESS_TOKEN, ROUTE_TOKEN

PAGES = ["/chat", "/memories", "/tasks", "/diary", "/diary/2026-03-10", "/notebook", "/outbox"]


def contents(world):
    found = defaultdict(list)
    for entry in snapshot.take(world.app, world.app.env.home.parent):
        if not entry.key.startswith(("ff:jobs:", SETTINGS_KEY)):
            found[entry.key] += entry.values
    return {key: sorted(values) for key, values in found.items()}


def test_everything_comes_back_and_nothing_is_sent(world, other, bridge, back_up, bring_back):
    image = live(world)
    sent = len(bridge.sent)

    bring_back(other, back_up())

    assert contents(other) == contents(world)
    for page in [*PAGES, "/usage", "/stickers", "/scopes"]:
        assert other.get(page) == world.get(page)
    assert other.api.get(f"/media/{image}").data == world.api.get(f"/media/{image}").data
    assert other.get("/config")["selfName"] == "小鲸"
    other.tick("chat.qq-watch", "now")
    other.wait(hours=1)
    assert len(bridge.sent) == sent
    other.wait(hours=7)
    assert "吃药" in bridge.texts()[-1]


def test_keys_keep_what_was_left_of_their_lives(world, other, back_up, bring_back):
    world.app.db.set("ff:short", 1, ex=60)
    world.app.db.set("ff:long", 1, ex=600)
    world.app.db.rpush("ff:big", *(f"{n:0100}" for n in range(2001)))
    path = back_up()
    world.jump(seconds=100)

    bring_back(other, path)

    db = other.app.db
    assert [db.ttl(key) for key in ("ff:short", "ff:long", "ff:big")] == [-2, 500, -1]
    assert db.lrange("ff:big", 0, -1) == world.app.db.lrange("ff:big", 0, -1)
    assert db.keys("ff-*") == []


def test_what_was_still_to_be_said_is_kept_but_not_said(world, other, bridge, back_up, bring_back):
    world.post("/tasks", text="取快递", when="1分钟后")
    world.post("/tasks", text="交房租", when="30分钟后")
    world.post("/tasks", text="吃药", when="每天下午2点40")
    world.post("/tasks", text="睡觉", when="晚上11点")
    bridge.down()
    world.qq("回答卡在发件箱里")
    world.wait(minutes=2)
    world.emit(bridge.event("还没来得及回"))
    world.emit(bridge.event("/undo"))
    path = back_up()
    bridge.up()
    world.jump(hours=1)

    done = bring_back(other, path)
    other.wait(minutes=30)

    assert bridge.sent == []
    assert {task.text for task in done.missed} == {"取快递", "交房租", "吃药"}
    assert "还没来得及回" in [line["text"] for line in other.get("/chat")["items"]]
    held = {task["text"]: task for task in other.get("/tasks")["items"]}
    assert {text: (task["state"], bool(task["error"])) for text, task in held.items()} == {
        "取快递": ("failed", True),
        "交房租": ("failed", True),
        "吃药": ("pending", True),
        "睡觉": ("pending", False),
    }
    other.post(f"/tasks/{held['交房租']['id']}/retry")
    other.wait(hours=24)
    assert [[t for t in held if t in text] for text in bridge.texts()] == [
        ["交房租"],
        ["睡觉"],
        ["吃药"],
    ]


def test_a_job_that_was_running_is_owed_again(world, other, bridge, back_up, bring_back):
    task = world.post("/tasks", text="取快递", when="1小时后")["id"]
    with world.app.change() as change:
        change.owe(store.FIRE, task)
    made = []
    jobs.run(world.app, store.FIRE, task, lambda *_: made.append(back_up()))

    bring_back(other, made[0])
    other.wait(minutes=61)

    assert "取快递" in bridge.texts()[0]


def test_a_job_under_way_cannot_write_into_the_restored_data(world, back_up, bring_back):
    path = back_up()

    def work(app, job):
        bring_back(world, path, force=True)
        with pytest.raises(Conflict), job.change() as change:
            change.set("ff:late", 1)

    with world.app.change() as change:
        change.owe("background.slow", "one")
    jobs.run(world.app, "background.slow", "one", work)

    assert not world.app.db.exists("ff:late")


def test_a_restore_that_dies_after_the_swap_is_finished_by_a_worker(
    world, other, bridge, back_up, bring_back, monkeypatch
):
    world.post("/tasks", text="取快递", when="1小时后")
    world.emit(bridge.event("还没来得及回"))
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(stale, "settle", lambda app: 1 / 0)
        bring_back(other, back_up())

    other.wait(minutes=61)

    assert ["取快递" in text for text in bridge.texts()] == [True]


def test_data_is_replaced_only_by_force_and_after_a_backup(world, bridge, back_up, bring_back):
    def recalled():
        return [memory["text"] for memory in world.get("/memories", q="妈妈")["items"]]

    world.post("/memories", text="主人的妈妈住在苏州")
    world.tick("chat.qq-watch")
    path = back_up()
    world.post("/memories", text="主人妈妈的猫叫团子")
    world.qq("备份之后说的话")
    image = world.api.post("/media", data=picture()).json["id"]
    assert len(recalled()) == 2
    with pytest.raises(BadInput, match="--force"):
        bring_back(world, path)

    done = bring_back(world, path, force=True)
    world.tick("chat.qq-watch", "now")
    world.wait(minutes=1)

    assert recalled() == ["主人的妈妈住在苏州"]
    assert world.api.get(f"/media/{image}").status_code == 404
    assert len(bridge.sent) == 1
    bring_back(world, done.earlier, force=True)
    assert len(recalled()) == 2
    assert world.api.get(f"/media/{image}").status_code == 200


def test_secrets_are_left_out_unless_asked_for(world, back_up):
    fallback = {"model": "m", "baseUrl": "http://other.invalid", "apiKey": "sk-fallback"}
    world.configure(llm={"fallbacks": [fallback]}, alerts={"urls": ["schan://alert-key"]})
    world.qq("你好")
    secrets = list(config.secrets_in(world.app.settings))

    def held(path):
        with zipfile.ZipFile(path) as zip:
            text = b"".join(map(zip.read, zip.namelist())).decode()
        return [secret for secret in secrets if secret in text]

    assert len(secrets) == 5
    assert held(back_up()) == []
    assert held(back_up(with_secrets=True)) == secrets
    assert back_up().stat().st_mode & 0o077 == 0


def test_a_current_key_stays_and_so_does_its_service(world, other, back_up, bring_back):
    world.configure(llm={"contextChars": 9000}, alerts={"urls": ["schan://old"]})
    other.app.db.set(SETTINGS_KEY, json.dumps({"llm": {"apiKey": "sk-for-deepseek"}}))

    bring_back(other, back_up(with_secrets=True))

    llm = other.app.settings.llm
    assert (llm.api_key, llm.base_url) == ("sk-for-deepseek", "https://api.deepseek.com")
    assert (llm.context_chars, llm.background_model) == (9000, "")
    assert other.app.settings.alerts.urls == ["schan://old"]
    assert other.app.settings.qq.access_token == ACCESS_TOKEN


@pytest.mark.parametrize(("in_use", "token"), [(True, "made-up-here"), (False, ROUTE_TOKEN)])
def test_an_ingress_token_stays_once_a_bridge_may_know_it(
    other, back_up, bring_back, in_use, token
):
    other.configure(qq={"enabled": in_use, "routeToken": "made-up-here"})

    bring_back(other, back_up(with_secrets=True))

    assert other.app.settings.qq.route_token == token


def test_a_store_that_she_cannot_open_can_be_restored_over(world, other, back_up, bring_back):
    world.qq("你好")
    other.qq("别的话")
    other.app.db.mset({SETTINGS_KEY: "{broken", "ff:format": 99})

    bring_back(other, back_up(), force=True)

    assert other.get("/chat")["items"][0]["text"] == "你好"


def repacked(path, **members):
    with zipfile.ZipFile(path) as zip:
        old = {name: zip.read(name).decode() for name in zip.namelist()}
    with zipfile.ZipFile(path, "w") as zip:
        for name, text in (old | members).items():
            if text is not None:
                zip.writestr(name, text(old[name]) if callable(text) else text)


def adding(name):
    return lambda path: repacked(path, **{name: "x"})


def with_entry(**entry):
    return lambda path: repacked(path, **{"store.jsonl": lambda old: old + json.dumps(entry)})


def flipped(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def newer(path):
    repacked(path, **{"manifest.json": lambda old: json.dumps(json.loads(old) | {"format": 99})})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "cut off"),
        (lambda path: path.write_bytes(b""), "not a backup"),
        (flipped, "damaged"),
        (lambda path: repacked(path, **{"manifest.json": None}), "not one that"),
        (lambda path: repacked(path, **{"manifest.json": '{"name": "x"}'}), "not one that"),
        (lambda path: repacked(path, **{"store.jsonl": None}), "missing"),
        (lambda path: repacked(path, **{"store.jsonl": ""}), "damaged"),
        (newer, "newer release"),
        (adding("../outside.txt"), "path"),
        (adding("media/../admin-token"), "path"),
        (adding("media/stickers/../../../outside.png"), "path"),
        (adding("/media/stickers/a.png"), "path"),
        (adding("media/stickers/..\\..\\a.png"), "path"),
        (with_entry(key="celery", type="list", values=["x"]), "damaged at line"),
        (with_entry(key="ff:x", type="hash", values=["odd"]), "damaged at line"),
        (with_entry(key="ff:x", type="zset", values=["a", "nan"]), "damaged at line"),
    ],
)
def test_a_bad_archive_is_refused_before_anything_changes(
    world, back_up, bring_back, tmp_path, spoil, cause
):
    world.post("/memories", text="主人的妈妈住在苏州")
    spoil(path := back_up())
    before = contents(world), sorted(tmp_path.rglob("*"))

    with pytest.raises(BadInput, match=f"{cause}.*Nothing was changed"):
        bring_back(world, path, force=True)

    assert (contents(world), sorted(tmp_path.rglob("*"))) == before


def test_clearing_leaves_settings_and_can_be_undone(world, model, bridge, bring_back):
    image = live(world)
    world.tick("chat.qq-watch")
    counts, sent = world.get("/clear"), len(bridge.sent)
    assert counts["scopes"] == 3 and counts["openTasks"] == 2 and len(counts["alsoGoes"]) >= 2
    assert all(count for name, count in counts.items() if name != "backups")
    assert world.api.post("/clear", json={}).status_code == 422

    name = world.post("/clear", confirm="clear")["backup"]

    assert world.get("/clear") == dict.fromkeys(counts, 0) | {"backups": 1, "alsoGoes": []}
    assert not any(word in str(contents(world)) for word in ("花生", "苏州", "乌龙茶", "房租"))
    assert world.api.get(f"/media/{image}").status_code == 404
    assert world.get("/memories/erasure")["state"] == "erasing"
    assert world.get("/config")["selfName"] == "小鲸"
    assert any(sticker["custom"] for sticker in world.get("/stickers")["items"])
    model.requests.clear()
    world.tick("chat.qq-watch", "now")
    world.qq("我妈妈住在哪里")
    assert len(bridge.sent) == sent + 1 and not model.saw("苏州")
    bring_back(world, stored.find(world.app, name), force=True)
    assert world.get("/clear") == counts | {"backups": 2}
