"""The scan and the long poll: whatever ends it, what WeChat can replay is answered once."""

import threading
from contextlib import contextmanager

import pytest

from fatfish.channels import listening
from fatfish.core import jobs, outage
from fatfish.core.settings.link import LISTEN
from tests.support.net import eventually
from tests.support.settings import aimed_at
from tests.support.wechat import TOKEN, FakeWeChat


def poll(world, digits=""):
    return world.post("/links/wechat/poll", digits=digits)["state"]


@contextmanager
def listener(world):
    """One run of the real listener, in a thread. The block must make it end."""
    with world.app.change() as change:
        change.owe(LISTEN, "wechat")
    arguments = world.app, LISTEN, "wechat", listening.listen
    thread = threading.Thread(target=jobs.run, args=arguments, daemon=True)
    thread.start()
    yield
    thread.join(20)
    assert not thread.is_alive()


def test_the_scanner_becomes_the_owner(world, wechat, write):
    world.api.delete("/links/wechat")
    world.post("/links/wechat/code")
    assert poll(world) == "waiting"
    wechat.status, wechat.digits = "confirmed", "42"

    assert [poll(world), poll(world, "41"), poll(world, "４２")] == [*["needs_digits"] * 2, "done"]
    assert write("在吗") == ["收到：在吗"]
    assert write("在吗", person="another@im.wechat") == []
    assert TOKEN not in str(world.get("/config")) and wechat.agents == {"FatFish"}


@pytest.mark.parametrize(
    ("status", "state"), [("expired", "expired"), ("verify_code_blocked", "refused")]
)
def test_a_code_that_ended_links_nothing(world, wechat, status, state):
    world.api.delete("/links/wechat")
    world.post("/links/wechat/code")
    wechat.status = status

    assert poll(world) == state and not world.app.settings.wechat.is_on


def test_a_break_a_repeat_and_nonsense_lose_and_double_nothing(world, wechat):
    first = wechat.message("一")
    wechat.messages += [first, None, {**first, "message_id": 1, "item_list": 5}]
    with listener(world):
        eventually(lambda: wechat.cursors == [0, 3])
        world.work()
        wechat.drops = 1
        wechat.messages += [first, wechat.message("二")]
    assert outage.current(world.app, "wechat") is None

    with listener(world):
        eventually(lambda: wechat.cursors == [0, 3, 3, 5])
        world.work()
        world.configure(wechat={"enabled": False})

    assert wechat.texts() == ["收到：一", "收到：二"]


def test_a_revoked_link_is_named_and_a_new_scan_sends_what_waited(world, wechat, write):
    wechat.token = "another"
    assert write("在吗") == []
    with listener(world):
        pass
    world.wait(seconds=20)
    assert "重新扫码" in str(world.get("/links")) and wechat.calls["sendmessage"] == 1

    world.post("/links/wechat/code")
    wechat.status = "confirmed"
    assert poll(world) == "done"
    world.wait(seconds=10)

    assert wechat.texts() == ["收到：在吗"]


def test_a_kill_loses_and_doubles_nothing(instance, model, bridge):
    with FakeWeChat() as wechat:
        instance.up()
        instance.post("/config", **aimed_at(model, bridge), wechat=wechat.settings())
        wechat.messages.append(first := wechat.message("一"))
        eventually(wechat.texts)

        instance.kill()
        wechat.messages += [first, wechat.message("二")]
        instance.up()

        eventually(lambda: any("二" in text for text in wechat.texts()))
        assert wechat.texts() == ["收到：一", "收到：二"]


def test_a_long_gap_is_told_of_once(world, wechat):
    for number, minutes in enumerate([0, 30, 1], 1):
        world.jump(minutes=minutes)
        wechat.messages.append(wechat.message(f"第{number}句"))
        with listener(world):
            eventually(lambda number=number: number in wechat.cursors)
            wechat.drops = 1
            wechat.messages.append(None)
        wechat.messages.pop()
        world.work()

    assert str(world.get("/chat")).count("可能没收到") == 1
