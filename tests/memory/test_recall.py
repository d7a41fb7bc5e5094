import pytest

from tests.support.model import calls

FORTY = [
    "我叫林小满",
    "我对花生过敏",
    "我住在杭州西湖区",
    "我在一家游戏公司做后端开发",
    "我的生日是3月5日",
    "我妈的生日是农历八月十五",
    "我养了一只橘猫叫团子",
    "我爸有高血压",
    "我喜欢喝燕麦拿铁",
    "我不吃香菜",
    "我每天早上七点起床跑步",
    "我在学日语，准备考N2",
    "我最好的朋友是陈思远",
    "我大学读的是武汉大学",
    "我老家在湖南衡阳",
    "我怕坐飞机",
    "我周末常去爬山",
    "我喜欢看悬疑小说",
    "我最喜欢的歌手是陈奕迅",
    "我有一辆白色的比亚迪",
    "我2026-04-18要去参加表姐的婚礼",
    "我打算年底买房",
    "我最近在减肥",
    "我经常失眠",
    "我的左膝盖受过伤",
    "我会弹吉他",
    "我妹妹在上高三",
    "我的直属领导叫赵磊",
    "我想去冰岛看极光",
    "我每个月15号还信用卡",
    "我不喜欢别人发语音",
    "我近视五百度",
    "我在阳台种了薄荷和番茄",
    "我喜欢玩塞尔达",
    "我奶奶做的红烧肉最好吃",
    "我2025年去过新疆",
    "我的手机是小米14",
    "我答应过自己不再熬夜",
    "我支持阿森纳",
    "我鞋码是42",
]

QUESTIONS = [
    ("有什么东西我吃了会过敏", "我对花生过敏"),
    ("我家猫咪叫什么名字", "我养了一只橘猫叫团子"),
    ("昨晚又睡不着", "我经常失眠"),
    ("给我推荐杯咖啡", "我喜欢喝燕麦拿铁"),
    ("我父亲的血压怎么样", "我爸有高血压"),
    ("陈思远是谁", "我最好的朋友是陈思远"),
    ("赵磊又找我了", "我的直属领导叫赵磊"),
    ("4月18日有什么安排", "我2026-04-18要去参加表姐的婚礼"),
]
UNRELATED = [
    "量子力学的基本原理是什么",
    "帮我写一个快速排序",
    "哈哈哈哈",
    "法国的首都在哪",
    "早上好",
]


def test_among_forty_another_wording_a_name_or_a_date_ranks_first(mind):
    mind.add_all(*FORTY)

    assert len(FORTY) == 40
    assert [(q, *mind.recalled(q)[:1]) for q, _ in QUESTIONS] == QUESTIONS
    assert [mind.recalled(question) for question in UNRELATED] == [[]] * len(UNRELATED)


def test_a_store_of_one_answers_its_own_question_and_no_other(mind):
    for number, (question, text) in enumerate(QUESTIONS, 1):
        scope = f"person:qq:{number}"
        mind.add(text, scope=scope)

        assert mind.recalled(question, scope=scope) == [text]
        assert not any(mind.recalled(other, scope=scope) for other in UNRELATED)


@pytest.mark.parametrize("others", [[], FORTY[:6] + FORTY[7:]])
def test_a_correction_hides_the_old_version_and_a_delete_hides_both(mind, others):
    mind.add_all(*others)
    memory = mind.add("我养了一只橘猫叫团子")
    questions = "我家猫咪叫什么名字", "团子", "橘猫汤圆"
    mind.edit(memory, text="我养了一只橘猫叫汤圆")
    found = {text for q in questions for text in mind.recalled(q) if "猫" in text}
    assert found == {"我养了一只橘猫叫汤圆"}
    assert mind.recalled(questions[0], scope="group:7") == []

    mind.delete(memory)
    assert not any("猫" in text for q in questions for text in mind.recalled(q))


def test_a_private_word_reaches_no_request_of_another_scope(world, mind):
    world.qq("记住我下周要做活检")
    world.wait(minutes=2)
    world.model.requests.clear()
    world.qq("最近有啥事，做检查了吗", user=21)
    world.qq("最近有啥事，做检查了吗", group=7)
    world.wait(minutes=11)

    others = [one for one in world.model.requests if "最近有啥事" in str(one)]
    assert others
    assert "活检" not in str(others)


def test_a_turn_uses_and_strengthens_a_memory_but_a_search_does_not(world, mind):
    memory = mind.add("我养了一只橘猫叫团子")
    world.jump(days=60)
    [hit] = world.get("/recall", q="团子最近怎么样")["items"]
    assert (hit["cue"], mind.get(memory)["energy"]) == ("hint", 0.5)

    world.qq("团子最近怎么样")
    assert "我养了一只橘猫叫团子（记不真切" in world.model.last_prompt
    assert mind.get(memory)["energy"] == 0.56


def test_an_old_exact_answer_beats_a_fresh_vague_one(world, mind):
    mind.add("我的护照放在书房第二个抽屉里")
    world.jump(days=200)
    mind.add("我的书房刚换了窗帘")

    assert mind.recalled("护照放在书房哪个抽屉")[0] == "我的护照放在书房第二个抽屉里"


def test_what_has_faded_is_not_volunteered_but_the_tool_restores_it(world, mind):
    memory = mind.add("我在大理丢过一把伞", kind="event")
    world.jump(days=100)
    assert mind.recalled("我在大理丢过什么") == []

    world.tick("background.nightly")
    assert mind.get(memory)["state"] == "faded"
    assert "丢过一把伞" in world.post("/tools/fish_recall", query="大理")["text"]
    assert (mind.get(memory)["state"], mind.get(memory)["energy"]) == ("active", 0.5)


def test_recall_keeps_to_its_characters(world, mind):
    world.configure(llm={"contextChars": 6000})
    mind.add_all(*(f"{number}号{'鲸' * 200}" for number in range(12)), importance=0.8)
    mind.add_all(*(f"团子{word * 120}" for word in ("睡觉", "打架", "吃鱼", "洗澡")))
    world.qq("团子睡觉打架吃鱼洗澡")
    recalled = world.model.last_prompt.partition("想起来的事（")[2].partition("</context>")[0]

    assert 250 < len(recalled) <= 600


def test_the_prompt_follows_a_correction_at_once(world, mind):
    memory = mind.add("我对花生过敏", importance=0.9)
    world.qq("在吗")
    assert world.model.last_prompt.count("我对花生过敏") == 1

    mind.edit(memory, text="我对芒果过敏")
    world.qq("在吗")
    assert "我对芒果过敏" in world.model.last_prompt
    assert "我对花生过敏" not in world.model.last_prompt


def test_the_profile_stays_short_and_a_pin_gets_in(world, mind):
    mind.add_all(*FORTY, kind="profile")
    mind.add("我希望回复短一点", kind="profile", pinned=True)
    summary = "".join(world.get("/memories/profile")["lines"])

    assert len(summary) < 500
    assert "我希望回复短一点" in summary


def test_the_tool_corrects_by_the_old_words(world, mind):
    memory = mind.add("我的车是白色的")
    world.model.answers += [
        calls("fish_remember", text="我的车是蓝色的", replaces="车是白色的"),
        "好",
    ]
    world.qq("你记错了，我的车是蓝色的")

    assert [(one["id"], one["text"]) for one in mind.all()] == [(memory["id"], "我的车是蓝色的")]


def test_what_she_stores_of_her_own_accord_is_only_a_hint_until_confirmed(world, mind):
    world.model.answers += [calls("fish_remember", text="我爱吃榴莲"), "好"]
    world.qq("今天路过水果店")
    [memory] = mind.all()
    assert world.get("/recall", q="我爱吃榴莲吗")["items"][0]["cue"] == "hint"

    mind.edit(memory, confirmed=True)
    assert world.get("/recall", q="我爱吃榴莲吗")["items"][0]["cue"] == "mention"


def test_the_tool_with_no_query_lists_the_profile_and_the_strongest(world, mind):
    mind.add("我叫林小满", kind="profile")
    mind.add("我有一辆自行车")
    listed = world.post("/tools/fish_recall")["text"]

    assert (listed.count("林小满"), listed.count("自行车")) == (1, 1)
    assert "自行车" not in world.post("/tools/fish_recall", kind="profile")["text"]


def test_a_rule_the_tool_and_extraction_together_store_one_memory(world, mind):
    world.model.answers += [calls("fish_remember", text="我的工号为8848"), "好"]
    mind.will_extract({"message": "M1", "quote": "我的工号是8848", "text": "我工号8848"})
    world.qq("记住我的工号是8848")
    world.wait(minutes=11)

    assert [(one["text"], one["hits"]) for one in mind.all()] == [("我的工号是8848", 1)]
