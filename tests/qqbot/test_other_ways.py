"""A reminder that cannot leave where it was asked goes another way, once."""

import sys

import pytest

from fatfish.channels.qqbot import receiving
from fatfish.core import outage
from tests.support.bridge import OWNER_QQ
from tests.support.net import Receiver
from tests.support.qqbot import FRIEND, OWNER

ASK = "两小时后提醒我关火"
WARNING = "没法准时送到"


@pytest.fixture
def phone(world):
    with Receiver() as receiver:
        world.configure(alerts={"urls": [receiver.address, f"{receiver.address}/second"]})
        yield receiver


def rung(texts):
    return sum("关火" in text and "收到" not in text and "记下" not in text for text in texts)


def switch_off(world, person=OWNER):
    receiving.take_event(world.app, "C2C_MSG_REJECT", {"openid": person})


def states(world):
    return [task["state"] for task in world.get("/tasks", state="all")["items"]]


def test_it_leaves_where_it_was_asked_when_it_can(world, tencent, bridge, write, phone):
    world.configure(qq={"enabled": True})
    assert WARNING not in "".join(write(ASK))

    world.wait(hours=3)

    assert (rung(tencent.texts()), bridge.texts(OWNER_QQ), phone.messages) == (1, [], [])


@pytest.mark.parametrize("trouble", ["refuses", "is shut", "is away"])
def test_another_channel_comes_before_the_alerts(world, tencent, bridge, write, phone, trouble):
    world.configure(qq={"enabled": True})
    write(ASK)
    if trouble == "refuses":
        tencent.mishaps += [40054013]
    elif trouble == "is shut":
        switch_off(world)
    else:
        tencent.down()

    world.wait(hours=2, minutes=1)
    assert rung(bridge.texts(OWNER_QQ)) == 1
    if trouble == "is away":
        tencent.up()
    world.wait(hours=1)

    assert (rung(tencent.texts()), rung(bridge.texts(OWNER_QQ)), rung(phone.messages)) == (0, 1, 0)
    assert states(world) == ["sent"]


def test_with_every_channel_in_trouble_one_alert_address_gets_it(world, tencent, bridge, phone):
    world.configure(qq={"enabled": True})
    world.qq(ASK)
    bridge.down()
    tencent.mishaps += [40034105]

    world.wait(hours=2, minutes=1)
    bridge.up()
    world.wait(hours=1)

    assert (rung(tencent.texts()), rung(bridge.texts(OWNER_QQ)), rung(phone.messages)) == (0, 0, 1)
    assert states(world) == ["sent"]


def test_one_that_was_being_sent_as_its_channel_went_away_moves_too(world, bridge, phone):
    world.qq(ASK)
    bridge.faults.append("lose_message")
    world.wait(hours=2, seconds=1)
    bridge.down()

    world.wait(minutes=2)
    assert rung(phone.messages) == 1 and states(world) == ["sent"]
    bridge.up()
    world.wait(minutes=5)
    assert [one for one in bridge.history if "到点啦" in str(one)] == []


@pytest.mark.parametrize("alert_status", [200, 500])
def test_what_moderation_refused_goes_to_no_other_chat(
    world, tencent, bridge, write, phone, alert_status
):
    world.configure(qq={"enabled": True})
    write(ASK)
    tencent.mishaps += [40034006]
    phone.status = alert_status

    world.wait(hours=6)

    assert "关火" not in "".join(bridge.texts(OWNER_QQ)) and rung(tencent.texts()) == 0
    assert rung(phone.messages) == (alert_status == 200)
    assert rung(line["text"] for line in world.get("/chat")["items"] if line["kind"] == "reminder")


def test_a_short_outage_is_waited_out(world, tencent, write, phone):
    write(ASK)
    tencent.down()
    world.wait(hours=2, seconds=15)
    tencent.up()
    world.wait(minutes=2)

    assert (rung(tencent.texts()), phone.messages) == (1, [])


def test_it_returns_to_its_channel_if_the_alert_fails(world, tencent, write, phone):
    write(ASK)
    tencent.down()
    phone.status = 500
    world.wait(hours=2, minutes=1)
    tencent.up()
    write("我回来了")
    world.wait(minutes=5)

    assert rung(tencent.texts()) == 1 and states(world) == ["sent"]


def test_another_persons_reminder_never_takes_the_owners_ways(world, tencent, bridge, write, phone):
    world.configure(qq={"enabled": True}, qqbot={"others": True})
    switch_off(world, FRIEND)
    said = "".join(write(ASK, FRIEND))
    tencent.mishaps += [40054013] * 8

    world.wait(hours=3)

    assert WARNING in said and "控制台" not in said
    assert (bridge.texts(OWNER_QQ), phone.messages) == ([], [])


def test_she_says_so_as_she_takes_one_that_has_no_way(world, write):
    switch_off(world)

    assert WARNING not in "".join(write("十分钟后提醒我收衣服"))
    assert "".join(write(ASK)).count(WARNING) == 1
    assert WARNING not in "".join(write("好的"))


def test_she_says_so_with_no_model_too(world, write, model):
    switch_off(world)
    model.failure = 503
    write(ASK)
    world.wait(minutes=1)
    model.failure = None
    world.wait(minutes=1)

    assert str(world.get("/chat")).count(WARNING) == 1


def test_an_alert_address_is_a_way(world, write, phone):
    switch_off(world)

    assert WARNING not in "".join(write(ASK))


def test_what_waited_for_a_deleted_bot_leaves_by_the_new_one(world, tencent, write):
    write(ASK)
    tencent.revoke()
    write("还在吗")
    world.wait(hours=2, minutes=1)
    before = tencent.texts()

    world.post("/links/qqbot/code")
    tencent.scanner = "D4" * 16  # a new bot gives everyone a new id
    tencent.scan()
    world.post("/links/qqbot/poll")
    world.wait(minutes=5)

    arrived = tencent.texts(tencent.scanner)
    assert tencent.texts() == before
    assert rung(arrived) == 1 and arrived.count("收到：还在吗") == 1
    assert not any("msg_id" in one for one in tencent.sent if one["to"] == tencent.scanner)
    assert states(world) == ["sent"]


def test_a_revoked_bot_is_no_way(world, tencent):
    outage.report(world.app, "qqbot", "down")
    world.chat(ASK)
    assert WARNING not in str(world.get("/chat"))

    outage.report(world.app, "qqbot", "bad_key")
    world.chat("三小时后提醒我收衣服")
    assert WARNING in str(world.get("/chat"))


def test_an_alert_address_is_no_way_without_apprise(world, write, phone, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    switch_off(world)

    assert WARNING in "".join(write(ASK))


@pytest.mark.parametrize(("minutes", "marks"), [(10, [False]), (90, [False, True])])
def test_only_a_reminder_with_no_seat_is_repeated_and_says_so(
    world, tencent, write, minutes, marks
):
    write(f"{minutes}分钟后提醒我关火")
    before, tencent.mishaps = len(tencent.sent), ["unconfirmed"]
    world.wait(minutes=minutes + 2)

    assert ["再说一遍" in text for text in tencent.texts()[before:]] == marks
