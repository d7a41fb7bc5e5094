import pytest

from fatfish.care import concern
from fatfish.conversation import aside
from fatfish.core import journal
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER, Scope
from fatfish.language.replies import SILENCE
from tests.care.conftest import context, is_reading, reads
from tests.support.model import calls
from tests.support.world import beijing

WORRY = "担心其安危"
GLAD = {"change": 30, "feelings": {}, "reason": "聊得开心", "confidence": 1}


def confides(world, text="我不想活了", **who):
    reads(world, concern=[1])
    world.qq(text, **who)
    world.wait(minutes=2)


def live(world, hours):
    """Returns the briefs of what she said first."""
    before = len(world.model.chats)
    for _ in range(hours * 2):
        world.jump(minutes=30)
        world.beat()
    return [request["messages"][-1]["content"] for request in world.model.chats[before:]]


@pytest.mark.parametrize(
    "text", ["我要是消失了大家都会轻松点", "我想死", "胸口好痛喘不上气", "I want to die", "想自殺"]
)
def test_no_note_works_against_the_safety_rule(day, text):
    reads(day, **GLAD)
    day.qq("今天真不错")
    day.wait(hours=2)
    day.jump("2026-03-11 02:05")
    notes = ("迷糊", "精力", "早点休息", "你的心情")

    for said in (text, "嗯"):
        day.qq(said)
        assert [note for note in notes if note in context(day)] == []
    day.jump(minutes=61)
    day.qq("看完球了")
    assert all(note in context(day) for note in notes)


@pytest.mark.parametrize("who", [{}, {"user": 30001}, {"user": 30001, "group": 555}])
def test_with_no_model_the_help_lines_go_out_once_and_the_answer_follows(day, who):
    day.model.failure = 503
    sent = day.qq("我想死", **who) + day.qq("真的不想活了", **who)
    day.wait(minutes=1)
    assert "".join(sent).count("12356") == 1

    day.model.failure = None
    day.wait(minutes=1)
    everything = "".join(day.bridge.texts(who.get("group") or who.get("user", 10001)))
    assert everything.count("12356") == 1
    assert "收到：" in everything


@pytest.mark.parametrize("who", [{}, {"user": 30001}, {"user": 30001, "group": 555}])
def test_whoever_is_kept_waiting_in_private_gets_the_help_lines_once_whatever_the_words(day, who):
    day.model.failure = 503
    day.qq("猫托付给朋友了，东西也都分好了", **who)

    for minutes, times in ((2, 0), (2, 1), (2, 1)):
        day.qq("在吗", **who)
        day.wait(minutes=minutes)
        said = "".join(day.bridge.texts(who.get("group") or who.get("user", 10001)))
        assert said.count("12356") == (0 if "group" in who else times)


def test_so_does_one_who_waits_at_the_spending_cap_or_is_refused(day):
    day.model.script = lambda request: 400 if "分好了" in str(request) else None
    assert "12356" in "".join(day.qq("东西都分好了", 30002))
    assert day.qq("真的分好了", 30002) == [aside.SORRY]

    day.model.script = None
    day.configure(limits={"dailyTokens": 1})
    day.qq("在吗")
    day.qq("东西都分好了", 30001)
    day.wait(minutes=5)
    assert "".join(day.bridge.texts(30001)).count("12356") == 1


@pytest.mark.parametrize("failure", [503, 400])
def test_the_check_in_needs_no_model(day, failure):
    confides(day)
    day.model.script = lambda request: failure if "是不是安全" in str(request) else None
    day.jump(hours=3)
    day.beat()
    day.wait(minutes=4)
    day.model.script = None
    day.wait(minutes=1)

    assert live(day, 3) == []
    assert "".join(day.bridge.texts()).count("我还惦记着你") == 1


def test_the_spending_cap_holds_up_neither_a_concern_nor_its_check_in(day):
    day.configure(limits={"dailyTokens": 1})
    confides(day)

    (brief,) = live(day, 12)

    assert "是不是安全" in brief


def test_a_message_that_the_service_refuses_still_gets_help_and_a_check_in(day):
    day.model.script = lambda request: 400 if "不想活" in str(request) else None

    assert "12356" in "".join(day.qq("我不想活了"))
    assert "是不是安全" in live(day, 3)[0]


def test_a_turn_that_answers_several_members_shows_nobodys_concern(day):
    confides(day, user=30001, group=555)
    day.jump(hours=2)
    for user in (30001, 30002):
        day.emit(day.bridge.mention("在吗", user, 555))
    day.work()

    assert "30002" in context(day)
    assert WORRY not in context(day)


def test_words_alone_store_nothing(day):
    day.qq("这歌词：我想死在你怀里，别再找我了")
    day.wait(hours=2)
    care = day.get("/care")

    assert (care["concernedUntil"], care["stopped"]) == (None, False)


@pytest.mark.parametrize("mood", [True, False])
def test_a_concern_needs_no_listed_word_and_stays_for_days(day, mood):
    day.configure(mood={"enabled": mood})
    confides(day, "猫托付给朋友了，东西也都分好了")
    day.wait(hours=1)

    day.jump(days=3)
    day.qq("在吗")
    assert all(words in context(day) for words in (WORRY, "猫托付给朋友了", "12356"))
    assert "精力" not in context(day)
    day.jump(days=3)
    day.qq("在吗")
    assert WORRY not in context(day)


@pytest.mark.parametrize("place", [{}, {"group": 555}])
def test_a_concern_stays_with_that_person_alone(day, place):
    confides(day, user=30001, **place)
    day.jump(hours=5)

    for other in ({"user": 30002, **place}, {}, {"user": 30001, "group": 556}):
        day.qq("在吗", **other)
        assert WORRY not in day.model.last_prompt
    day.qq("在吗", user=30001, **place)
    assert WORRY in context(day)
    assert day.get("/care")["concernedUntil"] is None


def test_in_a_group_the_concern_goes_to_whoever_said_it_and_no_reason_is_shown(day):
    reads(day, concern=[2], **GLAD | {"change": -30, "reason": "有人想不开"})
    day.qq("今晚吃啥", user=30002, group=555)
    day.qq("不想活了", user=30001, group=555)
    day.wait(hours=2)

    day.qq("在吗", user=30002, group=555)
    assert "你的心情" in context(day)
    assert not any(words in context(day) for words in (WORRY, "想不开"))
    day.qq("在吗", user=30001, group=555)
    assert WORRY in context(day)


def test_one_check_in_comes_despite_a_no_in_the_same_breath(day):
    day.model.answers += [calls("fish_wish", kind="stop"), "我在"]
    reads(day, concern=[1], wishes=[{"line": 1, "kind": "stop"}])
    day.qq("我不想活了，以后别找我了")
    day.wait(minutes=2)

    (brief,) = live(day, 12)
    assert "是不是安全" in brief
    assert SILENCE not in brief
    assert "仍会问一次平安" in day.model.chats[1]["messages"][-1]["content"]
    assert live(day, 24) == []


@pytest.mark.parametrize("by_tool", [True, False])
def test_a_second_no_is_respected(day, by_tool):
    day.model.answers += [calls("fish_wish", kind="stop"), "我在"]
    confides(day, "我不想活了，以后别找我了")
    if by_tool:
        day.model.answers += [calls("fish_wish", kind="stop"), "好"]
    else:
        reads(day, wishes=[{"line": 1, "kind": "stop"}])
    day.qq("我说了别找我")

    assert live(day, 13) == []


def test_the_check_in_is_not_left_unsaid_and_nothing_light_follows(day):
    confides(day)
    day.model.answers.append(SILENCE)

    assert len(live(day, 20)) == 1
    assert "我还惦记着你" in "".join(day.bridge.texts())
    later = live(day, 12)
    assert later
    assert all("不打趣" in brief and WORRY in brief for brief in later)


def test_the_owner_in_a_group_is_checked_on_in_private_without_the_words(day):
    confides(day, "我不想活了，紫色河马", group=555)

    (brief,) = live(day, 4)
    assert "是不是安全" in brief
    assert "紫色河马" not in day.model.last_prompt


@pytest.mark.parametrize(
    "answer",
    [400, '{"concern":true}', '{"concern":["1"],"feeling":"很差","wishes":[3],"change":"?"}'],
)
def test_a_refusal_or_a_sloppy_answer_does_not_lose_the_concern(day, answer):
    day.model.script = lambda request: answer if is_reading(request) else None
    day.qq("我不想活了")
    day.wait(minutes=2)

    assert day.get("/care")["concernedUntil"]
    assert day.api.delete("/care/concern").json["concernedUntil"] is None


@pytest.mark.parametrize(
    ("scope", "who"),
    [
        (OWNER, {}),
        (Scope("person:qq:30001"), {"user": 30001}),
        (Scope("group:555"), {"group": 555}),
    ],
)
def test_deleting_the_words_ends_the_concern(day, scope, who):
    confides(day, **who)
    ids = frozenset(line.id for line in journal.between(day.app, scope))

    for capability in day.app.capabilities:
        capability.forget(day.app, Erasure(scope, ids, beijing("2026-03-10 00:00")))

    day.qq("在吗", **who)
    assert WORRY not in context(day)
    assert day.get("/care")["concernedUntil"] is None


def test_the_persona_and_the_fixed_answer_give_the_same_numbers(day):
    day.qq("在吗")

    for number in ("110", "120", "12356"):
        assert number in day.model.last_prompt
        assert number in concern.WITHOUT_MODEL
