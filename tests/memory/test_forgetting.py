import pytest

from fatfish.core import journal
from fatfish.core.scope import OWNER, Scope
from fatfish.forgetting import orders
from fatfish.memory import prompts
from tests.support.model import calls


def said(world, scope=OWNER):
    return [line.text for line in journal.between(world.app, Scope(scope))]


def forget(world, **where):
    def call(text, **arguments):
        number = {"message": 1} if "group" in where else {}
        world.model.answers.append(calls("fish_forget", **arguments, **number))
        return "".join(world.qq(text, **where))

    return call


def test_asked_to_forget_she_previews_then_deletes_every_trace(world, mind):
    world.model.answers.append("周宁这名字不错")
    world.qq("记住我前任叫周宁")
    world.qq("今天天气不错")
    world.wait(minutes=11)
    ask = forget(world)
    assert "1. 我前任叫周宁" in ask("忘掉周宁吧", query="周宁")
    assert mind.texts() == ["我前任叫周宁"]

    assert "备份" in ask("确认，忘掉我前任叫周宁", confirm=True)
    world.wait(seconds=1)
    assert mind.holders("周宁") == []
    assert said(world)[:2] == ["今天天气不错", "收到：今天天气不错"]

    world.model.requests.clear()
    world.jump(days=1)
    world.tick("background.nightly")
    world.qq("我昨天说了什么")
    world.wait(minutes=11)
    assert not world.model.saw("周宁")


def test_a_model_cannot_preview_and_confirm_in_one_turn(world, mind):
    mind.add("我前任叫周宁")
    both = [
        *calls("fish_forget", query="周宁")["tool_calls"],
        *calls("fish_forget", confirm=True)["tool_calls"],
    ]
    world.model.answers.append({"tool_calls": both})
    world.qq("是的，忘掉周宁")

    assert mind.texts() == ["我前任叫周宁"]


@pytest.mark.parametrize(
    "answer", ["算了", "不要删", "今天吃什么", "删了还能找回来吗", "今天天气真好"]
)
def test_only_a_yes_deletes(world, mind, answer):
    mind.add("我前任叫周宁")
    ask = forget(world)
    ask("忘掉周宁", query="周宁")
    ask(answer, confirm=True)

    assert mind.texts() == ["我前任叫周宁"]


def test_a_number_picks_from_the_preview(world, mind):
    mind.add_all("团子爱吃鱼", "团子怕洗澡")
    preview = world.post("/tools/fish_forget", query="团子")["text"]
    world.post("/tools/fish_forget", confirm=True, numbers=[2])
    world.work()

    [kept] = mind.texts()
    assert f"1. {kept}" in preview


def test_what_never_became_a_memory_can_be_forgotten_too(world, mind):
    world.qq("昨天在便利店碰见周宁了")
    ask = forget(world)
    ask("把周宁的事忘了", query="周宁")
    ask("确认", confirm=True)
    world.wait(seconds=1)

    assert mind.holders("周宁") == []


def test_in_a_group_a_member_deletes_only_their_own(world, mind):
    for user in (21, 22):
        world.qq("记住我对花生过敏", user=user, group=7)
    assert "没记着" in forget(world, user=23, group=7)("忘掉过敏的事", query="花生过敏")

    forget(world, user=21, group=7)("忘掉我过敏的事", query="花生过敏")
    forget(world, user=22, group=7)("确认", confirm=True)
    assert len(mind.all(scope="group:7")) == 2
    forget(world, user=21, group=7)("确认", confirm=True)
    world.wait(seconds=1)
    assert [one["speaker"] for one in mind.all(scope="group:7")] == ["qq:22"]
    assert said(world, "group:7").count("记住我对花生过敏") == 1


def test_a_delete_takes_the_history_and_copies_but_not_a_neighbouring_fact(world, mind):
    mind.will_extract(
        *({"message": "M1", "quote": s, "text": s} for s in ("我住在苏州", "我对花生过敏"))
    )
    world.qq("我住在苏州，我对花生过敏")
    world.wait(minutes=1)
    world.model.answers += [calls("fish_remember", text="我住在成都", replaces="我住在苏州"), "好"]
    world.qq("我搬到成都了")
    mind.add_all("我住在成都", "我舅舅也住在成都附近")
    mind.delete(next(one for one in mind.all() if one["history"]))

    assert mind.texts() == ["我对花生过敏", "我舅舅也住在成都附近"]
    assert (mind.holders("苏州"), said(world)) == ([], [])


def test_a_request_to_remember_does_not_take_other_such_requests_with_it(world, mind):
    world.model.answers += [calls("fish_remember", text="我会弹吉他"), "好"]
    world.qq("这个也帮我存着")
    world.qq("我怕坐飞机，这个也帮我存着")
    mind.delete(mind.all()[0])

    assert said(world)[0] == "我怕坐飞机，这个也帮我存着"


def test_a_delete_needs_no_model_and_takes_a_message_that_still_waits(world, mind):
    world.model.failure = 503
    world.qq("记住我的保险箱密码是7391")
    mind.delete(mind.all()[0])

    assert mind.holders("保险箱") == []


def test_an_extraction_in_flight_does_not_bring_it_back(world, mind):
    world.qq("记住我对花生过敏")

    def delete_meanwhile(material):
        world.api.delete(f"/memories/{mind.all()[0]['id']}")
        return {"items": [{"message": "M1", "quote": "我对花生过敏", "text": "我吃花生会过敏"}]}

    mind.will_answer(prompts.EXTRACT, delete_meanwhile)
    world.wait(minutes=11)

    assert len(mind.asked()) == 1
    assert mind.holders("花生") == []


def test_taking_back_a_line_takes_back_what_it_taught(world, app, mind):
    world.qq("记住我住在苏州")
    world.wait(minutes=1)
    world.model.answers += [calls("fish_remember", text="我住在成都", replaces="我住在苏州"), "好"]
    world.qq("我搬到成都了，我对花生过敏")
    with app.change() as change:
        orders.erase_lines(change, OWNER, [journal.latest(app, OWNER, 2)[0].id])
    world.work()

    assert (mind.texts(), said(world)) == (
        ["我住在苏州"],
        ["记住我住在苏州", "收到：记住我住在苏州"],
    )
    assert mind.holders("成都") + mind.holders("花生") == []


def test_clearing_a_scope_leaves_the_others(world, app, mind):
    world.qq("记住我对花生过敏", user=21)
    world.qq("记住我对芒果过敏")
    with app.change() as change:
        orders.erase_scope(change, Scope("person:qq:21"))
    world.work()

    assert (mind.holders("花生"), mind.texts()) == ([], ["我对芒果过敏"])


def test_a_delete_takes_the_fact_in_other_words_and_leaves_its_neighbours(world, mind):
    safe, allergy, biopsy = mind.add_all("我的保险箱密码是739184", "我对花生过敏", "我要做活检")
    talk = {
        "那串数字是多少来着": "739184，别再忘啦",
        "我对什么过敏": "花生呀",
        "我妈也是花生过敏": "那要小心",
        "花生多少钱一斤": "十块",
        "最近怎么样": "生活不错，作业也检查完了",
    }
    for question, answer in talk.items():
        world.model.answers.append(answer)
        world.qq(question)
    for memory in (safe, allergy, biopsy):
        mind.delete(memory)

    left = {line["text"] for line in world.get("/chat")["items"]}
    assert left == {*talk, *talk.values()} - {"739184，别再忘啦", "花生呀"}
    assert mind.holders("739184") == []


def test_forgetting_a_name_takes_every_line_with_it_and_says_how_many(world, mind):
    world.qq("记住我前任叫周宁")
    world.qq("今天在街上碰到周宁了")

    assert "2 条提到" in world.qq("/forget 周宁")[0]
    world.qq("/forget 确认")
    world.wait(seconds=30)

    assert mind.holders("周宁") == []


def test_what_she_kept_from_an_earlier_message_is_confirmed_and_goes_with_it(world, mind):
    world.qq("我银行卡尾号是8842，开户行在城西")
    world.model.answers.extend([calls("fish_remember", text="银行卡尾号8842"), "好"])
    world.qq("把这个记下来")
    [memory] = mind.all()
    assert (memory["confirmed"], memory["halfLifeDays"]) == (True, None)

    mind.delete(memory)

    assert mind.holders("8842") == []


def test_a_delete_takes_the_reminders_that_hold_it_and_no_other(world, mind):
    world.qq("十秒后提醒我下周做胃镜")
    world.qq("明早8点提醒我下周做胃镜")
    world.qq("明早9点提醒我带伞")
    world.wait(minutes=1)

    mind.delete(mind.add("我下周做胃镜"))

    assert mind.holders("胃镜") == []
    world.wait(days=1)
    assert [text for text in world.bridge.texts()[4:] if "到点啦" in text] == ["⏰ 到点啦：带伞"]
