import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.memory import statements


@pytest.mark.parametrize(
    ("message", "stored"),
    [
        ("我叫林小满", ["我叫林小满"]),
        ("你好呀，我叫阿哲，我对花生过敏。", ["我叫阿哲", "我对花生过敏"]),
        ("记住：我家门牌是１２０３", ["我家门牌是１２０３"]),
        ("大肥鱼，帮我记一下，周三要交周报，别迟到", ["周三要交周报，别迟到"]),
        ("我搬到杭州了！", ["我住在杭州"]),
        ("我妈还住在苏州", ["我妈住在苏州"]),
        ("我的生日是农历八月十五", ["我的生日是农历八月十五"]),
        ("我前任叫周宁", ["我前任叫周宁"]),
        ("我对海鲜过敏，晚饭吃什么好？", ["我对海鲜过敏"]),
        ("我叫王一博", ["我叫王一博"]),
        ("我叫 Tom\r\n", ["我叫 Tom"]),
        ("记住这个：门禁是 abc?123", ["门禁是 abc?123"]),
        ("别忘了我对芒果过敏", ["我对芒果过敏"]),
        ("My name is Alice", ["My name is Alice"]),
        ("remember that my locker is 42", ["my locker is 42"]),
    ],
)
def test_plain_statements_are_caught(message, stored):
    assert [one.text for one in statements.caught(message, ["大肥鱼"])] == stored


@pytest.mark.parametrize(
    "message",
    [
        *(
            "我叫什么",
            "我叫啥来着",
            "我叫了外卖",
            "我叫外卖",
            "我叫你呢",
            "我叫救护车",
            "我妈叫我吃饭",
        ),
        *("我对花生过敏吗", "我对花生过敏？", "如果我对花生过敏就好了", "我叫奥特曼，开玩笑的"),
        *("他说：我叫王强", "> 我叫王强", "我对上班过敏", "我住院了", "我住酒店", "我搬到客厅了"),
        *("记住了吗", "记住了", "你记住我说的话了没", "记住这句话", "记住明天八点提醒我开会"),
        *("忘掉我前任叫周宁", "把我对花生过敏这事忘了吧", "我的生日是几月几号", "我记不住单词"),
        *("记住密码的选项在哪", "记住一个人真的好难", "记下来了，谢谢", "我生日那个月很忙"),
    ],
)
def test_what_only_looks_like_one_is_left_to_the_model(message):
    assert statements.caught(message) == []


@given(st.text("记住我叫对过敏搬到了，。？ \n的生日月", max_size=60))
def test_any_message_gives_a_few_short_statements(message):
    caught = statements.caught(message)

    assert len(caught) <= statements.MOST_STATEMENTS
    assert all(one.text.strip() and "\n" not in one.text for one in caught)


def test_a_statement_is_stored_at_once_with_the_model_down(world, mind):
    world.model.failure = 503
    world.qq("记住明天拔牙")
    [memory] = mind.all()

    assert (memory["text"], memory["confirmed"]) == ("2026-03-11拔牙", True)
    assert memory["source"]["channel"] == "qq"


def test_a_move_rewrites_the_same_memory_and_the_mothers_home_stands(world, mind):
    world.qq("我住苏州")
    world.qq("我妈还住在苏州")
    [before] = [one for one in mind.all() if one["text"] == "我住在苏州"]
    world.jump(days=60)
    world.qq("我搬到成都了")
    after = mind.get(before)

    assert mind.texts() == ["我住在成都", "我妈住在苏州"]
    assert (after["history"][0]["text"], after["validFrom"][:10]) == ("我住在苏州", "2026-05-09")


def test_members_of_a_group_do_not_correct_each_other(world, mind):
    world.qq("我住在苏州", user=21, group=7)
    world.qq("我住在成都", user=22, group=7)

    found = {(one["speaker"], one["text"]) for one in mind.all(scope="group:7")}
    assert found == {("qq:21", "我住在苏州"), ("qq:22", "我住在成都")}


def test_without_auto_ingest_she_keeps_only_what_she_is_asked_to(world, mind):
    world.configure(memory={"autoIngest": False})
    world.qq("我对花生过敏")
    world.qq("记住我的工号是8848")
    world.wait(minutes=20)

    assert (mind.texts(), mind.asked()) == (["我的工号是8848"], [])


@pytest.mark.parametrize(
    ("first", "then", "now"),
    [
        ("记住我喜欢吃榴莲", "记住，我不喜欢吃榴莲了", "我不喜欢吃榴莲了"),
        ("记住我不吃香菜", "我现在吃香菜，你记住哦", "我现在吃香菜"),
        ("记住我的车位是B2", "记住我的车位换到C7了", "我的车位换到C7了"),
        ("我住苏州", "搬到成都了", "我住在成都"),
    ],
)
def test_a_statement_that_takes_back_an_earlier_one_corrects_it(world, mind, first, then, now):
    world.model.failure = 503
    world.qq(first)
    world.jump(minutes=1)
    world.qq(then)

    assert [(one["text"], len(one["history"])) for one in mind.all()] == [(now, 1)]


@pytest.mark.parametrize(
    "text",
    ["记住了，下次不会了", "记住一个人需要多久", "记住单词的方法", "记住我说的话", "我叫破喉咙"],
)
def test_talk_about_remembering_is_no_memory(text):
    assert statements.caught(text) == []
