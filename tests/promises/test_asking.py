"""Asking for a reminder in chat, with a model that helps, forgets, lies or is away."""

import re

import pytest

from fatfish.promises import store
from tests.support.model import calls

FRIEND, OTHER, GROUP = 30001, 30002, 50001


def stored(world, scope="person:owner"):
    items = world.get("/tasks", scope=scope, show="open")["items"]
    return [(task["text"], task["dueAt"] and task["dueAt"][5:16]) for task in items]


def shown_id(world, text):
    return re.findall(rf"\[(\w+)\] 「{text}」", world.model.last_prompt)[-1]


def tool_result(world):
    return world.model.chats[-1]["messages"][-1]["content"]


def test_a_plain_request_is_kept_when_the_model_forgets_the_tool(world):
    world.model.answers.append("好呀")

    reply = "".join(world.qq("半小时后提醒我关火"))

    assert "2026年3月10日 周二 14:30" in reply
    assert "先记下了" in world.model.last_prompt
    world.wait(minutes=29, seconds=59)
    assert "到点" not in world.bridge.texts()[-1]
    world.wait(hours=30)
    assert world.bridge.texts().count("⏰ 到点啦：关火") == 1


@pytest.mark.parametrize(
    ("asked", "reply", "gets_receipt"),
    [
        ("半小时后提醒我关火", "好，3月10日 14:30 叫你关火", False),
        ("半小时后提醒我关火", "好嘞，半小时后喊你", False),
        ("明早7点半叫我", "今天辛苦啦，明早七点半叫你", False),
        ("每天8点提醒我吃药", "以后每天早上八点盯着你", False),
        ("每两小时提醒我喝水", "每隔两小时催你一次", False),
        ("明早7点半叫我", "好呀", True),
        ("明早7点半叫我", "明早八点叫你", True),
        ("明早7点半叫我", "明晚七点半叫你", True),
        ("明早7点半叫我", "后天是吧，七点半叫你", True),
        ("明早7点半叫我", "每天七点半叫你", True),
        ("每天8点提醒我吃药", "明早八点叫你", True),
    ],
)
def test_a_receipt_follows_only_if_she_gave_no_time_or_a_wrong_one(
    world, asked, reply, gets_receipt
):
    world.model.answers.append(reply)

    hers, *receipts = world.qq(asked)

    assert hers == reply
    assert [text[:3] for text in receipts] == ["记下啦"] * gets_receipt


def test_neither_a_receipt_nor_an_id_stands_as_her_speech(world):
    def read_out_the_id(request):
        return f"记好了 [{shown_id(world, '关火')}]"

    world.model.script = read_out_the_id
    hers, receipt = world.qq("半小时后提醒我关火")
    world.qq("谢啦")

    assert (hers, receipt[:3]) == ("记好了", "记下啦")
    messages = world.model.chats[-1]["messages"]
    assert [one["content"] for one in messages if one["role"] == "assistant"] == ["记好了"]


def test_the_model_can_drop_what_the_rule_proposed(world):
    world.model.script = lambda request: (
        "不叫你"
        if request["messages"][-1]["role"] == "tool"
        else calls("fish_tasks", action="cancel", id=shown_id(world, "起床"))
    )

    assert world.qq("每天早上六点叫我起床") == ["不叫你"]
    assert stored(world) == []


def test_sarcasm_sets_nothing_and_her_refusal_stands_alone(world):
    world.model.answers.append("不叫你")

    assert world.qq("每天早上六点叫我起床得了呗") == ["不叫你"]
    assert stored(world) == []


def test_half_past_midnight_asks_for_the_coming_morning(world):
    world.jump("2026-03-11 00:30")
    world.model.answers.append("好")

    assert "3月11日 周三 08:00" in world.qq("早上8点叫我")[-1]
    assert stored(world) == [("叫你一声", "03-11T08:00")]


def test_an_event_delivered_twice_is_one_task(world):
    event = world.bridge.event("半小时后提醒我关火")
    world.emit(event)
    world.emit(event)

    assert stored(world) == [("关火", "03-10T14:30")]


def test_the_time_counts_from_when_the_message_was_sent(world):
    event = world.bridge.event("半小时后提醒我关火")
    world.jump(minutes=5)
    world.emit(event)

    assert stored(world) == [("关火", "03-10T14:30")]


@pytest.mark.parametrize(
    ("text", "when", "expected"),
    [
        ("关火", "30分钟后", ("关火", "03-10T14:30")),
        ("关煤气灶", "2026-03-10T14:30:40+08:00", ("关煤气灶", "03-10T14:30")),
        ("看看锅", "40分钟后", ("看看锅", "03-10T14:40")),
        ("关火", "待会", ("关火", "03-10T14:30")),
    ],
)
def test_the_tool_amends_what_the_rule_stored(world, text, when, expected):
    world.model.answers.append(calls("fish_remind", text=text, when=when))

    world.qq("半小时后提醒我关火")

    assert stored(world) == [expected]


def test_the_tool_amends_a_request_from_earlier_in_the_turn(world):
    world.model.answers.append(calls("fish_remind", text="关火", when="半小时后"))
    world.emit(world.bridge.event("半小时后提醒我关火"))

    world.qq("谢啦")

    assert stored(world) == [("关火", "03-10T14:30")]


def test_a_second_wish_in_the_turn_does_not_overwrite_the_first(world):
    world.model.answers.append(calls("fish_remind", text="开会", when="明天9点"))

    world.emit(world.bridge.event("半小时后提醒我关火"))
    world.qq("还有明天9点的会可别让我错过")

    assert [due for _, due in stored(world)] == ["03-10T14:30", "03-11T09:00"]


def test_a_tool_called_twice_makes_one_task(world):
    world.model.answers.extend([calls("fish_remind", text="开会", when="明天9点")] * 2)

    world.qq("明天9点的会可别让我错过")

    assert stored(world) == [("开会", "03-11T09:00")]


def test_with_no_model_a_fixed_sentence_confirms_and_the_reminder_fires_once(world):
    world.model.failure = 500

    assert world.qq("三分钟后提醒我交房租") == [
        "记下啦：2026年3月10日 周二 14:03，提醒你「交房租」。"
    ]

    world.wait(minutes=4)
    assert world.bridge.texts()[-1] == "⏰ 到点啦：交房租"
    world.model.failure = None
    world.model.answers.append(calls("fish_remind", text="交房租", when="三分钟后"))
    world.wait(minutes=5)
    assert "前响过" in tool_result(world)
    assert [
        text[:3] for text in world.bridge.texts() if "「交房租」" in text or "到点" in text
    ] == [
        "记下啦",
        "⏰ 到",
    ]


def test_one_receipt_is_enough_when_the_model_comes_back(world):
    world.model.failure = 500
    world.qq("明早8点提醒我带伞")
    world.model.failure = None
    world.model.answers.append("好呀")

    world.wait(minutes=1)

    assert [text[:2] for text in world.bridge.texts()] == ["记下", "好呀"]


def test_with_no_model_a_request_behind_another_chat_is_confirmed_too(world):
    world.model.failure = 500
    world.chat("在吗")

    assert "14:30" in "".join(world.qq("半小时后提醒我关火"))


@pytest.mark.parametrize("text", ["待会提醒我关火", "今天早上8点提醒我关火"])
@pytest.mark.parametrize("failure", [None, 500])
def test_an_unclear_or_past_time_gets_a_question_and_no_false_promise(world, text, failure):
    world.model.failure = failure
    world.model.answers.append("记下啦")

    reply = "".join(world.qq(text))

    assert "还没记上" in reply
    assert "？" in reply
    assert stored(world) == []


def test_the_tool_refuses_an_unclear_time(world):
    world.model.answers.append(calls("fish_remind", text="开会", when="下周"))

    world.qq("下周的会别让我错过")

    assert "哪一天" in tool_result(world)
    assert stored(world) == []


def test_the_model_is_told_to_make_two_reminders_of_two_schedules(world):
    times = "工作日7点，周末9点", "工作日7点", "每周末9点"
    world.model.answers += [calls("fish_remind", text="起床", when=one) for one in times]

    assert "还没记上" not in "".join(world.qq("工作日7点，周末9点叫我起床"))

    assert "分成两条" in world.model.chats[1]["messages"][-1]["content"]
    assert stored(world) == [("起床", "03-11T07:00"), ("起床", "03-14T09:00")]


@pytest.mark.parametrize("both", ["明天10点和15点", "周四8点和周五晚上7点", "20号和25号早上9点"])
def test_two_times_that_the_model_does_not_store_are_not_passed_over(world, both):
    world.model.answers.append("好呀")

    _, notice = world.qq(f"{both}提醒我抢票")

    assert "一套定一条" in world.model.last_prompt
    assert "还没记上" in notice and "分成两条" in notice and stored(world) == []


def test_a_promise_with_nothing_stored_is_taken_back(world):
    world.model.answers.append("记下啦，到时候提醒你")

    assert "还没记上" in world.qq("明天的房租可别让我忘了")[-1]


@pytest.mark.parametrize("manner", ["uses the tool", "only chats", "is away"])
@pytest.mark.parametrize(
    ("asked", "answer", "expected"),
    [
        ("提醒我买菜", "五点吧", ("买菜", "03-10T17:00")),
        ("下周提醒我买菜", "周三", ("买菜", "03-18T09:00")),
        ("明天6点提醒我买菜", "晚上", ("买菜", "03-11T18:00")),
    ],
)
def test_the_answer_to_her_question_completes_the_request(world, manner, asked, answer, expected):
    world.model.failure = 500 if manner == "is away" else None
    world.qq(asked)
    if manner == "uses the tool":
        world.model.answers.append(calls("fish_remind", text="买菜", when=f"2026-{expected[1]}"))
    world.model.answers.append("好")

    world.qq(answer)
    world.wait(seconds=5)

    assert expected[1][-5:] in world.bridge.texts()[-1]
    assert stored(world) == [expected]


@pytest.mark.parametrize(
    ("asked", "answers", "expected"),
    [
        ("明天早上7点提醒我跑步，晚上9点提醒我吃药", ["明天"], ["03-11T07:00", "03-11T21:00"]),
        ("后天8点提醒我体检，晚上7点提醒我看球", ["今天吧"], ["03-10T19:00", "03-12T08:00"]),
        ("周五10点提醒我开会，6点提醒我打卡", ["下午"], ["03-13T10:00", "03-13T18:00"]),
        ("下周提醒我买菜，明天8点提醒我带伞", ["周三"], ["03-11T08:00", "03-18T09:00"]),
        ("下周提醒我买菜，明天6点提醒我带伞", ["周三", "早上"], ["03-11T06:00", "03-18T09:00"]),
        ("明天6点提醒我吃药，后天6点提醒我吃药", ["早上", "晚上"], ["03-11T06:00", "03-12T18:00"]),
        ("后天9点提醒我交费，待会提醒我收衣服", ["3点半"], ["03-10T15:30", "03-12T09:00"]),
        ("半小时后提醒我关火，一会儿提醒我晾衣服", ["4点"], ["03-10T14:30", "03-10T16:00"]),
        ("后天9点提醒我交费，下班后提醒我买菜", ["下午6点"], ["03-12T09:00", "03-12T18:00"]),
        ("明天早上8点提醒我带伞，6点提醒我买菜", ["晚上"], ["03-11T08:00", "03-11T18:00"]),
    ],
)
def test_of_several_requests_each_answer_completes_the_one_that_she_asked_about(
    world, asked, answers, expected
):
    for text in asked, *answers[:-1]:
        assert re.search("还没记上：你说的第 [12] 件事", "".join(world.qq(text)))

    assert "还没记上" not in "".join(world.qq(answers[-1]))
    assert [due for _, due in stored(world)] == expected


def test_a_second_request_is_never_stored_as_the_deed_of_the_first(world):
    times = {"开会": "明天9点", "取快递": "明天10点"}
    world.model.answers += [calls("fish_remind", text=k, when=v) for k, v in times.items()]

    world.qq("明天9点提醒我开会 10点提醒我取快递")

    assert stored(world) == [("开会", "03-11T09:00"), ("取快递", "03-11T10:00")]
    assert "照字面先记下了" not in str(world.model.chats[0])


def test_a_time_that_answers_nothing_stores_nothing(world):
    world.qq("半小时后提醒我关火")

    assert world.qq("五点吧") == ["收到：五点吧"]
    assert len(stored(world)) == 1


def test_a_promise_of_an_hour_that_is_not_stored_is_taken_back(world):
    world.post("/tasks", text="吃药", when="每天7点半")
    world.model.answers.append("好，以后八点叫你")

    assert "还没记上" in world.qq("改到八点")[-1]


def test_speaking_of_a_stored_reminder_is_no_false_promise(world):
    world.post("/tasks", text="交房租", when="明天")
    world.model.answers.append("放心，到时候提醒你")

    assert world.qq("你明天会提醒我吗") == ["放心，到时候提醒你"]


def test_in_a_group_it_fires_there_and_names_the_asker(world):
    world.qq("十分钟后提醒我交表", FRIEND, GROUP)

    world.wait(minutes=10, seconds=1)

    assert world.bridge.sent[-1]["group_id"] == GROUP
    assert world.bridge.sent[-1]["message"][0] == {"type": "at", "data": {"qq": str(FRIEND)}}
    assert "到点啦：交表" in world.bridge.texts(GROUP)[-1]


def test_each_person_sees_and_changes_only_their_own(world):
    world.qq("十分钟后提醒我交表", FRIEND, GROUP)
    token = world.get("/tasks", scope=f"group:{GROUP}")["items"][0]["id"].rpartition(":")[2]

    for user, group in ((OTHER, GROUP), (FRIEND, None)):
        world.model.answers.append(calls("fish_tasks", action="cancel", id=token, message=1))
        world.qq("把那个取消", user, group)
        assert "没有这个编号" in tool_result(world)
        assert "交表" not in tool_result(world)

    world.model.answers.append(calls("fish_tasks", action="cancel", id=token, message=1))
    world.qq("把那个取消", FRIEND, GROUP)
    assert stored(world, f"group:{GROUP}") == []


def test_a_fired_reminder_can_be_found_and_snoozed_in_chat(world):
    token = world.post("/tasks", text="吃药", when="1分钟后")["id"].rpartition(":")[2]
    world.wait(minutes=2)
    world.model.answers.extend(
        [calls("fish_tasks"), calls("fish_tasks", action="snooze", id=token, minutes=5)]
    )

    world.qq("等会儿吧")

    assert token[-6:] in world.model.chats[-2]["messages"][-1]["content"]
    assert stored(world) == [("吃药", "03-10T14:07")]


def test_past_the_limit_she_says_so_and_the_message_is_still_answered(world, monkeypatch):
    monkeypatch.setattr(store, "MOST_OPEN", 1)
    world.qq("十分钟后提醒我交表", FRIEND, GROUP)

    assert "最多" in "".join(world.qq("一小时后提醒我喝水", FRIEND, GROUP))
    world.qq("两小时后提醒我散步", OTHER, GROUP)

    assert [text for text, _ in stored(world, f"group:{GROUP}")] == ["交表", "散步"]


def test_a_guest_cannot_have_her_write_every_minute(world):
    assert "至少要隔" in "".join(world.qq("每分钟提醒我喝水", FRIEND))
    assert stored(world, f"person:qq:{FRIEND}") == []


def test_a_topic_comes_up_once_in_the_next_conversation(world):
    world.model.answers.append(calls("fish_followup", topic="换工作"))
    world.qq("下次接着聊")
    world.qq("先吃饭去了")
    assert "上次说好" not in world.model.last_prompt

    world.wait(hours=2)
    world.qq("嗨", FRIEND)
    assert "换工作" not in world.model.last_prompt
    world.qq("回来了")
    assert "上次说好要接着聊「换工作」" in world.model.last_prompt

    world.wait(hours=2)
    world.qq("在吗")
    assert "上次说好" not in world.model.last_prompt


def test_a_topic_with_a_time_comes_up_then(world):
    world.model.answers.append(calls("fish_followup", topic="面试", when="今晚"))
    world.qq("回头再聊这个")

    world.wait(hours=6, seconds=1)

    assert world.bridge.texts()[-1] == "之前说好要接着聊的，现在有空说说吗？"
    world.qq("聊啥来着")
    assert "话题「面试」" in world.model.last_prompt


def test_asking_twice_rings_once(world):
    for _ in range(2):
        world.model.answers.append("好")
        assert "08:00" in world.qq("明早8点提醒我带伞")[-1]
        world.wait(minutes=1)
    world.wait(days=1)

    assert sum("到点啦" in text for text in world.bridge.texts()) == 1


def test_a_repeat_stops_on_its_last_day(world):
    world.model.answers.append("好")
    reply = world.qq("每天8点提醒我吃药，直到周四")[-1]
    world.wait(days=5)

    assert "到3月12日" in reply
    assert sum("到点啦" in text for text in world.bridge.texts()) == 2


@pytest.mark.parametrize("uses_the_tool", [True, False])
def test_she_says_it_is_cancelled_only_if_it_is(world, uses_the_tool):
    token = world.post("/tasks", text="关火", when="半小时后")["id"].rpartition(":")[2]
    cancel = [calls("fish_tasks", action="cancel", id=token)] * uses_the_tool
    world.model.answers.extend([*cancel, "好，取消啦"])

    reply = "".join(world.qq("不用提醒我关火了"))

    assert ("还没取消" in reply) != uses_the_tool


def test_a_cancel_that_failed_is_not_passed_off_as_done(world):
    world.post("/tasks", text="关火", when="半小时后")
    world.model.answers.extend([calls("fish_tasks", action="cancel", id="1"), "好，取消啦"])

    assert "还没取消" in world.qq("不用提醒我关火了")[-1]


@pytest.mark.parametrize(
    ("said", "reply"),
    [
        ("别叫我主人，叫阿青", "好，以后就叫你阿青"),
        ("没人提醒我喝水", "那我提醒你一下，现在就喝"),
        ("猫每天早上五点叫我起床", "它五点叫你，你就真起呀"),
        ("谁来提醒我睡觉", "要我十点提醒你吗？"),
    ],
)
def test_talk_that_promises_nothing_gets_no_correction(world, said, reply):
    world.model.answers.append(reply)

    assert world.qq(said) == [reply]
