import pytest

from fatfish.core import format
from fatfish.core.app import SETTINGS_KEY
from fatfish.core.errors import CannotStart
from fatfish.upkeep.backup import archive, snapshot, stored, upgrade
from tests.ops.life import FRIEND
from tests.ops.make_fixture import FIXTURES


@pytest.mark.parametrize("version", range(1, format.VERSION + 1))
def test_data_of_every_released_format_still_works(world, model, bridge, bring_back, version):
    world.jump("2026-03-11 01:00")
    bring_back(world, FIXTURES / f"format-{version}.zip")
    world.configure(selfName="改了名字", identity={"ownerQQ": [55555]})

    day = world.get("/diary/2026-03-10")
    assert day["sealed"] and day["lines"][0]["text"] == "我对花生过敏"
    assert (day["keywords"], day["digests"][0]["text"]) == (["家常"], "聊了几句家常")
    [image] = [image for line in day["lines"] for image in line["images"]]
    assert world.api.get(f"/media/{image}").status_code == 200
    assert world.get("/turns/" + day["lines"][0]["id"])["reply"] == "收到：我对花生过敏"
    assert world.get("/chat") and world.get("/outbox") and world.get("/care") and world.get("/mood")
    assert world.get("/usage")["total"]["requests"] > 0
    assert world.qq("我妈妈住在哪里", user=55555) == ["收到：我妈妈住在哪里"]
    assert "苏州" in model.last_prompt and "乌龙茶" in model.last_prompt
    world.qq("我养了什么", user=FRIEND)
    assert "一只猫" in model.last_prompt and "苏州" not in model.last_prompt
    world.tick("background.nightly", "now")
    world.wait(hours=8)
    assert "吃药" in bridge.texts(55555)[-1]
    assert world.get("/state")["setAside"] == 0


def test_older_data_is_taken_over_once_and_after_a_backup(world, app, bridge):
    world.emit(bridge.event("升级前发的"))
    app.db.set(format.KEY, 1)

    upgrade.open_store(app)
    upgrade.open_store(app)

    assert format.stored(app) == format.VERSION
    [backup] = stored.every(app)
    with archive.opened(backup.path) as source:
        assert (backup.kind, source.manifest.format) == ("before-upgrade", 1)
    world.work()
    assert bridge.texts() == ["收到：升级前发的"]


def test_older_data_stays_as_it_is_if_it_cannot_be_backed_up(app, monkeypatch):
    app.db.set(format.KEY, 1)
    monkeypatch.setattr(snapshot, "SPARE_BYTES", 1 << 60)

    with pytest.raises(CannotStart, match="No space"):
        upgrade.open_store(app)

    assert format.stored(app) == 1


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        (format.KEY, "99", "format 99"),
        (format.KEY, "?", "not a format"),
        (SETTINGS_KEY, '{"llm": {"apiKey": "sk-cut', "cannot be read"),
        (SETTINGS_KEY, '{"fromTheFuture": 1}', "cannot be read"),
    ],
)
def test_data_that_cannot_be_read_is_reported_and_kept(app, key, value, cause):
    app.db.set(key, value)

    with pytest.raises(CannotStart, match=cause):
        upgrade.open_store(app)

    assert app.db.get(key) == value
