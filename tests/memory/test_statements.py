import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.memory import statements
from tests.support.model import calls


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        ("记住我对花生过敏。", "我对花生过敏"),
        ("记住：我家门牌是１２０３", "我家门牌是１２０３"),
        ("大肥鱼，帮我记一下，周三要交周报，别迟到", "周三要交周报，别迟到"),
        ("记住这个：门禁是 abc?123", "门禁是 abc?123"),
        ("\ufeff你要记住，我不吃香菜\r\n", "我不吃香菜"),
        ("我现在吃香菜，你记住哦", "我现在吃香菜"),
        ("记住我的近视是后天的", "我的近视是后天的"),
        ("记住我怕黑", "我怕黑"),
        ("记住明天拔牙", "明天拔牙"),
        ("记住车位是B2", "车位是B2"),
        ("Remember that my locker is 42", "my locker is 42"),
    ],
)
def test_a_request_to_remember_is_kept_as_said(message, stored):
    assert statements.to_keep(message, ["大肥鱼"]) == stored


@pytest.mark.parametrize(
    "message",
    [
        *("我叫肯德基", "我叫代驾", "这周出差，我住在成都，周五回", "我对花生过敏", "我搬到杭州了"),
        *("记住了吗", "记住了", "你记住我说的话了没", "记住这句话", "记住明天八点提醒我开会"),
        *("记住密码的选项在哪", "记住一个人真的好难", "记下来了，谢谢", "记住了，我下次不会了"),
        *("记住单词的方法", "记住我说的话", "记住我叫什么", "老师说记住我是为了大家好"),
        *("记住我们共同走过的岁月", "记住我爱你", "记住我的样子", "记住今天的教训"),
        *("记住，生活不会亏待努力的人", "给我记住，我不是好惹的", "remember that night in June"),
        *("记住我的话\n风吹过山岗", "记一下午的单词", "记住一点就够了"),
    ],
)
def test_anything_else_is_left_to_the_model(message):
    assert statements.to_keep(message) == ""


@given(st.text("记住我帮一下，。？： \n的是1", max_size=30))
def test_what_is_kept_is_in_the_message(message):
    assert statements.to_keep(message) in " ".join(message.split())


def test_it_is_stored_with_the_model_down_and_later_shown_with_its_day(world, mind):
    world.model.failure = 503
    world.qq("记住我周五面试")
    [memory] = mind.all()
    assert (memory["text"], memory["confirmed"]) == ("我周五面试", True)

    world.model.failure = None
    world.wait(minutes=2)
    world.jump(days=7)
    world.qq("在吗")
    assert "我周五面试（3月10日周二说的）" in world.model.last_prompt


@pytest.mark.parametrize("link", [{}, {"replaces": "K1"}, {"repeats": "K1"}])
def test_extraction_gives_it_its_date(world, mind, link):
    claim = {"message": "M1", "quote": "周五面试", "text": "我2026-03-13面试", "kind": "event"}
    mind.will_extract(claim | link)
    world.qq("记住我周五面试")
    world.wait(minutes=1)

    assert [(one["text"], one["kind"]) for one in mind.all()] == [("我2026-03-13面试", "event")]
    world.qq("在吗")
    assert "更正过" not in world.model.last_prompt


def test_two_facts_in_one_request_both_survive_its_rewording(world, mind):
    facts = ["我2026-03-13面试", "我对花生过敏"]
    mind.will_extract(
        {"message": "M1", "quote": "周五面试", "text": facts[0], "replaces": "K1"},
        {"message": "M1", "quote": "对花生过敏", "text": facts[1], "replaces": "K1"},
    )
    world.qq("记住我周五面试，对花生过敏")
    world.wait(minutes=1)

    assert mind.texts() == facts


@pytest.mark.parametrize(("text", "left"), [("我2026-03-13面试", 1), ("", 0)])
def test_the_model_is_told_and_can_reword_or_drop_it(world, mind, text, left):
    world.model.answers += [calls("fish_remember", text=text, replaces="我周五面试"), "好"]
    world.qq("记住我周五面试")

    assert "已按原话记下“我周五面试”" in world.model.last_prompt
    assert mind.texts() == [text] * left


def test_the_model_cannot_drop_an_older_memory(world, mind):
    world.qq("记住我对花生过敏")
    world.model.answers += [calls("fish_remember", text="", replaces="我对花生过敏"), "好"]
    world.qq("随便聊聊")

    assert mind.texts() == ["我对花生过敏"]


def test_the_model_says_what_it_replaces(world, mind):
    world.qq("记住我住在苏州")
    world.jump(days=60)
    world.model.answers += [calls("fish_remember", text="我住在成都", replaces="我住在苏州"), "好"]
    world.qq("记住我住在成都")

    assert (mind.texts(), mind.texts(state="archived")) == (["我住在成都"], ["我住在苏州"])


def test_members_of_a_group_do_not_correct_each_other(world, mind):
    world.qq("记住我住在苏州", user=21, group=7)
    [theirs] = mind.all(scope="group:7")
    token = theirs["id"].rpartition(":")[2]
    world.model.answers += [calls("fish_remember", text="我住在成都", replaces=token), "好"]
    world.qq("我住在成都", user=22, group=7)

    found = {(one["speaker"], one["text"]) for one in mind.all(scope="group:7")}
    assert found == {("qq:21", "我住在苏州"), ("qq:22", "我住在成都")}


def test_without_auto_ingest_she_keeps_only_what_she_is_asked_to(world, mind):
    world.configure(memory={"autoIngest": False})
    world.qq("我对花生过敏")
    world.qq("记住我的工号是8848")
    world.wait(minutes=20)

    assert (mind.texts(), mind.asked()) == (["我的工号是8848"], [])
