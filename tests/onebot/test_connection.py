from contextlib import suppress

import pytest

from fatfish.channels.onebot import accounts, receiving, relay
from fatfish.channels.onebot.catch_up import WATCH
from fatfish.core import clock
from tests.support.bridge import OWNER_QQ, ROUTE_TOKEN, SELF_QQ, FakeBridge


def test_what_she_missed_is_answered_once_in_one_turn_a_chat(world, any_bridge):
    bridge = any_bridge
    bridge.event("认识之前的话")
    world.jump(minutes=1)
    world.qq("在吗", 30003)
    world.qq("在吗", 40004, 50005)
    world.jump(hours=1)
    bridge.event("太久以前了")
    world.jump(hours=23)
    missed = [bridge.event("一"), bridge.event("二"), bridge.event("三", 30003)]
    bridge.mention("群里过时的", 40004, 50005)
    world.jump(minutes=61)
    bridge.mention("群里刚说的", 40004, 50005)

    for _ in range(3):
        world.tick(WATCH)
        world.wait(seconds=40)
    world.emit(missed[0])
    world.work()

    assert bridge.texts() == ["收到：一\n二"]
    assert bridge.texts(30003)[1:] == ["收到：三"]
    [in_group] = bridge.texts(50005)[1:]
    assert "刚说的" in in_group and "过时的" not in in_group


def test_a_message_after_a_gap_does_not_overtake_one_that_was_missed(world, app, bridge):
    world.qq("在吗")
    bridge.event("一")
    world.jump(seconds=20)
    receiving.take_event(app, bridge.event("二"), "ws", after_gap=True)
    world.wait(seconds=4)

    assert bridge.texts() == ["收到：在吗", "收到：一\n二"]


def test_it_waits_for_the_history_through_a_second_gap(world, app, bridge):
    world.qq("在吗")
    bridge.event("一")
    world.jump(seconds=20)
    receiving.take_event(app, bridge.event("二"), "ws", after_gap=True)
    bridge.down()
    world.wait(seconds=20)
    bridge.up()
    world.wait(seconds=10)

    assert bridge.texts() == ["收到：在吗", "收到：一\n二"]


def test_a_missed_message_keeps_its_place_within_one_second(world, app, bridge):
    world.qq("在吗")
    world.jump(seconds=20.5)
    second = int(clock.now().timestamp())
    events = [bridge.event(text) for text in "一二三"]
    for event in events:
        event["time"] = second
    receiving.take_event(app, events[1], "ws", after_gap=True)
    world.wait(seconds=4)

    assert bridge.texts() == ["收到：在吗", "收到：一\n二\n三"]


def test_nothing_from_before_the_first_connection_is_answered(world, bridge):
    bridge.event("以前的话")
    world.jump(seconds=5)
    world.tick(WATCH)
    world.wait(seconds=5)

    assert bridge.sent == []


def test_a_post_that_was_lost_without_a_sign_is_found_within_a_minute(world, bridge):
    for tick in range(6):
        if tick == 2:
            bridge.event("丢了的", 30003)
        world.tick(WATCH)
        world.wait(seconds=20)

    assert bridge.texts(30003) == ["收到：丢了的"]


@pytest.mark.parametrize(
    "shut", [{"enabled": False}, {"qq": {"allowedUsers": []}}, {"qq": {"enabled": False}}]
)
def test_what_she_was_set_to_ignore_is_not_answered_later(world, bridge, shut):
    world.tick(WATCH)
    world.configure(**shut)
    world.emit(bridge.event("在吗", 30003))
    world.tick(WATCH)
    world.jump(minutes=5)
    world.configure(enabled=True, qq={"enabled": True, "allowedUsers": "*"})
    world.tick(WATCH)
    world.wait(seconds=5)

    assert bridge.sent == []


def test_a_new_accounts_old_chats_are_not_answered(world, bridge):
    world.tick(WATCH)
    bridge.event("和上一任号主说的")
    world.jump(minutes=5)
    bridge.account = 20003
    world.tick(WATCH)
    world.wait(seconds=5)

    assert bridge.sent == []


def test_a_logout_shows_and_the_reminder_comes_once_on_her_return(world, bridge, hears):
    world.post("/tasks", text="吃药", when="明天早上8点")
    world.jump("2026-03-11 02:00")
    bridge.online = False
    hears(bridge.notice("bot_offline"))
    assert world.get("/qq/status")["online"] is False
    assert "logged_out" in [trouble["cause"] for trouble in world.get("/state")["troubles"]]

    world.jump("2026-03-11 08:00")
    world.wait(seconds=15)
    world.jump("2026-03-11 13:00")
    bridge.online = True
    world.tick(WATCH)
    world.wait(seconds=15)
    [reminder] = [text for text in bridge.texts() if "吃药" in text]
    assert "08:00" in reminder
    assert world.get("/qq/status")["connected"]


def test_the_status_shows_the_last_event_send_and_failure(world, bridge):
    assert world.get("/qq/status")["problem"] == "not_connected"
    bridge.faults.append("refuse")
    world.qq("在吗")
    world.wait(seconds=61)
    world.tick(WATCH)

    shown = world.get("/qq/status")
    assert (shown["connected"], shown["transport"], shown["account"]) == (True, "http", "20002")
    assert shown["lastEvent"] == shown["lastFailure"] < shown["lastSend"]


def test_the_connection_test_names_what_is_wrong(world, any_bridge):
    def problem():
        trial = world.post("/qq/test")
        assert bool(trial["message"]) == bool(trial["problem"])
        return trial["problem"]

    assert problem() == "no_events"
    world.flask.test_client().post("/qq/event?token=stale", json={})
    assert problem() == "wrong_route_token"
    world.qq("在吗")
    assert problem() == ""
    any_bridge.online = False
    assert problem() == "logged_out"
    world.configure(qq={"accessToken": "stale"})
    assert problem() == "bad_token"
    with FakeBridge() as other:
        other.serve = lambda exchange: exchange.answer(b"<html>", 404)
        world.configure(qq={"apiBase": other.url})
        assert problem() == "not_a_bridge"
    assert problem() == "not_connected"
    world.configure(qq={"enabled": False})
    assert problem() == "off"


def test_the_values_to_paste_are_right_for_each_place(world):
    setup = world.post("/qq/setup")
    addresses = {one["place"]: one for one in setup["addresses"]}

    assert setup["token"] == ROUTE_TOKEN
    assert addresses["same_host"]["socketUrl"] == "ws://127.0.0.1:4399/qq/ws"
    assert addresses["compose"]["eventUrl"] == "http://api:4399/qq/event"
    assert "FATFISH_HOST" in addresses["docker"]["note"]


def test_a_code_binds_the_owner_once(world, model):
    world.configure(qq={"allowedUsers": []})
    code = world.post("/qq/bind")["code"]
    full_width = "".join(chr(ord(digit) + 0xFEE0) for digit in code)

    assert "绑定好" in world.qq(f"绑定 {full_width}", 30003)[0]
    assert world.qq(code, 40004) == []
    assert world.get("/config")["identity"]["ownerQQ"] == [str(OWNER_QQ), "30003"]
    assert not model.saw(code)


def test_a_code_cannot_be_guessed_at_used_in_a_group_or_used_late(world):
    code = world.post("/qq/bind")["code"]
    for guess in range(1, 6):
        world.qq(f"{(int(code) + guess) % 10**8:08}", 30003)
    world.qq(code, 30003)
    world.qq(code, 40004, 50005)
    world.jump(minutes=11)
    world.qq(code, 40004)

    assert world.get("/config")["identity"]["ownerQQ"] == [str(OWNER_QQ)]


def test_while_nobody_talks_next_to_no_history_is_read(world, any_bridge):
    def pass_minutes(minutes):
        for _ in range(3 * minutes):
            world.tick(WATCH)
            world.wait(seconds=20)

    world.qq("晚安")
    pass_minutes(4)
    any_bridge.calls.clear()
    pass_minutes(5)

    read = sum(params["count"] for action, params in any_bridge.calls if "history" in action)
    assert read <= (0 if any_bridge.flavour.has_recent_contacts else 25)


def test_a_second_account_is_turned_away_and_named(world, bridge):
    world.qq("在吗")
    to_other = bridge.event("你是谁") | {"self_id": 20003}
    in_group = bridge.event("小鱼，在吗", 30003, 50005)

    assert world.emit(to_other).status_code == 422
    world.emit(in_group)
    world.emit(in_group | {"self_id": 20003, "message_id": 7})
    world.work()
    assert bridge.texts() == ["收到：在吗"] and len(bridge.texts(50005)) == 1
    assert world.get("/qq/status")["otherAccount"] == "20003"
    assert "20003" in str(world.get("/doctor"))


def test_a_bridge_that_logs_in_anew_is_heard_at_once(world, bridge):
    world.qq("在吗")
    bridge.account = 20003

    assert world.qq("换号啦") == ["收到：换号啦"]


def test_a_second_account_takes_over_only_after_hers_has_stayed_away(world, app):
    def is_admitted(account):
        with suppress(accounts.OtherAccount):
            accounts.admit(app, str(account))
            return True

    world.configure(qq={"apiBase": ""})
    assert is_admitted(SELF_QQ)
    with relay.Outlet(app, write=lambda frame: False):
        assert not is_admitted(20003)
    world.jump(hours=1)
    assert not is_admitted(20003) and is_admitted(SELF_QQ)

    world.jump(hours=1)
    assert not is_admitted(20003)
    world.jump(minutes=2)
    assert is_admitted(20003)
