"""The scan, and what becomes of the link."""

import pytest

from fatfish.core import config
from fatfish.upkeep.backup import secrets
from tests.support.qqbot import APP_ID, OWNER, SECRET


def card(world):
    return next(one for one in world.get("/links")["items"] if one["name"] == "qqbot")


@pytest.fixture
def unlinked(world, tencent):
    assert world.api.delete("/links/qqbot").status_code == 200


def test_the_scanner_becomes_the_owner(world, tencent, unlinked, write):
    assert card(world)["state"] == "unlinked"
    code = world.post("/links/qqbot/code")
    assert "task_id=task-" in code["url"] and code["image"].startswith("data:image/svg+xml")
    assert world.post("/links/qqbot/poll") == {"state": "waiting"}

    tencent.scan()

    assert world.post("/links/qqbot/poll") == {"state": "done"}
    assert card(world)["state"] == "on"
    assert SECRET not in str(world.get("/config"))
    assert world.app.settings.is_owner(f"qqbot:{OWNER}")
    assert write("在吗") == ["收到：在吗"]
    assert world.get("/chat")["items"][0]["text"] in ("在吗", "收到：在吗")
    assert tencent.agents == {"fatfish"}


def test_an_expired_code_links_nothing(world, tencent, unlinked):
    world.post("/links/qqbot/code")
    tencent.scan(status=3)
    assert world.post("/links/qqbot/poll") == {"state": "expired"}

    world.post("/links/qqbot/code")
    world.jump(minutes=11)
    tencent.scan()
    assert world.post("/links/qqbot/poll") == {"state": "expired"}
    assert card(world)["state"] == "unlinked"


def test_with_tencent_away_there_is_no_code_and_the_reason_is_named(world, tencent):
    tencent.down()

    error = world.api.post("/links/qqbot/code").json["error"]

    assert "连不上" in error["zh"] and "cannot be reached" in error["en"]
    assert world.api.post("/links/qq/code").status_code == 404


def test_a_reset_and_a_restore_keep_the_secret_with_its_bot(world, tencent):
    world.post("/config", reset=True)
    link = world.app.settings.qqbot
    assert (link.enabled, link.account, link.secret, link.owner) == (False, APP_ID, SECRET, OWNER)

    backup = {"qqbot": {"account": "7", "owner": "someone", "enabled": True}}
    kept = secrets.carried_over(config.stored(world.app), backup)["qqbot"]
    assert (kept["account"], kept["secret"], kept["owner"]) == (APP_ID, SECRET, OWNER)


def test_the_secret_does_not_follow_a_new_address(world, tencent, model):
    assert world.api.post("/config", json={"qqbot": {"apiBase": model.url}}).status_code == 422
