"""Messages in and out."""

import io
from datetime import timedelta

import pytest
from PIL import Image

from fatfish.care import heartbeat, store
from fatfish.care.reasons import Silence
from fatfish.channels.qqbot import receiving
from fatfish.core import clock, journal
from fatfish.core.scope import OWNER as OWNERS_SCOPE
from fatfish.core.scope import Chat, Scope
from fatfish.core.store import due_key
from fatfish.outbox import post, rows
from tests.support.model import calls, new_words
from tests.support.outside import FakeOutside
from tests.support.qqbot import FRIEND, GROUP, OWNER

CHAT = Chat(f"qqbot:private:{OWNER}")


def tell(world, *texts):
    for text in texts:
        with world.app.change() as change:
            post.tell_owner(world.app, change, text)
        world.work()


def last_row(world):
    return rows.newest(world.app, 1)[0]


def png():
    Image.new("RGB", (8, 8), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def test_a_repeated_event_is_answered_once(world, tencent):
    event = tencent.message("在吗")
    for _ in range(2):
        receiving.take_event(world.app, *event)
        world.work()

    assert tencent.texts() == ["收到：在吗"]
    assert (tencent.sent[0]["msg_id"], tencent.sent[0]["msg_seq"]) == (event[1]["id"], 1)


def test_others_are_ignored_until_let_in_and_then_have_their_own_scope(world, write, model):
    write("记住我的密码是鲸落")
    assert write("你好", FRIEND) == []

    world.configure(qqbot={"others": True})

    assert write("你好", FRIEND) == ["收到：你好"]
    assert "鲸落" not in str(model.requests[-1])
    assert len(journal.latest(world.app, Scope(f"person:qqbot:{FRIEND}"), 9)) == 2


def test_a_group_opens_when_the_owner_calls_her_there(world, write, model):
    write("记住我的密码是鲸落")
    assert write("你好", FRIEND, GROUP) == []

    assert len(write("大家好", OWNER, GROUP)) == 1
    assert "(主人)" in new_words(model.requests[-1])
    assert len(write("你好", FRIEND, GROUP)) == 1
    assert "鲸落" not in str(model.requests[-1])

    world.configure(qqbot={"groups": "off"})
    assert write("还在吗", OWNER, GROUP) == []


def test_a_reminder_in_a_group_names_who_asked(world, tencent, write):
    world.configure(qqbot={"groups": "all"})
    write("10分钟后提醒我关火", FRIEND, GROUP, author={"member_openid": FRIEND, "username": "阿明"})

    world.wait(minutes=11)

    assert tencent.texts(GROUP)[-1].startswith("@阿明 ") and "msg_id" not in tencent.sent[-1]


def test_she_reads_pictures_voice_faces_and_quotes(world, tencent, write, model):
    tencent.pictures["/cat"] = png()
    write("看", attachments=[{"content_type": "image/png", "url": f"{tencent.url}/cat"}])
    assert any("data:image/" in str(request) for request in model.requests)

    assert "打不开" in write("", attachments=[{"content_type": "image/png", "url": tencent.url}])[0]
    voice = {"content_type": "voice", "asr_refer_text": "我到家了", "filename": None}
    assert "我到家了" in write("", attachments=[voice])[0]
    assert write('哼<faceType=1,faceId="5",ext="eyJ0ZXh0Ijoi5rWB5rOqIn0=">') == ["收到：哼[流泪]"]
    assert "明天见" in write("这句", message_type=103, msg_elements=[{"content": "明天见"}])[0]


@pytest.mark.parametrize(
    "data", [None, [], {}, {"id": "1", "author": {}}, {"id": "1", "author": {"user_openid": "a:b"}}]
)
def test_an_event_that_cannot_be_read_is_passed_over(world, tencent, data):
    world.configure(qqbot={"others": True})
    for kind in ("C2C_MESSAGE_CREATE", "C2C_MSG_REJECT", "NEW_KIND"):
        receiving.take_event(world.app, kind, data)
    world.work()

    assert tencent.sent == []


def test_she_sends_a_sticker_as_an_upload_and_markup_as_text(world, tencent, write, model):
    model.answers += ["![](开心)", "来<qqbot-at-everyone />"]

    assert write("笑一个") == ["[media]"]
    kind, data = tencent.files[tencent.sent[0]["media"]["file_info"]]
    assert kind == 1 and data.startswith(b"\x89PNG")
    assert "<" not in write("叫大家")[0]


@pytest.mark.parametrize(("mishaps", "arrives"), [([], "[media]"), ([40034004], "晚安")])
def test_her_voice_goes_as_an_upload_or_else_as_text(
    world, tencent, write, model, mishaps, arrives
):
    with FakeOutside() as speech:
        world.configure(voice={"baseUrl": speech.url, "apiKey": "sk-voice"})
        model.answers += [calls("fish_speak", text="晚安"), ""]
        tencent.mishaps += mishaps

        assert write("想听你说晚安") == [arrives]
    [(kind, data)] = tencent.files.values()
    assert kind == 3 and data.startswith(b"RIFF")


def test_typing_and_her_bubbles_fit_the_four_replies(world, tencent, model):
    world.configure(qqbot={"pacing": {"enabled": True}})
    model.answers += ["一\n二\n三\n四\n五"]
    receiving.take_event(world.app, *tencent.message("数数"))

    first = {f"delivery.qqbot-typing {OWNERS_SCOPE} {CHAT}": 0}  # a real model takes a while
    world.app.db.zadd(due_key("delivery.qqbot-typing"), first)
    world.wait(seconds=20)

    assert [one["msg_seq"] for one in (*tencent.typing, *tencent.sent)] == [1, 2, 3, 4]
    assert "".join(tencent.texts()).replace("\n", "") == "一二三四五"


def test_with_no_reply_left_she_writes_unasked(world, tencent, write):
    write("在吗")
    tell(world, "二", "三", "四", "五")
    write("又来了")
    tencent.mishaps += [40034005]
    tell(world, "腾讯说过期了")

    assert ["msg_id" in one for one in tencent.sent] == [True] * 4 + [False, True, False]


@pytest.mark.parametrize("mishap", ["lost", "unconfirmed"])
def test_a_reply_with_no_answer_arrives_once(world, tencent, write, mishap):
    tencent.mishaps += [mishap]
    write("在吗")
    write("喂")
    world.wait(seconds=30)

    assert tencent.texts() == ["收到：在吗", "收到：喂"]
    assert {row.state for row in rows.newest(world.app, 9)} == {"sent"}


def test_a_send_in_doubt_that_cannot_be_repeated_safely_is_shown(world, tencent, write):
    tencent.mishaps += ["unconfirmed"]
    tell(world, "没人问")
    world.wait(minutes=1)
    assert last_row(world).state == "unknown"

    tencent.mishaps += ["unconfirmed", 40034005]
    write("在吗")
    world.wait(minutes=1)
    assert last_row(world).state == "unknown"
    assert tencent.texts() == ["没人问", "收到：在吗"]


def test_moderation_is_named_and_not_tried_again(world, tencent, write):
    tencent.mishaps += [40034006]
    write("在吗")
    world.wait(minutes=5)

    [row] = world.get("/outbox")["items"]
    assert row["state"] == "failed" and "moderation" in row["error"] and "审核" in row["errorZh"]
    assert tencent.calls["messages"] == 1


def test_she_keeps_to_twenty_unasked_in_a_minute_and_loses_none(world, tencent):
    tell(world, *map(str, range(21)))
    assert tencent.calls["messages"] == 20 and "quota" in last_row(world).error

    world.wait(seconds=70)
    assert tencent.texts() == list(map(str, range(21)))


def test_a_long_outage_uses_up_no_quota(world, tencent, write):
    write("一")
    tencent.down()
    write("二")
    world.wait(minutes=2)
    tencent.up()
    world.wait(seconds=10)
    assert (tencent.texts()[1:], tencent.sent[-1]["msg_seq"]) == (["收到：二"], 1)

    world.jump(hours=2)
    tencent.down()
    tell(world, "三")
    world.wait(minutes=2)
    assert last_row(world).error == ""


def test_she_can_be_asked_elsewhere_to_write_on_qq(world, tencent, model):
    model.answers += [calls("fish_say", text="带伞"), "发啦"]
    world.chat("发到 QQ 上")

    assert tencent.texts() == ["带伞"]


def test_a_stale_token_is_renewed(tencent, write):
    write("一")
    tencent.tokens.clear()

    assert write("二") == ["收到：二"]


def test_a_revoked_bot_is_named_and_its_replies_wait_for_a_new_scan(world, tencent, write):
    write("一")
    tencent.revoke()
    write("二")
    world.wait(seconds=30)
    assert "重新扫码" in world.get("/state")["troubles"][0]["message"]
    assert tencent.calls["getAppAccessToken"] == 2

    world.post("/links/qqbot/code")
    tencent.scan()
    world.post("/links/qqbot/poll")
    world.wait(seconds=10)

    assert tencent.texts() == ["收到：一", "收到：二"]
    assert world.get("/state")["troubles"] == []


def test_one_who_has_switched_her_messages_off_is_reached_only_by_a_reply(world, write):
    def reaches(**span):
        return world.app.channel(CHAT).reaches(world.app, CHAT, clock.now() + timedelta(**span))

    receiving.take_event(world.app, "C2C_MSG_REJECT", {"openid": OWNER})
    write("在吗")
    assert reaches(minutes=30) and not reaches(hours=2)

    receiving.take_event(world.app, "C2C_MSG_RECEIVE", {"openid": OWNER})
    assert reaches(hours=2)


def test_she_speaks_first_there_unless_that_is_switched_off(world, tencent):
    def way():
        return heartbeat.outlook(world.app, store.load(world.app)).way

    world.configure(schedule={"proactiveChannel": "qq"})
    assert way() == CHAT

    receiving.take_event(world.app, "C2C_MSG_REJECT", {"openid": OWNER})
    assert way() is Silence.NO_WAY
