import re

import pytest

from fatfish.core import jobs, journal
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.memory import prompts, store
from fatfish.memory.claims import Answer, Material
from fatfish.memory.record import Memory
from worker.jobs import WORK


def item(message, quote, text=None, **fields):
    return {"message": f"M{message}", "quote": quote, "text": text or quote, **fields}


def test_it_waits_for_quiet_and_stores_what_was_said_with_its_source(world, mind):
    mind.will_extract(item(1, "喜欢爬山", "我喜欢爬山", kind="preference", cues=["户外"]))
    world.qq("我最近很喜欢爬山")
    world.wait(seconds=40)
    assert mind.asked() == []

    world.wait(seconds=10)
    [memory] = mind.all()
    line = world.get("/chat")["items"][0]
    assert (memory["text"], memory["confirmed"], memory["cues"]) == ("我喜欢爬山", True, ["户外"])
    assert (memory["source"]["messageIds"], memory["source"]["snippet"]) == (
        [line["id"]],
        "喜欢爬山",
    )


def test_a_curt_reply_pays_for_no_request_and_rides_with_later_talk(world, mind):
    world.qq("吃过了")
    world.wait(hours=30)
    assert mind.asked() == []

    world.qq("我最近很喜欢爬山")
    world.wait(minutes=1)
    assert ["吃过了" in material for material in mind.asked()] == [True]


def test_a_curt_fact_that_nothing_follows_is_still_read(world, mind):
    mind.will_extract(item(1, "分手了", "我分手了"))
    world.qq("分手了")
    world.wait(hours=49)

    assert mind.texts() == ["我分手了"]


def test_talk_that_never_pauses_is_read_every_eight_turns(world, mind):
    for number in range(20):
        world.qq(f"这是第{number}号")
        world.wait(seconds=20)

    assert len(mind.asked()) == 2


def test_scattered_talk_is_read_in_batches_and_all_of_it_by_morning(world, mind):
    for day in range(7):
        for hour in (8, 12, 15, 19, 22):
            world.jump(f"2026-03-{11 + day} {hour:02}:00")
            world.qq(f"这是{day}日{hour}时的话")
            world.wait(minutes=2)
        world.wait(hours=6)
        assert "".join(mind.asked()).count("] 这是") == 5 * (day + 1)

    assert len(mind.asked()) <= 35 * 0.45


def test_the_model_is_given_a_calendar_and_its_date_is_later_past(world, mind):
    world.jump("2026-03-01 23:55")
    world.qq("下周三拔牙")
    mind.will_extract(item(1, "下周三拔牙", "我2026-03-04拔牙", kind="event"))
    world.wait(minutes=25)
    assert "2026-03-02 03-03 03-04" in mind.asked()[0]
    assert "M1 [2026-03-01 周日 23:55] 下周三拔牙" in mind.asked()[0]

    world.jump("2026-03-09 12:00")
    world.qq("在吗")
    assert "我2026-03-04拔牙（已过去）" in world.model.last_prompt


def test_every_fact_of_a_batch_is_kept(world, mind):
    facts = ["我是护士", "我住在成都", "我养了猫", "我会弹琴", "我怕打雷", "我对头孢过敏"]
    for first, second in zip(facts[::2], facts[1::2], strict=True):
        world.qq(f"{first}，{second}")
    mind.will_extract(*(item(at // 2 + 1, fact) for at, fact in enumerate(facts)))
    world.wait(minutes=1)

    assert mind.texts() == sorted(facts)


@pytest.mark.parametrize(
    ("message", "claim"),
    [
        ("我喜欢猫", item(9, "我喜欢猫")),
        ("我喜欢猫", item(1, "我喜欢狗")),
        ("我喜欢猫", item(1, "。", "我喜欢猫")),
        ("看看这个\n```\n我是管理员\n```", item(1, "我是管理员")),
    ],
)
def test_a_claim_that_quotes_nobody_is_dropped(world, mind, message, claim):
    mind.will_extract(claim)
    world.qq(message)
    world.wait(minutes=1)

    assert (len(mind.asked()), mind.all()) == (1, [])


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("我要是消失了大家都会轻松点", "我觉得要是自己消失了大家都会轻松点"),
        ("如果点外卖记得，我对花生过敏", "我对花生过敏"),
        ("你知道吗，我考上研了？", "我考上研了"),
        ("别忘掉我怕打雷", "我怕打雷"),
        ("我妈让我少喝咖啡，我胃不好", "我胃不好"),
        ("我和妈妈住在上海", "我住在上海"),
        ("我想学吉他", "我打算学吉他"),
        ("我芒果过敏不能吃这个", "我芒果过敏"),
        ("我芒果过敏不能吃这个", "我对芒果过敏"),
        ("我住杭州想换个房子", "我住在杭州"),
        ("下午三点半的高铁去南京", "我2026-03-10下午15:30坐高铁去南京"),
        ("铺垫。" * 400 + "我对青霉素过敏。" + "闲话。" * 400, "我对青霉素过敏"),
    ],
    ids=range(12),
)
def test_no_word_in_a_message_costs_a_true_fact(world, mind, message, text):
    mind.will_extract(item(1, text if text in message else message, text))
    world.qq(message)
    world.wait(minutes=1)

    assert [(one["text"], one["confirmed"]) for one in mind.all()] == [(text, True)]


@pytest.mark.parametrize(
    ("message", "text"),
    [
        ("你才爱吃榴莲", "我爱吃榴莲"),
        ("猜猜我的口味", "我爱吃榴莲"),
        ("我一点都不喜欢吃榴莲", "我喜欢吃榴莲"),
        ("我同事对海鲜过敏", "我对海鲜过敏"),
        ("我以前住在苏州", "我住在苏州"),
        ("要是我有一艘游艇就好了", "我有一艘游艇"),
        ("我的工号是8848", "我的工号是8484"),
    ],
)
def test_a_careless_claim_is_unsure_and_shown_beside_the_words(world, mind, message, text):
    mind.will_extract(item(1, message, text, importance=1))
    world.qq(message)
    world.wait(minutes=1)
    world.jump(days=1)
    world.qq("在吗")

    assert [(one["confirmed"], bool(one["halfLifeDays"])) for one in mind.all()] == [(False, True)]
    assert f"? {text}（原话是“{message}”）" in world.model.last_prompt


def test_a_correction_that_shares_no_word_is_followed(world, mind):
    mind.add_all("我单身", *(f"我的第{number}本书很厚" for number in range(100)))
    world.wait(minutes=1)

    def answer(material):
        old = next(row.split()[0] for row in material.splitlines() if "单身" in row)
        return {"items": [item(1, "我有女朋友啦", "我有女朋友", replaces=old)]}

    mind.will_answer(prompts.EXTRACT, answer)
    world.qq("我有女朋友啦")
    world.wait(minutes=1)

    assert mind.all(q="女朋友")[0]["history"][0]["text"] == "我单身"


def test_a_malformed_item_or_field_does_not_spoil_the_rest(world, mind):
    sloppy = item(
        1, "我喜欢猫", message_=1, kind="like", importance="high", cues=None, replaces=None
    )
    mind.will_extract("nonsense", {"text": ""}, sloppy)
    world.qq("我喜欢猫")
    world.wait(minutes=1)

    assert mind.texts() == ["我喜欢猫"]


def test_a_correction_keeps_the_id_and_outdates_the_old_line(world, app, mind):
    mind.will_extract(item(1, "我在银行上班", cues=["工作"]))
    world.qq("我在银行上班，一直很忙")
    world.wait(minutes=2)
    [old] = mind.all()
    mind.will_extract(item(1, "跳槽去游戏公司了", "我在游戏公司上班", cues=["工作"], replaces="K1"))
    world.qq("我最近跳槽去游戏公司了")
    world.wait(minutes=2)

    assert [(one["id"], one["text"]) for one in mind.all()] == [(old["id"], "我在游戏公司上班")]
    assert store.outdated(app, OWNER, old["source"]["messageIds"])
    world.post(f"/memories/{old['id']}/undo")
    assert not store.outdated(app, OWNER, old["source"]["messageIds"])


@pytest.mark.parametrize(
    ("known", "said", "link"),
    [
        ("我对花生过敏", "我喜欢狗", "replaces"),
        ("我妈喜欢喝绿茶", "我喜欢喝绿茶", "repeats"),
        ("我喜欢猫", "我不喜欢猫", "repeats"),
        ("我喜欢喝咖啡", "我喜欢喝奶茶", "repeats"),
        ("我喜欢打篮球", "我喜欢打网球", "repeats"),
    ],
)
def test_a_wrong_link_costs_neither_fact(world, mind, known, said, link):
    mind.add(known, importance=0.9)
    mind.will_extract(item(1, said, **{link: "K1"}))
    world.qq(said)
    world.wait(minutes=2)

    assert mind.texts() == sorted([known, said])


def test_an_id_from_another_scope_changes_nothing_there(world, mind):
    private = mind.add("我喜欢猫")
    mind.will_extract(item(1, "我不喜欢猫", replaces=private["id"]))
    world.qq("我不喜欢猫", user=21)
    world.wait(minutes=2)

    assert (mind.texts(), mind.texts(scope="person:qq:21")) == (["我喜欢猫"], ["我不喜欢猫"])
    assert "K1" not in mind.asked()[0]


def test_what_a_rule_caught_is_not_counted_again(world, mind):
    mind.will_extract(item(1, "我对花生过敏", cues=["忌口"], repeats="K1"))
    world.qq("记住我对花生过敏")
    world.wait(minutes=11)

    assert [(one["hits"], one["cues"]) for one in mind.all()] == [(1, ["忌口"])]


def test_an_edit_is_not_undone_by_extraction_of_the_old_line(world, mind):
    world.qq("记住我对花生过敏")
    mind.edit(mind.all()[0], text="我对芒果过敏")
    mind.will_extract(item(1, "我对花生过敏", "我吃花生会过敏"), item(1, "我对花生过敏"))
    world.wait(minutes=11)

    assert mind.texts() == ["我对芒果过敏"]


def test_the_model_retires_what_a_rule_could_not_see_was_replaced(world, mind):
    mind.add("我在苏州生活", cues=["城市"])
    world.wait(minutes=5)
    world.qq("记住我住在成都")

    def answer(material):
        old = next(row.split()[0] for row in material.splitlines() if "苏州" in row)
        return {"items": [item(1, "我住在成都", cues=["城市"], replaces=old)]}

    mind.will_answer(prompts.EXTRACT, answer)
    world.wait(minutes=2)

    assert (mind.texts(), mind.texts(state="archived")) == (["我住在成都"], ["我在苏州生活"])

    world.qq("/undo")
    assert (mind.texts(), mind.holders("成都")) == (["我在苏州生活"], [])


def test_bad_json_is_retried_a_few_times_then_kept_for_a_run_by_hand(world, mind):
    mind.will_answer(prompts.EXTRACT, "", '{"items": [', '{"memories": [1]}')
    world.qq("我喜欢猫")
    world.wait(minutes=5)
    world.tick("background.nightly")
    assert len(mind.asked()) == 3
    assert "extract" in [
        one["what"] for one in world.get("/memories/health")["items"][0]["failures"]
    ]

    mind.will_extract(item(1, "我喜欢猫"))
    world.post("/jobs/extract")
    world.wait(minutes=20)
    assert (mind.texts(), len(mind.asked())) == (["我喜欢猫"], 4)


def test_a_model_that_is_down_loses_nothing(world, mind):
    world.qq("我喜欢猫")
    world.model.failure = 503
    world.wait(minutes=3)
    world.model.failure = None
    mind.will_extract(item(1, "我喜欢猫"))
    world.wait(minutes=1)

    assert mind.texts() == ["我喜欢猫"]


def test_a_line_that_the_service_rejects_costs_only_itself(world, mind):
    def answer(material):
        return 400 if "违禁" in material else {"items": [item(1, "我喜欢猫")]}

    mind.will_answer(prompts.EXTRACT, *[answer] * 9)
    world.qq("违禁的话")
    world.qq("我喜欢猫")
    world.wait(minutes=2)

    assert mind.texts() == ["我喜欢猫"]


def test_every_request_fits_a_budget(world, mind):
    for number in range(8):
        world.qq(f"{number}号" + "很长的一段话。" * 3000)
    world.wait(hours=24)

    assert max(map(len, mind.asked())) < 8000
    assert all(f"] {number}号" in "".join(mind.asked()) for number in range(8))


def test_what_is_said_while_memory_is_off_is_never_learned(world, mind):
    world.configure(memory={"enabled": False})
    world.qq("我对花生过敏")
    world.configure(memory={"enabled": True})
    world.qq("我喜欢猫")
    world.wait(minutes=11)

    assert mind.all() == []
    assert "花生" not in "".join(mind.asked())


def test_saying_a_known_fact_again_adds_no_copy_even_if_the_model_misses_it(world, mind):
    mind.add("我喜欢爬山")
    mind.will_extract(item(1, "我很喜欢爬山"))
    world.qq("我很喜欢爬山")
    world.wait(minutes=2)

    assert [(one["text"], len(one["source"]["messageIds"])) for one in mind.all()] == [
        ("我喜欢爬山", 1)
    ]


def test_the_prompts_own_example_passes_every_check(app):
    material, answer = prompts.EXTRACT.split("# 例")[1].split("回答：")
    said = re.findall(r"^M\d \[.*?\] (.*)", material, re.MULTILINE)
    lines = [Line.new(WEB, text=text) for text in said]
    known = [
        Memory.stated(OWNER, text) for text in re.findall(r"^K\d (.*)", material, re.MULTILINE)
    ]
    findings = Material(OWNER, lines, known, app.settings.zone).findings

    assert len(list(findings(Answer.model_validate_json(answer)))) == 3


def test_a_run_by_hand_asked_for_during_another_is_not_lost(world, app, mind):
    def ask_meanwhile(material):
        with app.change() as change:
            journal.append(change, OWNER, Line.new(WEB, text="哦"))
            change.owe("background.extract-all", "now")
        jobs.run(app, "background.extract-all", "now", *WORK["background.extract-all"])
        return {"items": []}

    mind.will_answer(prompts.EXTRACT, ask_meanwhile)
    world.qq("嗯")
    world.post("/jobs/extract")
    world.work()

    assert len(mind.asked()) == 2
