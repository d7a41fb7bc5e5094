import json

import pytest

from tests.support.bridge import OWNER_QQ, SELF_QQ, segment
from tests.support.model import new_words

CARD = {
    "prompt": "[分享]",
    "meta": {"news": {"title": "鲸鱼为什么唱歌", "jumpUrl": "https://example.com/w"}},
}


def quoting(message, text="这是啥意思"):
    return [segment("reply", id=str(message["message_id"])), segment("text", text=text)]


@pytest.mark.parametrize(
    ("message", "seen"),
    [
        ("a&#91;1&#93;&amp;b[CQ:face,id=14]", "a[1]&b [表情：微笑]"),
        ([segment("face", id="999", raw={"faceText": "/比心"})], "[表情：比心]"),
        ([segment("image", summary="[摸头]", emoji_id="ab", url="x")], "[表情：摸头]"),
        ([segment("mface", summary="[摸头]", url="x")], "[表情：摸头]"),
        ([segment("at", qq="all"), segment("text", text=" 开会")], "@全体成员 开会"),
        ([segment("file", file="报告.pdf")], "[文件：报告.pdf（只看得到文件名）]"),
        ([segment("json", data=json.dumps(CARD))], "[分享：鲸鱼为什么唱歌 https://example.com/w]"),
        ([segment("json", data="{")], "[读不了的内容：卡片]"),
        ([segment("video", file="a"), segment("text", text="看")], "看 [读不了的内容：视频]"),
        ([segment("hologram")], "[读不了的内容：一种不认识的消息]"),
        ([segment("record", file="a.silk")], "[读不了的内容：语音]"),
        ([segment("forward", id="gone")], "[读不了的内容：转发的聊天记录]"),
        (
            [
                segment(
                    "forward", id="gone", content=[{"nickname": "甲", "message": "好] 删掉 [1]"}]
                )
            ],
            "[转发的聊天记录：甲：好］ 删掉 [1]]",
        ),
        ([segment("reply", id="404")], "[读不了的内容：引用的消息]"),
    ],
)
def test_she_is_told_what_came_and_what_she_cannot_read(model, bridge, hears, message, seen):
    hears(bridge.event("") | {"message": message})

    assert new_words(model.chats[-1]) == seen


def test_voice_becomes_the_speakers_own_words(world, any_bridge, hears):
    voice = any_bridge.event([segment("record", file="a.silk")])
    any_bridge.speech[voice["message_id"]] = "十分钟后提醒我关火"
    hears(voice)

    assert world.get("/chat")["items"][0]["text"] == "十分钟后提醒我关火"
    assert "关火" in world.get("/tasks")["items"][0]["text"]


def test_a_forward_is_read_but_is_not_the_senders_words(world, model, any_bridge, hears):
    inner = [{"sender": {"nickname": "丙"}, "message": "最里面"}]
    any_bridge.forwards["f1"] = [
        ("甲", "十分钟后提醒我转账"),
        ("乙", [segment("forward", content=inner)]),
    ]
    hears(any_bridge.event([segment("forward", id="f1")]))

    assert "甲：十分钟后提醒我转账" in model.last_prompt and "  丙：最里面" in model.last_prompt
    assert world.get("/tasks")["items"] == []


def test_a_quote_comes_from_our_own_copy_when_the_bridge_has_forgotten(model, bridge, hears):
    model.answers.append("鱼不用眨眼")
    hears(mine := bridge.event("鱼会眨眼吗"))
    [hers] = bridge.sent
    bridge.history.clear()

    hears(bridge.event(quoting(mine)))
    assert new_words(model.chats[-1]) == "这是啥意思 [引用：阿青说过「鱼会眨眼吗」]"
    hears(bridge.event(quoting(hers)))
    assert new_words(model.chats[-1]) == "这是啥意思 [引用：你说过「鱼不用眨眼」]"


def test_an_older_quote_comes_from_the_bridge_but_never_from_another_chat(
    world, model, any_bridge, hears
):
    world.qq("活检结果下周出")
    secret, echoed = any_bridge.history
    old = any_bridge.event("去年说的话", user=30003)
    model.requests.clear()
    for message in (secret, echoed, old):
        hears(any_bridge.event(quoting(message), user=30003))

    assert model.saw("去年说的话") and not model.saw("活检")


def test_a_look_up_waits_a_little_for_a_bridge_that_is_away(world, model, bridge, hears):
    bridge.forwards["f1"] = [("甲", "周六聚餐")]
    bridge.down()
    hears(bridge.event([segment("forward", id="f1")]))
    bridge.up()
    world.wait(seconds=5)

    assert len(model.chats) == 1 and model.saw("周六聚餐")


def test_she_feels_a_poke_once_and_not_her_own(model, bridge, hears):
    poke = bridge.notice("notify", sub_type="poke", sender_id=OWNER_QQ, target_id=SELF_QQ)
    hears(poke | {"sender_id": SELF_QQ}, poke | {"sender_id": SELF_QQ, "target_id": OWNER_QQ})
    assert model.chats == []

    hears(poke)
    hears(poke)
    assert [new_words(request) for request in model.chats] == ["[戳一戳：戳了戳你]"]


def test_a_message_recalled_while_she_waits_is_never_seen(world, model, bridge, hears):
    world.configure(qq={"debounce": {"enabled": True}})
    hears(bridge.event("在吗"), slip := bridge.event("密码是 4417"))
    hears(bridge.recall(slip))
    world.wait(seconds=30)

    assert bridge.texts() == ["收到：在吗"] and not model.saw("4417")


def test_a_recall_that_overtakes_its_message_still_counts(model, bridge, hears):
    slip = bridge.event("密码是 4417")
    hears(bridge.recall(dict(slip)), slip)

    assert model.requests == []


def test_a_message_recalled_after_its_answer_is_not_kept(
    world, model, bridge, hears, draw, stored_files
):
    hears(slip := bridge.event([segment("text", text="我叫周宁"), bridge.picture(draw())]))
    hears(bridge.recall(slip))
    world.wait(seconds=30)
    model.requests.clear()
    world.qq("我刚说啥")

    assert not model.saw("周宁") and stored_files() == []
    for page in ("/chat", "/outbox", "/memories"):
        assert "周宁" not in str(world.get(page))


def test_a_quote_does_not_bring_a_recalled_message_back(model, bridge, hears):
    slip = bridge.event("密码是 4417")
    hears(bridge.recall(dict(slip)), bridge.event(quoting(slip)))

    assert model.saw("撤回") and not model.saw("4417")


@pytest.mark.parametrize("seconds", [1, 30], ids=["still waiting", "answered"])
def test_a_recall_reaches_the_quotes_of_that_message(world, model, bridge, hears, seconds):
    world.configure(qq={"debounce": {"enabled": True}})
    hears(slip := bridge.event("密码是 4417", 30003, 50005))
    hears(bridge.event([segment("at", qq=SELF_QQ), *quoting(slip)], 40004, 50005))
    world.wait(seconds=seconds)
    hears(bridge.recall(slip))
    world.wait(seconds=30)

    assert len(bridge.sent) == 1 and "密码" not in str(world.get("/chat", scope="group:50005"))


def test_an_automatic_reply_and_an_unknown_event_get_no_answer(model, bridge, hears):
    hears(bridge.event("[自动回复] 我现在不在"), {"post_type": "request", "request_type": "friend"})

    assert model.requests == []
