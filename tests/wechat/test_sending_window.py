"""What she reads and sends, and what she does once WeChat lets her send no more."""

import io

import pytest
from PIL import Image

from fatfish.core.scope import Chat
from fatfish.outbox import post
from tests.support.bridge import OWNER_QQ
from tests.support.wechat import OWNER

WARNING = "没法准时送到"


def rung(texts):
    return sum("关火" in text and "收到" not in text and "记下" not in text for text in texts)


def tell(world, times):
    for number in range(times):
        with world.app.change() as change:
            post.tell_owner(world.app, change, f"通知{number}")
        world.work()


def test_she_reads_pictures_voice_and_quotes(world, wechat, write, model):
    Image.new("RGB", (8, 8), "red").save(png := io.BytesIO(), "PNG")
    write("看", wechat.picture(png.getvalue()))
    assert "data:image" in str(model.chats[-1])
    assert "打不开" in write(wechat.picture(b"no picture"))[0]
    assert "吃了吗" in write({"type": 3, "voice_item": {"text": "吃了吗"}})[0]

    quote = {"svr_id": wechat.sent[-1]["message_id"]}
    write({"type": 1, "text_item": {"text": "这句"}, "ref_msg": quote})
    extras = [extra for line in world.get("/chat")["items"] for extra in line["extras"]]
    assert any(one["kind"] == "quote" and "收到" in one["text"] for one in extras)


def test_she_sends_a_sticker_as_wechat_opens_it(wechat, write, model):
    model.answers += ["![](开心)"]

    assert write("笑一个") == ["[image]"] and wechat.sent_picture().startswith(b"\x89PNG")


def test_she_uses_two_bubbles_and_then_one(world, wechat, write):
    world.configure(wechat={"pacing": {"enabled": True}})
    write("一\n二\n三\n四\n五")
    world.wait(seconds=10)
    assert len(wechat.sent) == 2

    tell(world, 2)
    chat = Chat(f"wechat:private:{OWNER}")
    assert len(world.app.channel(chat).shape(world.app, "person:owner", chat, "一\n二")) == 1


def test_an_eleventh_send_waits_for_the_next_message(world, wechat, write):
    write("在吗")
    tell(world, 10)
    assert wechat.calls["sendmessage"] == 10 and "再说一句" in str(world.get("/outbox"))

    write("还在")
    world.wait(minutes=2)
    assert wechat.texts().count("通知9") == 1


def test_a_reminder_past_the_window_is_warned_of_and_waits(world, wechat, write):
    assert WARNING in "".join(write("两天后提醒我关火"))
    world.jump(days=2)
    world.wait(minutes=3)
    world.jump(hours=12)
    world.wait(minutes=12)
    assert rung(wechat.texts()) == 0

    write("回来了")
    world.wait(minutes=2)
    assert rung(wechat.texts()) == 1


@pytest.mark.parametrize(("code", "on_qq", "here"), [(-2, 1, 0), (-99, 0, 1)])
def test_only_a_shut_window_sends_a_reminder_to_another_chat(
    world, wechat, write, bridge, code, on_qq, here
):
    world.configure(qq={"enabled": True})
    assert WARNING not in "".join(write("两小时后提醒我关火"))
    wechat.mishaps += [code]

    world.wait(hours=2, minutes=5)

    assert (rung(bridge.texts(OWNER_QQ)), rung(wechat.texts())) == (on_qq, here)


def test_a_reply_that_got_no_answer_is_not_repeated(world, wechat, write):
    wechat.mishaps += ["unconfirmed"]
    write("在吗")
    world.wait(minutes=5)

    assert wechat.texts() == ["收到：在吗"]
    assert [row["state"] for row in world.get("/outbox")["items"]] == ["unknown"]


@pytest.mark.parametrize(("mishap", "arrivals"), [("unconfirmed", 2), (0, 1)])
def test_a_reminder_in_doubt_says_that_it_may_be_a_repeat(world, wechat, write, mishap, arrivals):
    write("十分钟后提醒我关火")
    before, wechat.mishaps = len(wechat.sent), [mishap]
    world.wait(minutes=15)

    texts = wechat.texts()[before:]
    assert ["再说一遍" in text for text in texts] == [False, True][-arrivals:]
    assert rung(texts) == arrivals and len({one["client_id"] for one in wechat.sent[before:]}) == 1


def test_a_bot_that_never_gets_message_ids_sends_everything_once(world, wechat, write):
    wechat.mishaps += [0] * 3
    write("半小时后提醒我关火")
    world.wait(minutes=32)

    assert {row["state"] for row in world.get("/outbox")["items"]} == {"sent"}
    assert wechat.mishaps == [0]
