"""The connection: whatever ends it, what Tencent can replay is answered once."""

import pytest

from fatfish.core import outage
from tests.support.net import eventually
from tests.support.qqbot import FakeTencent
from tests.support.settings import aimed_at

IDENTIFY, RESUME = 2, 6


def stored(world, tencent):
    return world.app.db.hget("ff:qqbot:session", "number") == str(len(tencent.events))


def greeted(world, tencent, times):
    eventually(lambda: len(tencent.greetings) == times and stored(world, tencent))


@pytest.mark.parametrize("end", ["break", "silence", "reconnect", 4009, 4004])
def test_what_came_while_she_was_away_is_replayed(world, tencent, listener, end):
    tencent.heartbeat_ms = 300 if end == "silence" else 30_000
    with listener():
        greeted(world, tencent, 1)
        tencent.push(*tencent.message("一"))
        greeted(world, tencent, 1)
        if end == "silence":
            tencent.is_deaf = True
        elif end == "reconnect":
            tencent.tell({"op": 7})
        else:
            tencent.hang_up(None if end == "break" else end)
    world.work()
    tencent.heartbeat_ms = 30_000
    tencent.push(*tencent.message("二"))

    with listener():
        greeted(world, tencent, 2)
        world.configure(qqbot={"others": True})
    world.work()

    assert tencent.greetings == [IDENTIFY, RESUME]
    assert tencent.texts() == ["收到：一", "收到：二"]


@pytest.mark.parametrize(("away", "notices"), [(0, 0), (600, 1)])
def test_a_new_session_after_a_gap_is_told_of_once(world, tencent, listener, away, notices):
    with listener():
        greeted(world, tencent, 1)
        tencent.session = "over"
        tencent.hang_up()
    world.jump(seconds=away)
    with listener():
        pass
    with listener():
        greeted(world, tencent, 3)
        tencent.hang_up()
    world.jump(hours=1)
    with listener():
        greeted(world, tencent, 4)
        tencent.hang_up()
    world.work()

    assert tencent.greetings == [IDENTIFY, RESUME, IDENTIFY, RESUME]
    assert ["可能没收到" in text for text in tencent.texts()] == [True] * notices


@pytest.mark.parametrize(("code", "words"), [(4915, "封禁"), (4914, "下架")])
def test_a_refused_bot_is_named_and_left_alone(world, tencent, listener, code, words):
    with listener():
        greeted(world, tencent, 1)
        tencent.hang_up(code)

    assert words in world.get("/state")["troubles"][0]["message"]
    assert world.get("/state")["queues"]["delivery"] == 1  # the alert, and no new connection


def test_an_outage_ends_with_the_next_connection(world, tencent, listener):
    tencent.down()
    with listener():
        pass
    assert outage.current(world.app, "qqbot").cause == "down"

    tencent.up()
    with listener():
        greeted(world, tencent, 1)
        assert outage.current(world.app, "qqbot") is None
        tencent.hang_up()


def test_a_channel_that_is_off_calls_nobody_and_owes_nothing(world, tencent, listener):
    world.configure(qqbot={"enabled": False})
    with listener():
        pass

    assert not tencent.calls and not world.app.db.zcard("ff:jobs:due:delivery")


def test_a_kill_loses_and_doubles_nothing(instance, model, bridge):
    with FakeTencent() as tencent:
        instance.up()
        instance.post("/config", **aimed_at(model, bridge), qqbot=tencent.settings())
        eventually(lambda: tencent.socket)
        first = tencent.message("一")
        tencent.push(*first)
        eventually(tencent.texts)

        instance.kill()
        tencent.push(*first)
        tencent.push(*tencent.message("二"))
        instance.up()

        eventually(lambda: any("二" in text for text in tencent.texts()))
        assert tencent.texts() == ["收到：一", "收到：二"]
        assert tencent.greetings == [IDENTIFY, RESUME]
