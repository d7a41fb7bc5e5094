import pytest

from fatfish.core import journal, parking
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from tests.care.conftest import context, is_reading, reads
from tests.support.world import beijing


def readings(world):
    return [r["messages"][1]["content"] for r in world.model.requests if is_reading(r)]


def answers_her_opener(world, text, kind, when="2026-03-10 18:30"):
    world.jump(when)
    world.model.answers.append("吃饭啦")
    world.beat()
    world.jump(minutes=1)
    reads(world, reaction={"line": 1, "kind": kind})
    world.qq(text)
    world.wait(minutes=61)
    return world.get("/care")["allowance"]


def test_short_exchanges_share_a_request_and_routine_words_need_none(day):
    for text in ("楼下开了家面馆", "嗯嗯", "排队的人好多"):
        day.qq(text)
        day.wait(minutes=20)
    day.wait(hours=3)
    day.qq("下班了")
    day.wait(hours=3)

    (material,) = readings(day)
    assert "[1] 14:00 对方：楼下开了家面馆" in material
    assert "[2] 14:40 对方：排队的人好多" in material


def test_talk_that_could_not_be_read_is_parked_and_holds_up_no_other(day):
    reads(day, "不知道")
    day.qq("周末别找我")
    day.wait(minutes=61)
    assert [one.kind for one in parking.every(day.app) if "mood" in one.kind]

    reads(day, wishes=[{"line": 1, "kind": "hours", "value": "周末"}])
    day.wait(minutes=10)

    assert day.get("/care/wishes")["items"][0]["value"] == "周六、周日"
    assert not [one for one in parking.every(day.app) if "mood" in one.kind]


def test_a_long_talk_is_read_whole(day):
    for number in range(25):
        day.emit(day.bridge.event(f"第{number}件事"))
        day.work()
    day.wait(hours=2)

    assert all(f"对方：第{number}件事" in "".join(readings(day)) for number in range(25))


@pytest.mark.parametrize(("later", "comforts"), [("tired", True), ("better", False)])
def test_a_bad_moment_earns_comfort_unless_it_has_passed(day, later, comforts):
    for text, kind in (("被老板当着全组的面骂了", "sad"), ("就这样吧", later)):
        reads(day, feeling={"line": 1, "kind": kind})
        day.qq(text)
        day.wait(minutes=61)
    day.jump("2026-03-10 17:30")
    day.beat()

    assert ("原话：「被老板当着全组的面骂了」" in context(day)) is comforts


def test_someone_elses_illness_is_not_the_owners(day):
    day.qq("姥姥生病了")

    assert "不舒服" not in context(day)


@pytest.mark.parametrize(("kind", "allowance"), [("annoyance", 5), ("venting", 6), ("request", 6)])
def test_a_reaction_to_her_care_moves_the_allowance(day, kind, allowance):
    assert answers_her_opener(day, "你是闹钟成精了吧", kind) == allowance
    assert "你（主动）：吃饭啦\n[1] 18:31 对方：你是闹钟成精了吧" in readings(day)[0]


def test_venting_twice_is_a_step_down_and_praise_is_a_step_back(day):
    days = enumerate(("venting", "bravado", "praise"), 10)
    after = []
    for number, kind in days:
        day.jump(f"2026-03-{number} 15:00")
        day.qq("嗯")
        after.append(answers_her_opener(day, "你呀你", kind, f"2026-03-{number} 18:30"))

    assert after == [6, 5, 6]


@pytest.mark.parametrize("care", [{"adapt": False}, {"deepRead": "off"}])
def test_reactions_can_be_switched_off(day, care):
    day.configure(care=care)

    assert answers_her_opener(day, "烦死了", "annoyance") == 6


def test_annoyance_counts_only_in_answer_to_her_care(day):
    reads(day, reaction={"line": 1, "kind": "annoyance"})
    day.qq("你这答案不对，烦死了")
    day.wait(hours=2)

    assert day.get("/care")["allowance"] == 6


def test_the_model_teaches_the_routine_in_any_words_and_she_does_not_ask_again(day):
    day.jump("2026-03-10 17:50")
    reads(day, day=[{"line": 1, "kind": "offWork", "now": True}, {"line": 1, "kind": "dinner"}])
    day.qq("牛马出栏，晚上不吃了")
    day.jump("2026-03-10 18:30")
    day.beat()

    assert len(day.model.chats) == 1
    off_work, dinner = (one["workday"] for one in day.get("/care")["routine"][3:5])
    assert (off_work["at"], off_work["origin"], dinner["timesSaid"]) == ("17:50", "said", 0)


def test_a_meeting_that_ends_early_frees_her(day):
    ends = []
    for busy in ({"line": 1, "start": "13:30", "end": "20:00"}, {"line": 1}):
        reads(day, busy=busy)
        day.qq("说说开会的事")
        day.wait(minutes=61)
        ends.append(day.get("/care")["busyUntil"])

    assert ends == ["2026-03-10T20:00:00+08:00", None]


def test_trying_a_sentence_changes_nothing(day):
    reads(day, wishes=[{"line": 1, "kind": "topic", "value": "吃饭"}])
    tried = day.post("/care/try", text="别提醒我吃饭")

    assert (tried["reading"]["code"], tried["muted"]) == ("request", ["dinner", "lunch"])
    assert (day.get("/care")["muted"], day.get("/care/log")["items"]) == ([], [])
    day.model.failure = 503
    tried = day.post("/care/try", text="下班了", at="18:40")
    assert (tried["modelRead"], tried["learned"]) == (False, ["offWork"])


def test_a_true_delete_reaches_the_log_and_calls_off_the_comfort(day):
    wish = {"line": 1, "kind": "topic", "value": "吃饭"}
    reads(day, feeling={"line": 1, "kind": "sad"}, wishes=[wish])
    day.qq("和周宁分手了，别提醒我吃饭")
    day.wait(minutes=61)
    assert "周宁" in day.get("/care/log")["items"][0]["text"]
    ids = frozenset(line.id for line in journal.between(day.app, OWNER))

    for capability in day.app.capabilities:
        capability.forget(day.app, Erasure(OWNER, ids, beijing("2026-03-10 00:00")))

    care = day.get("/care")
    assert day.get("/care/log")["items"] == []
    assert [one["at"] for one in care["occasions"] if one["kind"] == "comfort"] == [None]
    assert day.api.delete("/care/muted/lunch").json["muted"] == ["dinner"]
