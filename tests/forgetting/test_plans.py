"""What a plan takes, what it only offers, and that applying it does just that."""

import io

from PIL import Image

from fatfish.core import journal
from fatfish.core.scope import OWNER
from fatfish.memory import prompts
from tests.support.model import calls


def test_a_memory_takes_its_own_lines_and_only_offers_what_has_the_same_words(world, mind, desk):
    world.qq("记住我住在北京")
    [memory] = mind.all()
    desk.remind("给住在北京的姑姑寄药")
    world.qq("老周也住在北京")

    plan = desk.plan(memory=memory["id"])
    assert desk.taken(plan) == ["我住在北京", "记住我住在北京", "收到：记住我住在北京"]
    assert desk.offered(plan) == ["给住在北京的姑姑寄药", "老周也住在北京"]
    assert not any(offer["ticked"] for offer in plan["offered"])

    mind.delete(memory)
    assert desk.said() == ["老周也住在北京", "收到：老周也住在北京"]
    assert desk.reminders() == ["给住在北京的姑姑寄药"]


def test_a_longer_fact_that_begins_the_same_stays(world, mind, desk):
    short = mind.add("我不吃香菜")
    world.qq("记住我不吃香菜，对青霉素和头孢都过敏")
    world.qq("/memories 青霉素")
    before = desk.said()
    mind.delete(short)

    assert (mind.texts(), desk.said()) == (["我不吃香菜，对青霉素和头孢都过敏"], before)


def test_a_correction_that_was_undone_does_not_take_the_memory_it_matched(world, mind):
    _, other = mind.add_all("我养了一只猫", "我在学吉他")
    mind.edit(other, text="我养了一只猫")
    world.post(f"/memories/{other['id']}/undo")
    mind.delete(other)

    assert mind.texts() == ["我养了一只猫"]


def test_the_same_sentence_of_other_members_stays(world, mind, desk):
    for user in (21, 22):
        desk.talk("记住我对海鲜过敏", "好，你对海鲜过敏。", user=user, group=7)
    [own] = mind.add_all("我对海鲜过敏", scope="group:7")
    desk.talk("我对啥过敏来着", "你对海鲜过敏", user=21, group=7)
    mind.delete(own)

    assert (len(mind.all(scope="group:7")), len(desk.said("group:7"))) == (2, 6)


def test_her_copies_go_and_her_hints_are_offered_until_a_search_is_empty(world, mind, desk):
    illness, pin = mind.add_all("我确诊了抑郁症", "我的银行卡密码是4821")
    desk.talk("我怎么了", "你确诊了抑郁症，要按时吃药")
    desk.talk("好累", "抑郁症本来就耗人")
    desk.talk("那串数是多少", "４８２１呀")
    desk.talk("快递单号呢", "748210")

    plan = desk.plan(memory=illness["id"])
    assert desk.taken(plan) == ["我确诊了抑郁症", "你确诊了抑郁症，要按时吃药"]
    desk.apply(plan)
    left = desk.plan(mentions=plan["words"])
    assert desk.offered(left) == ["抑郁症本来就耗人"]
    desk.apply(left, everything=True)
    assert desk.plan(mentions=plan["words"])["offered"] == mind.holders("抑郁") == []

    assert desk.offered(desk.plan(memory=pin["id"])) == ["４８２１呀"]


def test_a_memory_from_the_same_message_stays_without_its_quote(world, mind, desk):
    facts = "我住在苏州", "我对花生过敏"
    mind.will_extract(*({"message": "M1", "quote": one, "text": one} for one in facts))
    world.qq("我住在苏州，我对花生过敏")
    world.wait(minutes=1)
    mind.delete(next(one for one in mind.all() if "苏州" in one["text"]))

    assert (mind.texts(), mind.holders("苏州"), desk.said()) == (["我对花生过敏"], [], [])


def test_an_earlier_version_can_go_without_its_memory(mind, desk):
    mind.edit(mind.add("我住在苏州"), text="我住在成都")
    plan = desk.plan(query="苏州")
    desk.apply(plan, "我住在苏州")

    assert (mind.texts(), mind.holders("苏州")) == (["我住在成都"], [])


def test_one_line_goes_alone_and_what_came_of_it_is_offered(world, mind, desk):
    world.qq("记住我前任叫周宁")
    theirs, hers = journal.latest(world.app, OWNER, 2)

    plan = desk.plan(line=theirs.id)
    assert desk.offered(plan) == ["我前任叫周宁", "收到：记住我前任叫周宁"]
    desk.apply(desk.plan(line=hers.id))
    assert (desk.said(), mind.texts()) == (["记住我前任叫周宁"], ["我前任叫周宁"])

    desk.apply(desk.plan(line=theirs.id), everything=True)
    assert mind.holders("周宁") == []


def test_clearing_a_day_or_a_person_takes_a_reminder_only_if_it_is_ticked(world, mind, desk):
    friend = "person:qq:21"
    world.qq("记住我对花生过敏", user=21)
    world.qq("明天上午9点提醒我交房租", user=21)
    world.qq("记住我对芒果过敏")
    world.post("/notebook", markdown="朋友的笔记", scope=friend)

    day = desk.plan(scope=friend, day="2026-03-10")
    assert ("我对花生过敏" in desk.taken(day), desk.offered(day)) == (True, ["交房租"])
    desk.apply(day)
    assert (desk.said(friend), desk.reminders(friend)) == ([], ["交房租"])

    person = desk.plan(scope=friend, everything=True)
    assert (desk.taken(person), desk.offered(person)) == (["朋友的笔记"], ["交房租"])
    assert {one["text"] for one in world.get("/clear")["alsoGoes"]} == {"朋友的笔记", "交房租"}
    desk.apply(person, everything=True)
    assert mind.holders("花生") + mind.holders("房租") + mind.holders("朋友的") == []
    assert mind.texts() == ["我对芒果过敏"]


def test_what_is_said_after_the_plan_was_shown_stays_unless_it_is_her_copy(world, mind, desk):
    plan = desk.plan(memory=mind.add("我前任叫周宁")["id"])
    world.wait(seconds=5)
    desk.talk("今天碰到周宁了", "哦？")
    desk.talk("你还记得啥", "你前任叫周宁。")
    desk.apply(plan, everything=True)

    assert desk.said() == ["今天碰到周宁了", "哦？", "你还记得啥"]


def test_what_is_learned_from_a_line_while_its_plan_is_open_goes_with_it(world, mind, desk):
    mind.will_extract({"message": "M1", "quote": "我对花生过敏", "text": "我对花生过敏"})
    desk.talk("对了我对花生过敏", "好")
    plan = desk.plan(line=journal.latest(world.app, OWNER, 2)[0].id)
    world.wait(minutes=2)
    assert mind.texts() == ["我对花生过敏"]
    desk.apply(plan)

    assert mind.holders("花生") == []


def test_a_plan_is_refused_once_it_is_stale_or_for_what_it_did_not_list(world, mind, desk):
    memory, other = mind.add_all("我养了一只猫", "我在学吉他")

    def status(plan, *ticked):
        return world.api.post("/deletions", json={"plan": plan["id"], "ticked": ticked}).status_code

    plan = desk.plan(memory=memory["id"])
    assert status(plan, other["id"]) == 422
    mind.edit(memory, text="我对头孢过敏")
    assert status(plan) == 422
    plan = desk.plan(memory=memory["id"])
    world.jump(minutes=31)
    assert (status(plan), status({"id": "x"})) == (404, 404)
    for target in ({}, {"everything": True}, {"query": " "}, {"query": "猫", "line": "a"}):
        assert world.api.post("/deletions/plans", json=target).status_code == 422
    assert len(mind.all()) == 2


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

    assert (len(mind.asked()), mind.holders("花生")) == (1, [])


def test_what_she_kept_from_an_earlier_message_goes_with_that_message(world, mind):
    world.qq("我银行卡尾号是8842，开户行在城西")
    world.model.answers.extend([calls("fish_remember", text="银行卡尾号8842"), "好"])
    world.qq("把这个记下来")
    mind.delete(mind.all()[0])

    assert mind.holders("尾号") == []


def test_a_memory_that_she_knew_everywhere_leaves_the_other_prompts_too(world, mind, desk):
    memory = mind.edit(mind.add("我养了一只叫团子的猫"), shared=True)
    desk.talk("你好", "你好呀", user=21)
    assert world.model.saw("团子")
    mind.delete(memory)

    assert mind.holders("团子") == []


def test_a_request_for_quiet_outlasts_a_clear_unless_it_is_ticked(world, desk):
    world.model.answers += [calls("fish_wish", kind="stop"), "好"]
    world.qq("以后别主动找我")
    for is_ticked in (False, True):
        desk.apply(desk.plan(scope=OWNER, everything=True), everything=is_ticked)
        assert (desk.said(), world.get("/care")["stopped"]) == ([], not is_ticked)


def test_a_picture_is_listed_with_its_line_and_goes_with_it(world, desk):
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    image = world.api.post("/media", data=picture.getvalue()).json["id"]
    line = world.post("/chat", text="看", images=[image])
    world.work()
    plan = desk.plan(line=line["id"])
    desk.apply(plan)

    assert plan["taken"][0]["pictures"] == [image]
    assert world.api.get(f"/media/{image}").status_code == 404


def test_her_lines_elsewhere_are_offered_only_for_a_memory_that_she_knew_there(mind, desk):
    private, shared = mind.add_all("我在学吉他", "我对芒果过敏")
    mind.edit(shared, shared=True)
    desk.talk("你主人怎么样", "他芒果过敏", user=21)
    desk.talk("学点啥好", "学吉他吧", user=21)
    assert desk.offered(desk.plan(memory=private["id"])) == []

    plan = desk.plan(memory=shared["id"])
    desk.apply(plan)
    left = desk.plan(mentions=plan["words"], isShared=plan["isShared"])
    assert desk.offered(plan) == desk.offered(left) == ["他芒果过敏"]
    desk.apply(left, everything=True)
    assert mind.holders("芒果") == []
