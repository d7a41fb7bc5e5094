"""Forgetting in a chat: the list, the yes, and what she says afterwards."""

import pytest

from fatfish.forgetting import consent, disk
from tests.support.model import calls


def test_asked_to_forget_she_lists_then_deletes_every_trace(world, mind, desk):
    desk.talk("记住我前任叫周宁", "这名字不错")
    world.qq("今天天气不错")
    world.wait(minutes=11)
    listed = desk.tool("忘掉周宁吧", query="周宁")
    assert "1. 我前任叫周宁" in listed and "我说：这名字不错" in listed
    assert mind.texts() == ["我前任叫周宁"]

    assert "干净" in world.qq("确认")[0]
    assert mind.holders("周宁") == []
    assert desk.said()[:-1] == ["今天天气不错", "收到：今天天气不错"]

    world.model.requests.clear()
    world.jump(days=1)
    world.tick("background.nightly")
    world.qq("我昨天说了什么")
    world.wait(minutes=11)
    assert not world.model.saw("周宁")


def test_every_memory_that_names_her_goes(world, mind):
    ties = "是我同事", "住在上海", "爱吃火锅", "养了狗", "会弹琴", "怕黑", "五月生日", "欠我钱"
    mind.add_all(*(f"小美{tie}" for tie in ties), "我爱吃火锅")
    world.qq("/forget 小美")

    assert "干净" in world.qq("确认")[0]
    assert (mind.texts(), mind.holders("小美")) == (["我爱吃火锅"], [])


def test_a_reminder_goes_only_when_it_is_named(world, mind, desk):
    world.qq("记住我每天喝咖啡")
    desk.remind("喝完咖啡吃降压药")
    assert "喝完咖啡吃降压药" in world.qq("/forget 咖啡")[0]

    [answer] = world.qq("确认")
    assert "干净" not in answer and "喝完咖啡吃降压药" in answer
    assert (mind.texts(), desk.reminders()) == ([], ["喝完咖啡吃降压药"])

    assert "点名" in world.qq("/forget 确认")[0]
    assert "干净" in world.qq("/forget 1")[0]
    assert mind.holders("咖啡") == []


def test_each_line_that_would_go_is_listed_and_a_word_is_a_whole_word(world, desk):
    for number in range(9):
        desk.talk(f"第{number}包小鱼干", "好吃")
    for text in ("I also got my salary", "ＡＬ is here"):
        desk.talk(text, "ok")

    [listed] = world.qq("/forget 小鱼干")
    assert all(f"第{number}包小鱼干" in listed for number in range(9))
    world.qq("/forget Al")
    world.qq("确认")
    assert "I also got my salary" in desk.said() and "ＡＬ is here" not in desk.said()


def test_what_does_not_fit_one_message_waits_for_the_next_list(world, mind):
    mind.add_all(*(f"小美的第{number}件事{'很长' * 100}" for number in range(20)))
    [listed] = world.qq("/forget 小美")
    [answer] = world.qq("确认")

    assert "干净" not in answer and 0 < len(mind.all()) < 20
    assert not any(text[:10] in listed for text in mind.texts())
    assert "干净" in world.qq("全部")[0] and mind.holders("小美") == []


@pytest.mark.parametrize(
    "answer", ["先别急着删", "好烦啊今天", "删了还能找回来吗", "确认？", "不", "都行"]
)
def test_a_model_cannot_make_a_yes_of_something_else(mind, desk, answer):
    mind.add("我前任叫周宁")
    desk.tool("忘掉周宁", query="周宁")
    desk.tool(answer, confirm=True)
    desk.tool("好", confirm=True)

    assert mind.texts() == ["我前任叫周宁"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [("确认！", []), ("好，删吧", []), ("OK", []), ("１、３", [1, 3]), ("删第2条和第三条", [2, 3])]
    + [("2-4 12", [2, 3, 4, 12]), ("确认 1", [1]), ("只删2", [2])]
    + [(no, None) for no in ("", "不删1", "除了2", "1.5", "4821", "好吧算了", "yesterday", "是吗")],
)
def test_consent_is_a_whole_message(text, numbers):
    yes = consent.read(text)
    assert (yes and sorted(yes.numbers)) == numbers


def test_a_model_cannot_list_and_confirm_in_one_turn(world, mind):
    mind.add("我前任叫周宁")
    both = [calls("fish_forget", **one) for one in ({"query": "周宁"}, {"confirm": True})]
    world.model.answers.append({"tool_calls": [one["tool_calls"][0] for one in both]})
    world.qq("确认")

    assert mind.texts() == ["我前任叫周宁"]


def test_the_persons_numbers_count_and_not_the_models(mind, desk):
    mind.add_all("团子爱吃鱼", "团子怕洗澡", scope="person:qq:21")
    desk.tool("忘掉团子", user=21, query="团子")
    desk.tool("2", user=21, confirm=True, numbers=[1, 2])

    assert mind.texts(scope="person:qq:21") == ["团子爱吃鱼"]


def test_a_program_may_confirm_but_a_model_over_mcp_must_leave_it_to_the_owner(world, mind, bridge):
    mind.add_all("团子爱吃鱼", "团子怕洗澡")
    world.post("/tools/fish_forget", query="团子")
    world.post("/tools/fish_forget", confirm=True, numbers=[2])
    world.work()

    world.post("/tools/fish_forget?model=true", query="团子")
    assert "还没有删" in world.post("/tools/fish_forget?model=true", confirm=True)["text"]
    world.wait(seconds=30)
    assert mind.texts() == ["团子爱吃鱼"] and "1. 团子爱吃鱼" in "".join(bridge.texts())
    world.qq("确认")
    assert mind.holders("团子") == []


def test_when_nothing_is_found_the_model_may_try_other_words(world, desk):
    desk.talk("不如一了百了", "我在")
    world.model.answers += [calls("fish_forget", query=words) for words in ("想消失", "一了百了")]

    assert "不如一了百了" in "".join(world.qq("把我想消失的那些话忘了"))


def test_a_member_can_choose_only_what_is_theirs(world, mind, desk):
    group = "group:7"
    for user in (21, 22):
        world.qq("记住我要交房租", user=user, group=7)
    desk.remind("要交房租", group)
    assert "1." not in desk.tool("忘掉房租", 23, 7, query="交房租")

    assert "提醒" not in desk.tool("忘掉我那事", 21, 7, query="我要交房租")
    desk.tool("全部", 22, 7, confirm=True)
    assert len(mind.all(scope=group)) == 2
    assert "不是你的" in desk.tool("全部", 21, 7, confirm=True)

    assert [one["speaker"] for one in mind.all(scope=group)] == ["qq:22"]
    assert (desk.reminders(group), desk.said(group).count("记住我要交房租")) == (["要交房租"], 1)


def test_undo_takes_her_copy_in_the_answer_to_a_command(world, mind):
    world.qq("记住我的门锁暗号是紫色河马")
    world.qq("/memories")

    assert "3 条消息、1 条记忆" in world.qq("/undo")[0]
    assert mind.holders("河马") == []


def test_undo_takes_a_reminder_out_of_the_list_that_she_gave(world, mind):
    world.qq("半小时后提醒我关火")
    world.qq("/tasks")

    assert "14:30" in world.qq("/undo")[0]
    assert mind.holders("关火") == []


def test_undo_takes_back_a_correction(world, mind):
    world.qq("记住我住在苏州")
    world.model.answers += [calls("fish_remember", text="我住在成都", replaces="我住在苏州"), "好"]
    world.qq("我搬到成都了")
    world.qq("/undo")

    assert (mind.texts(), mind.holders("成都")) == (["我住在苏州"], [])


@pytest.mark.parametrize(
    "change",
    [{"action": action} for action in ("snooze", "cancel", "skip")]
    + [{"action": "edit", "text": "给周宁送药", "when": "晚上八点"}],
)
@pytest.mark.parametrize("by", ["undo", "withdrawal"])
def test_taking_back_a_change_to_a_reminder_changes_it_back(world, mind, bridge, change, by):
    task = world.post("/tasks", text="吃药", when="每天下午三点")
    world.model.answers += [calls("fish_tasks", id=task["id"].rpartition(":")[2], **change), "好"]
    world.qq("那个改一下")
    assert world.get("/tasks")["items"] != [task]

    if by == "undo":
        assert "改回原样" in world.qq("/undo")[0]
    else:
        withdraw(world, bridge.history[0])
    assert (world.get("/tasks")["items"], mind.holders("周宁")) == ([task], [])
    world.wait(minutes=62)
    assert "吃药" in bridge.texts()[-1]


def test_undo_takes_back_a_snooze_but_says_so_if_it_has_rung_since(world, bridge, desk):
    world.post("/tasks", text="吃药", when="1分钟后")
    world.wait(minutes=2)
    world.qq("五分钟后再叫我")
    world.qq("/undo")
    world.wait(minutes=6)
    assert "吃药" not in bridge.texts()[-1]

    world.model.answers += [calls("fish_tasks", action="snooze", minutes=1), "好"]
    world.qq("等下再说")
    world.wait(minutes=2)
    assert "没有变回去" in world.qq("/undo")[0]
    assert desk.reminders() == ["吃药"]


def test_withdrawn_chatter_costs_no_rewrite_and_other_withdrawals_share_one(world, bridge, desk):
    def withdraw(event):
        for one in (event, bridge.recall(dict(event))):
            world.emit(one)
            world.wait(seconds=20)

    def rewrites():
        return int(world.app.db.hget(disk.KEY, "wanted") or 0)

    withdraw(bridge.event("闲聊一句", 21, 7))
    world.wait(hours=2)
    assert (desk.said("group:7"), rewrites()) == ([], 0)

    for text in ("说错了", "又说错了"):
        withdraw(bridge.mention(text, 21, 7))
    assert (desk.said("group:7"), rewrites()) == ([], 0)
    world.wait(hours=2)
    assert rewrites() == 1


def test_a_long_list_reaches_qq_whole_when_the_model_asks_for_it(desk):
    texts = [f"第{number}包小鱼干*真香*" for number in range(25)]
    for text in texts:
        desk.talk(text, "好吃")
    desk.tool("忘掉小鱼干", query="小鱼干")
    desk.world.wait(minutes=1)

    sent = "".join(desk.world.bridge.texts())
    assert all(text[:-4] in sent for text in texts) and "确认" in sent


@pytest.mark.parametrize("answer", ["好", "1"])
def test_a_soft_yes_after_she_has_said_something_else_is_no_consent(world, mind, answer):
    mind.add("我前任叫周宁")
    world.post("/tasks", text="喝水", when="1分钟后")
    world.qq("/forget 周宁")
    world.wait(minutes=2)
    world.qq(answer)
    assert mind.texts() == ["我前任叫周宁"]

    world.qq("确认")
    assert mind.holders("周宁") == []


def test_a_yes_to_a_list_that_only_a_program_has_seen_deletes_nothing(world, mind, desk):
    mind.add("我前任叫周宁")
    world.post("/tools/fish_forget", query="周宁")
    desk.tool("确认", confirm=True)

    assert mind.texts() == ["我前任叫周宁"]


def test_a_yes_that_was_sent_before_the_list_deletes_nothing(world, mind, bridge):
    mind.add("我前任叫周宁", scope="person:qq:21")

    def meanwhile(request):
        world.model.script = lambda request: None
        world.emit(bridge.event("好", 21))
        world.jump(seconds=1)
        world.model.answers.append(calls("fish_forget", confirm=True))
        return calls("fish_forget", query="周宁")

    world.model.script = meanwhile
    world.qq("忘掉周宁", user=21)
    world.wait(minutes=1)

    assert mind.texts(scope="person:qq:21") == ["我前任叫周宁"]
    assert "1. 我前任叫周宁" in "".join(bridge.texts(21))


def test_other_words_for_a_memory_find_it(world, mind):
    mind.add_all("我对花生过敏", "我爱吃火锅")
    world.qq("/forget 花生过敏的事")
    world.qq("确认")

    assert mind.texts() == ["我爱吃火锅"]


def answered_together(world, texts, call):
    events = [world.bridge.event(text) for text in texts]
    world.model.answers += [call, "好"]
    for event in events:
        world.emit(event)
    world.work()
    return events


def withdraw(world, event):
    world.emit(world.bridge.recall(event))
    world.wait(seconds=1)


@pytest.mark.parametrize(
    ("deed", "withdrawn", "stays"),
    [("拿体检报告", 1, True), ("拿体检报告", 0, False), ("出门", 1, True)],
)
def test_a_reminder_goes_only_with_the_message_that_asked(world, desk, deed, withdrawn, stays):
    texts = "怕忘了，后天早上八点你得喊我拿体检报告", "哈哈哈打错字了"
    events = answered_together(world, texts, calls("fish_remind", text=deed, when="后天早上八点"))
    withdraw(world, events[withdrawn])

    assert desk.reminders() == [deed] * stays
    withdraw(world, events[1 - withdrawn])
    assert desk.reminders() == []


def test_a_memory_goes_only_with_the_message_that_told_it(world, mind):
    texts = "我对花生过敏", "哈哈哈打错字了"
    told, other = answered_together(world, texts, calls("fish_remember", text=texts[0]))
    withdraw(world, other)
    assert mind.texts() == ["我对花生过敏"]

    withdraw(world, told)
    assert mind.holders("花生") == []


def test_a_memory_does_not_live_on_in_the_request_to_remember_it(world, mind):
    world.qq("我银行卡尾号是8842")
    world.model.answers += [calls("fish_remember", text="银行卡尾号8842"), "好"]
    world.qq("把这个记下来")
    assert mind.texts()
    withdraw(world, world.bridge.history[0])

    assert mind.holders("尾号") == []


def test_the_list_of_what_is_left_does_not_keep_what_was_deleted(world, mind):
    world.qq("记住我的银行卡密码是紫薯布丁908172")
    world.qq("这家布丁不错")
    world.qq("/forget 908172")

    assert "这家布丁不错" in world.qq("确认")[0]
    assert mind.holders("908172") == []
    assert "干净" in world.qq("全部")[0]


def test_a_query_with_confirm_brings_the_list(mind, desk):
    mind.add("我前任叫周宁")

    assert "1. 我前任叫周宁" in desk.tool("把周宁删了", query="周宁", confirm=True)
    assert mind.texts() == ["我前任叫周宁"]


def test_saying_that_one_forgot_does_not_answer_a_list_once_a_reminder_has_rung(world, mind):
    mind.add("我前任叫周宁")
    world.qq("五分钟后提醒我吃药")
    world.qq("/forget 周宁")
    world.wait(minutes=6)
    world.qq("忘了")

    assert mind.texts() == ["我前任叫周宁"]


def test_a_message_that_she_kept_nothing_of_goes_with_her_reply(world, desk):
    desk.talk("今天又碰到周宁了", "分手三年了还会心慌吗")
    desk.talk("晚上吃什么", "面条")

    assert "分手三年" in world.qq("/forget 周宁")[0]
    assert "干净" in world.qq("确认")[0]
    assert desk.said()[:-1] == ["晚上吃什么", "面条"]


def test_a_withdrawal_leaves_her_later_lines_for_forget_to_offer(world, desk):
    desk.talk("我确诊抑郁症了，今天早点下班", "抱抱你")
    told = world.bridge.history[-2]
    for reply in ("抑郁症不是你的错", "早点下班吧"):
        world.wait(seconds=5)
        desk.talk("唉", reply)
    withdraw(world, told)

    assert desk.said() == ["唉", "抑郁症不是你的错", "唉", "早点下班吧"]
    assert "抑郁症不是你的错" in world.qq("/forget 抑郁症")[0]


def test_undo_lists_a_turn_that_is_no_longer_fresh_and_waits_for_a_yes(world, mind, desk):
    world.qq("记住我对花生过敏")
    world.qq("/memories")
    world.wait(hours=5)
    for _ in range(2):
        assert "我对花生过敏" in world.qq("/undo")[0]
        world.wait(seconds=5)
    assert mind.texts() == ["我对花生过敏"]

    assert "干净" not in world.qq("确认")[0]
    assert mind.holders("花生") == []


def test_what_she_said_in_a_group_of_a_shared_memory_is_offered_until_it_is_gone(world, mind, desk):
    mind.edit(mind.add("我养了一只叫团子的猫"), shared=True)
    desk.talk("你主人养宠物吗", "养了只猫，叫团子", user=21, group=7)
    desk.talk("我爱吃团子", "我也是", user=22, group=7)
    assert "叫团子" in world.qq("/forget 团子")[0]

    [answer] = world.qq("确认")
    assert "干净" not in answer and "养了只猫，叫团子" in answer
    assert "干净" in world.qq("1")[0]
    assert desk.said("group:7") == ["你主人养宠物吗", "我爱吃团子", "我也是"]


@pytest.mark.parametrize("failure", [400, 503], ids=["set aside", "waiting"])
def test_an_older_message_that_she_could_not_answer_does_not_void_a_yes(world, mind, failure):
    world.qq("记住我怕蜘蛛")
    world.model.script = lambda request: failure if "碰不得" in str(request) else None
    world.qq("这句话碰不得")
    world.wait(seconds=5)
    world.qq("/forget 蜘蛛")

    assert "干净" in world.qq("确认")[0]
    assert mind.holders("蜘蛛") == []
