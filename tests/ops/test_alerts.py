import sys

import pytest

from tests.support.net import Receiver


@pytest.fixture
def phone(world):
    with Receiver() as receiver:
        world.configure(alerts={"urls": [receiver.address]})
        yield receiver


def watch(world, minutes):
    for _ in range(minutes):
        world.tick("chat.qq-watch")
        world.wait(minutes=1)


def banner(world):
    return [(one["service"], one["cause"]) for one in world.get("/state")["troubles"]]


def test_each_logout_is_told_once_by_a_route_other_than_qq(world, bridge, phone):
    for told in (1, 2):
        bridge.online = False
        watch(world, 4)
        assert banner(world) == [("qq", "logged_out")]
        assert len(phone.messages) == told and "掉线" in phone.messages[-1]

        bridge.online = True
        watch(world, 1)
        assert banner(world) == []


def test_an_empty_balance_is_told_at_once_and_once(world, model, phone):
    model.failure = 402
    world.qq("很私密的话")
    assert len(phone.messages) == 1

    world.wait(minutes=3)

    [message] = phone.messages
    assert "余额" in message and "私密" not in message
    assert banner(world) == [("model", "no_balance")]


def test_a_short_break_alerts_nobody(world, bridge, phone):
    bridge.down()
    watch(world, 1)
    bridge.up()
    watch(world, 3)

    assert phone.messages == []


def test_only_the_address_that_failed_is_tried_again(world, bridge, phone, caplog):
    with Receiver() as mail:
        world.configure(alerts={"urls": [mail.address, phone.address]})
        mail.status, bridge.online = 500, False
        watch(world, 1)
        mail.status = 200
        watch(world, 11)

    assert len(mail.messages) == len(phone.messages) == 1
    assert "secret-path" not in caplog.text


def test_the_test_button_names_what_is_wrong_with_each_address(world, phone, monkeypatch):
    assert world.post("/alerts/test")["ok"] and len(phone.messages) == 1

    phone.status = 403
    answer = world.post("/alerts/test", urls=f"{phone.address}\r\nnot-an-address")
    assert [item["reason"]["code"] for item in answer["items"]] == ["not_delivered", "bad_url"]
    assert "secret-path" not in str(answer)
    monkeypatch.setitem(sys.modules, "apprise", None)
    assert world.post("/alerts/test")["reason"]["code"] == "not_installed"
    world.configure(alerts={"urls": []})
    assert world.post("/alerts/test")["reason"]["code"] == "no_urls"
