import logging
from itertools import pairwise

import pytest

from fatfish.channels.onebot import bridge as api
from fatfish.channels.onebot import status
from tests.support.bridge import OWNER_QQ


def states(world):
    return [row["state"] for row in world.get("/outbox")["items"]][::-1]


def actions(bridge):
    return [action for action, _ in bridge.calls]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("<think>他在试探我</think>好呀", "好呀"),
        ("先写<think>再写正文", "先写<think>再写正文"),
        ("好呀[表情包：一只猫]", "好呀"),
        ("今天也要好好吃饭。\n今天也要好好吃饭。", "今天也要好好吃饭。"),
        ("看![](/home/me/.ssh/id_rsa)![](C:\\Users\\me\\a b.png)", "看"),
        ("![](file:///etc/passwd)", "（这张图我发不了）"),
        ("[CQ:at,qq=all]看[CQ:image,file=file:///etc/passwd]", "看"),
        ("写 `[CQ:at,qq=all]`", "写 [CQ:at,qq=all]"),
        ("**好**的\n\n# 第二段", "好的\n\n第二段"),
    ],
)
def test_whatever_the_model_writes_the_chat_gets_one_text(world, model, bridge, written, shown):
    model.answers.append(written)
    world.qq("在吗")

    assert [message["message"] for message in bridge.sent] == [
        [{"type": "text", "data": {"text": shown}}]
    ]
    assert actions(bridge) == ["send_private_msg"]


def test_a_providers_error_reaches_neither_chat_nor_log(world, model, bridge, caplog):
    caplog.set_level(logging.DEBUG, "fatfish")
    for model.failure in (401, 400):
        world.qq("在吗")
        world.wait(seconds=70)

    assert bridge.texts() and "sk-" not in f"{bridge.texts()} {caplog.text}"


def test_bubbles_come_with_typing_and_pauses(world, model, bridge):
    world.configure(qq={"pacing": {"enabled": True}})
    model.answers.append("在呢\n刚睡醒\n怎么啦")

    assert world.qq("在吗") == ["在呢"]
    assert actions(bridge)[-2:] == ["send_private_msg", "set_input_status"]
    world.wait(seconds=5)
    assert bridge.texts() == ["在呢", "刚睡醒", "怎么啦"]


def test_she_does_not_type_while_she_waits_for_more(world, model, bridge):
    world.configure(qq={"pacing": {"enabled": True}, "debounce": {"enabled": True}})
    world.qq("在吗")
    world.wait(seconds=6)

    assert actions(bridge) == []


def test_after_an_outage_rows_leave_paced(world, app, bridge):
    world.configure(qq={"pacing": {"enabled": True}})
    bridge.down()
    for user in range(30001, 30006):
        world.qq("在吗", user)
    bridge.up()
    world.wait(seconds=8)

    times = sorted(
        float(app.db.hget(f"ff:row:{row['id']}", "tried_at"))
        for row in world.get("/outbox")["items"]
    )
    assert states(world) == ["sent"] * 5
    assert all(later - earlier > 0.49 for earlier, later in pairwise(times))


def test_a_timeout_is_unknown_and_the_history_settles_it(world, any_bridge):
    any_bridge.faults.append("time_out")
    world.qq("记得带伞")
    assert states(world) == ["unknown"]

    world.wait(seconds=3)
    assert (any_bridge.texts(), states(world)) == (["收到：记得带伞"], ["sent"])


@pytest.mark.parametrize("seconds", [0, 540])
def test_the_echo_settles_a_send_however_late_it_comes(world, bridge, hears, seconds):
    bridge.has_history = False
    bridge.faults.append("time_out")
    world.qq("在吗")
    world.wait(seconds=seconds)
    hears(bridge.sent[0] | {"message": "别的话", "message_id": 7})
    assert states(world) == ["unknown"]

    hears(bridge.sent[0])
    assert states(world) == ["sent"] and len(bridge.sent) == 1
    assert world.get("/state")["unsent"] == 0


def test_a_silent_logout_uses_up_no_tries(world, bridge):
    bridge.online = False
    world.qq("在吗")
    world.wait(seconds=20)

    assert world.get("/qq/status")["problem"] == "logged_out"
    assert [row["attempts"] for row in world.get("/outbox")["items"]] == [0]
    assert actions(bridge).count("send_private_msg") == 1
    bridge.online = True
    world.wait(seconds=3)
    assert bridge.texts() == ["收到：在吗"]


def test_who_uses_the_socket_sends_nothing_to_the_usual_address(world, app, bridge, monkeypatch):
    monkeypatch.setattr(api, "USUAL_API_BASE", bridge.url)
    world.emit(bridge.event("在吗", OWNER_QQ))
    with app.change() as change:
        status.note_event(change, "ws")
    world.work()

    assert (bridge.calls, states(world)) == ([], ["queued"])
