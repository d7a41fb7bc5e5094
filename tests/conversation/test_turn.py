import json

import pytest

from fatfish.conversation import answering
from fatfish.core import inbox, jobs
from fatfish.core.capability import Capability
from fatfish.core.errors import BadInput
from fatfish.core.scope import OWNER
from fatfish.core.tools import Arguments, Tool
from tests.support.bridge import segment
from tests.support.model import calls, new_words

FRIEND, GROUP = 30003, 50005


def test_a_qq_message_gets_one_reply_and_joins_the_history(world, model):
    assert world.qq("在吗") == ["收到：在吗"]
    world.qq("吃了吗")

    roles = [message["role"] for message in model.chats[-1]["messages"]]
    assert roles == ["system", "user", "assistant", "user"]


def test_the_console_and_qq_are_one_conversation_but_each_gets_only_its_reply(world, bridge):
    world.qq("我到公司了")

    assert world.chat("刚才说到哪") == "收到：刚才说到哪"
    assert "我到公司了" in world.model.last_prompt
    assert bridge.texts() == ["收到：我到公司了"]


def test_what_the_owner_says_in_private_is_in_no_request_for_anyone_else(world, model):
    world.qq("我明天去做活检")
    world.wait(minutes=30)
    model.requests.clear()

    world.qq("最近有啥事", user=FRIEND)
    world.qq("最近有啥事", group=GROUP)

    assert len(model.chats) == 2
    assert not model.saw("活检")


def test_each_message_restarts_the_fixed_wait(world, bridge):
    world.configure(qq={"debounce": {"enabled": True, "fixed": True}})
    world.qq("在吗")
    world.wait(seconds=10)
    world.qq("问个事")
    world.wait(seconds=14)
    assert bridge.texts() == []

    world.wait(seconds=2)
    assert bridge.texts() == ["收到：在吗\n问个事"]


@pytest.mark.parametrize(("group", "longest"), [(None, 180), (GROUP, 30)])
def test_merging_has_a_longest_wait(world, bridge, group, longest):
    world.configure(qq={"debounce": {"enabled": True, "fixed": True}})
    for _ in range(longest // 10):
        assert world.qq("嗯", user=FRIEND, group=group) == []
        world.wait(seconds=9.9)

    world.wait(seconds=2)
    assert len(bridge.texts(group or FRIEND)) == 1


def test_the_console_does_not_wait_for_a_qq_timer(world):
    world.configure(qq={"debounce": {"enabled": True}})
    world.qq("慢慢说")

    assert world.chat("快点") == "收到：快点"


def test_a_message_that_arrives_during_a_turn_goes_to_the_next(world, model, bridge):
    def interrupt(request):
        model.script = lambda request: None
        world.emit(bridge.event("第二句"))

    model.script = interrupt

    assert world.qq("第一句") == ["收到：第一句", "收到：第二句"]


def test_someone_who_writes_too_fast_is_answered_later_in_one_turn(world, bridge):
    world.configure(limits={"turnsPerMinute": 2})
    for text in "一二三四":
        world.qq(text, user=FRIEND)
        assert world.qq(text) == [f"收到：{text}"]
    world.wait(seconds=61)

    assert bridge.texts(FRIEND) == ["收到：一", "收到：二", "收到：三\n四"]


def test_group_chatter_costs_no_call_and_is_seen_as_context(world, model, bridge):
    world.emit(bridge.event("今晚吃火锅", user=FRIEND, group=GROUP))
    world.emit(bridge.event([segment("at", qq="all")], user=FRIEND, group=GROUP))
    world.work()
    assert model.chats == []

    world.qq("你觉得呢", group=GROUP)
    assert "今晚吃火锅" in model.last_prompt
    assert "火锅" not in new_words(model.chats[-1])


@pytest.mark.parametrize("note", ["[沉默]", "没我的事 [沉默]", "【沉默】"])
def test_in_a_group_she_may_stay_silent_and_her_note_is_not_sent(world, model, note):
    model.answers.append(note)

    assert world.qq("哈哈", group=GROUP) == []
    assert len(model.chats) == 1


@pytest.mark.parametrize(
    "bad",
    [
        "",
        "<think>想了半天",
        {"content": "说到一", "finish_reason": "length"},
        '记下啦<｜DSML｜invoke name="fish_remind">',
    ],
)
def test_an_unusable_answer_is_asked_for_again(world, model, bad):
    model.answers += [bad, "好呀"]

    assert world.qq("在吗") == ["好呀"]


@pytest.mark.parametrize("status", [401, 402, 429, 500])
def test_messages_wait_for_the_model_behind_one_probe(world, model, bridge, status):
    model.failure = status
    for user in range(FRIEND, FRIEND + 20):
        world.qq("在吗", user=user)
    world.wait(seconds=20)
    assert bridge.sent == []
    assert len(model.chats) <= 13

    model.failure = None
    world.wait(seconds=3)
    assert len(bridge.sent) == 20


def test_the_owner_is_told_once_after_two_minutes_and_she_knows_she_is_late(world, model, bridge):
    model.failure = 402
    world.qq("在吗")
    world.qq("在吗", user=FRIEND)
    world.wait(seconds=110)
    assert bridge.sent == []

    world.wait(minutes=4)
    notice, excuse = bridge.texts()
    assert "余额" in notice
    assert bridge.texts(FRIEND) == [excuse] and "余额" not in excuse

    model.failure = None
    world.wait(seconds=3)
    assert bridge.texts()[2:] == ["收到：在吗"]
    assert "5分钟前发的" in model.last_prompt
    assert not model.saw("余额")


def test_a_fallback_model_answers_when_the_first_does_not(world, model):
    world.configure(llm={"fallbacks": ["spare"]})
    model.script = lambda request: 500 if request["model"] == "chat" else None

    assert world.qq("在吗") == ["收到：在吗"]


def test_a_refused_line_in_the_history_costs_one_slow_turn_and_no_more(world, model):
    world.qq("敏感的话")
    model.script = lambda request: 400 if "敏感" in str(request) else None

    assert world.qq("晚饭吃啥") == ["收到：晚饭吃啥"]
    model.requests.clear()
    assert world.qq("那明天呢") == ["收到：那明天呢"]
    assert len(model.chats) == 1


def test_a_refused_reminder_rings_and_costs_her_no_memories(world, model, bridge):
    world.post("/memories", text="我的猫叫汤圆")
    model.script = lambda request: 400 if "敏感" in str(request) else None
    world.qq("十分钟后提醒我看敏感的书")
    model.requests.clear()

    assert world.qq("我的猫叫什么") == ["收到：我的猫叫什么"]

    assert len(model.chats) == 1 and "汤圆" in model.last_prompt
    world.wait(minutes=11)
    assert "看敏感的书" in bridge.texts()[-1]
    world.qq("看完了")
    assert len(model.chats) == 2


def test_the_owner_is_told_once_when_a_refused_memory_keeps_the_rest_out(world, model):
    world.post("/memories", text="我爱看敏感的书")
    model.script = lambda request: 400 if "敏感" in str(request) else None

    replies = [world.qq(text) for text in ("早", "吃了吗", "晚安")]

    assert ["没带记忆" in "".join(one) for one in replies] == [False, True, False]


def test_a_refused_message_is_set_aside_and_can_be_retried(world, model, bridge):
    model.script = lambda request: 400 if "敏感" in str(request) else None
    assert "没法好好回" in "".join(world.qq("敏感的话", user=FRIEND))
    assert world.qq("晚饭吃啥", user=FRIEND) == ["收到：晚饭吃啥"]

    [aside] = world.get("/aside")["items"]
    assert aside["messages"][0]["text"] == "敏感的话"
    model.script = lambda request: None
    world.post(f"/aside/{aside['id']}/retry")
    world.work()
    assert bridge.texts(FRIEND)[-1] == "收到：敏感的话"


def test_a_turn_that_keeps_crashing_is_set_aside_and_the_chat_goes_on(world, bridge, app):
    def crash(app, job):
        raise ZeroDivisionError

    world.emit(bridge.event("毒", user=FRIEND))
    for _ in range(jobs.MOST_CRASHES):
        with pytest.raises(ZeroDivisionError):
            jobs.run(app, inbox.TURN, f"person:qq:{FRIEND}", crash, answering.give_up)
        world.jump(seconds=20)
    world.work()

    assert world.get("/aside")["items"][0]["cause"] == "crashed"
    assert world.qq("还在吗", user=FRIEND) == ["收到：还在吗"]


def test_a_worker_that_lost_its_lease_commits_nothing(world, model, bridge, app):
    def take_the_lease(request):
        model.script = lambda request: None
        with app.change() as change:
            jobs.restart(change, inbox.TURN, OWNER)
        return "过期的回答"

    model.script = take_the_lease

    assert world.qq("在吗") == ["收到：在吗"]


def test_switched_off_she_stores_and_answers_nothing(world):
    world.configure(enabled=False)
    assert world.qq("在吗") == []

    world.configure(enabled=True)
    world.wait(minutes=2)
    assert world.get("/chat")["items"] == []


class Count(Arguments):
    by: int


@pytest.fixture
def counter(monkeypatch, app):
    """A tool whose effect can be read back, with who it acted for."""

    def count(call, arguments):
        call.change.hincrby("counts", call.line.speaker, arguments.by)
        if arguments.by < 0:
            raise BadInput("不能倒着数")
        return "数好了"

    counting = Capability()
    counting.tools = [Tool("count", "数数", Count, count), Tool("mine", "", Count, count, True)]
    monkeypatch.setattr(app, "capabilities", (counting,))
    return lambda: app.db.hgetall("counts")


def test_a_tool_runs_once_though_the_turn_is_interrupted_after_it(world, model, bridge, counter):
    model.answers += [calls("count", by=2), 500, "数完啦"]
    world.qq("数一下")
    world.wait(seconds=3)

    assert counter() == {"owner": "2"}
    assert bridge.texts() == ["数完啦"]
    assert model.chats[-1]["messages"][-1]["content"] == "数好了"


@pytest.mark.parametrize(
    "call", [calls("count", by=-1), calls("count", by="many"), calls("nope"), calls("mine", by=1)]
)
def test_a_bad_call_has_no_effect_and_the_model_is_told(world, model, counter, call):
    model.answers.append(call)

    assert world.qq("数一下", user=FRIEND) == ["收到：数一下"]
    assert counter() == {}
    assert model.chats[-1]["messages"][-1]["content"].startswith("没办成")


def test_after_six_rounds_she_is_asked_for_a_plain_answer(world, model, counter):
    model.script = lambda request: calls("count", by=1) if "tools" in request else "够了"

    assert world.qq("一直数") == ["够了"]
    assert counter() == {"owner": "6"}


def test_in_a_group_a_call_acts_for_the_sender_of_the_message_it_names(world, model, counter):
    world.emit(world.bridge.mention("帮我数", FRIEND, GROUP))
    model.answers += [calls("count", by=5), calls("count", by=1, message=1)]
    world.qq("我也在", group=GROUP)

    assert counter() == {f"qq:{FRIEND}": "1"}
    assert "mine" not in json.dumps(model.chats[0]["tools"])


def test_why_this_gives_the_very_prompt_that_was_sent(world, model):
    world.chat("第一句")
    world.chat("第二句")

    trace = world.get(f"/turns/{world.get('/chat')['items'][-1]['turn']}")

    assert trace["prompt"] == model.chats[-1]["messages"]
    assert trace["usage"] == {"cached": 60, "uncached": 40, "output": 10}


@pytest.mark.parametrize("answer", ["那种诈骗短信不需要回复，直接删", "沉默", "（不说话，递纸巾）"])
def test_a_direct_question_is_answered_unless_she_writes_the_mark(world, model, answer):
    model.answers.append(answer)

    assert world.qq("这个要回吗", group=GROUP) == [answer]


ADVICE = "先用冷水冲十五分钟，别涂牙膏。"


@pytest.mark.parametrize(
    ("afterwards", "sent"),
    [
        ("", ADVICE),
        ("先用冷水冲十五分钟，别涂牙膏！", ADVICE),
        (f"{ADVICE}起泡了就去医院", f"{ADVICE}\n起泡了就去医院"),
        (400, ADVICE),
    ],
)
def test_words_beside_a_tool_call_are_delivered_once(world, model, afterwards, sent):
    model.answers.append(calls("fish_sticker", mood="抱抱") | {"content": ADVICE})
    model.script = lambda request: afterwards if request["messages"][-1]["role"] == "tool" else None

    assert list(filter(None, world.qq("手烫到了"))) == [sent]


def test_nothing_is_sent_twice_in_a_turn(world, model):
    model.answers += [calls("fish_say", text=text) for text in ("记得带伞", "记得带伞！")]
    model.answers.append("记得带伞！")

    assert world.qq("提醒一句") == ["记得带伞"]


def test_the_sends_of_a_turn_are_capped(world, model, bridge):
    model.answers += [calls("fish_say", text=f"第{n}条") for n in (0, 0, 1, 2, 3)]
    world.chat("发到 QQ")

    assert bridge.texts() == ["第0条", "第1条", "第2条"]


def test_an_answer_that_is_always_cut_off_says_so(world, model):
    model.script = lambda request: {"content": "先吃半片，然后", "finish_reason": "length"}

    assert world.qq("怎么吃") == ["先吃半片，然后……（话没说完就断了）"]


def test_why_this_counts_the_requests_before_an_interruption(world, model, counter):
    model.answers += [calls("count", by=2), "", 500, "数完啦"]
    world.chat("数一下")
    world.wait(seconds=3)

    trace = world.get(f"/turns/{world.get('/chat')['items'][-1]['turn']}")
    assert trace["usage"] == {"cached": 180, "uncached": 120, "output": 30}
