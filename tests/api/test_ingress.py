import json

import pytest

from tests.support.bridge import OWNER_QQ, ROUTE_TOKEN, SELF_QQ, signed


def post(world, body, path="/qq/event", **headers):
    return world.flask.test_client().post(path, data=body, headers=headers)


@pytest.mark.parametrize(
    ("path", "headers"),
    [
        (f"/qq/event?token={ROUTE_TOKEN}", {}),
        ("/qq/event", {"Authorization": f"Bearer {ROUTE_TOKEN}"}),
        ("/qq/event", {"X-Fat-Fish-Token": ROUTE_TOKEN}),
    ],
)
def test_the_token_may_come_in_any_of_its_forms(world, bridge, path, headers):
    response = post(world, json.dumps(bridge.event("在吗")), path, **headers)
    world.work()

    assert (response.status_code, response.data) == (204, b"")
    assert bridge.texts() == ["收到：在吗"]


def test_a_signature_covers_the_body(world, bridge):
    body, headers = signed(bridge.event("hello"))
    response = post(world, body.replace(b"hello", b"howdy"), **headers)

    assert response.status_code == 401
    assert "qq.routeToken" in response.json["error"]["message"]
    assert world.get("/chat")["items"] == []


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"user_id": "me"}, 422, "user_id"),
        ({"message_id": None}, 422, "message_id"),
        ({"message_type": "group"}, 422, "group_id"),
        ({"post_type": None}, 422, "post_type"),
        ({"message": "a" * 100_001}, 413, "100,000"),
        ({"padding": "a" * (1 << 20)}, 413, "1 MB"),
    ],
)
def test_a_bad_event_is_refused_by_name_and_stores_nothing(world, bridge, change, status, cause):
    response = world.emit(bridge.event("在吗") | change)

    assert response.status_code == status
    assert cause in response.json["error"]["message"]
    assert world.get("/chat")["items"] == []


@pytest.mark.parametrize("body", [b"", b"{", b"\xff\xfe\x00", b"[" * 100_000])
def test_a_body_that_is_not_json_is_a_400(world, body):
    assert post(world, body, f"/qq/event?token={ROUTE_TOKEN}").status_code == 400


def test_a_repeat_is_dropped_but_a_clashing_id_is_not(world, bridge):
    event = bridge.event("在吗")
    for one in (event, event, event | {"time": event["time"] - 600, "message": "早"}):
        assert world.emit(one).status_code == 204
        world.work()

    assert bridge.texts() == ["收到：在吗", "收到：早"]


def test_only_the_owner_and_the_allow_lists_are_heard(world, model, bridge):
    world.configure(qq={"allowedUsers": [30003], "allowedGroups": [50005]})
    world.emit(bridge.event("我是主人", user=40004, nickname="主人"))
    world.emit(bridge.mention("在吗", OWNER_QQ, group=60006))
    world.emit(bridge.event("自己的回声", user=SELF_QQ))
    world.work()
    assert model.requests == []

    assert world.qq("在吗") and world.qq("在吗", 30003) and world.qq("在吗", 40004, group=50005)


def test_half_an_emoji_costs_nothing(world, bridge):
    world.emit(bridge.event("你好\ud83d", nickname="青\ud83d"))
    world.work()

    assert bridge.texts() == ["收到：你好"]


def test_with_redis_away_an_event_is_not_acknowledged(world, bridge):
    world.app.db.connection_pool.connection_kwargs["server"].connected = False

    assert world.emit(bridge.event("在吗")).status_code == 503
    assert world.api.get("/ready").status_code == 503
    assert world.api.get("/ping").status_code == 200
