import pytest

from fatfish.care import briefs, heartbeat
from fatfish.core import journal, outage
from fatfish.core.errors import Conflict
from fatfish.core.scope import OWNER
from fatfish.language.replies import SILENCE
from tests.care.conftest import reads
from tests.support.model import calls

DINNER = "2026-03-10 18:30"


def history(world):
    return [(line.role, line.text) for line in journal.between(world.app, OWNER)]


def log(world, *types):
    entries = world.get("/care/log", type=types)["items"]
    return [(entry["type"], entry["reason"] and entry["reason"]["code"]) for entry in entries]


def dinner_time(world, words="吃饭啦"):
    world.jump(DINNER)
    world.model.answers.append(words)
    world.beat()


def test_her_opener_sees_the_chat_and_enters_history_without_its_trigger(day):
    day.qq("明天有个面试")
    day.qq("我也想聊", user=30001)
    dinner_time(day)

    assert day.bridge.texts()[-1] == "吃饭啦"
    assert day.bridge.texts(30001) == ["收到：我也想聊"]
    assert all(words in day.model.last_prompt for words in ("明天有个面试", "3月10日 周二", "念头"))
    assert [role for role, _ in history(day)] == ["user", "assistant", "assistant"]
    day.qq("你刚说啥")
    assert "吃饭啦" in day.model.last_prompt
    assert "念头" not in day.model.last_prompt


def test_she_is_shown_what_she_said_last_time(day):
    dinner_time(day, "今晚吃鱼吗")
    day.wait(hours=1)
    day.qq("不吃")
    day.jump("2026-03-11 18:30")
    day.beat()

    assert "换个说法：今晚吃鱼吗" in day.model.last_prompt


def test_of_two_beats_that_both_find_the_gate_open_one_commits(day, monkeypatch):
    day.jump(DINNER)
    briefed, unfenced = briefs.brief, day.app

    def after_another_beat(*arguments):
        monkeypatch.setattr(briefs, "brief", briefed)
        heartbeat.beat(day.app, unfenced)
        return briefed(*arguments)

    monkeypatch.setattr(briefs, "brief", after_another_beat)
    with pytest.raises(Conflict):
        heartbeat.beat(day.app, unfenced)

    day.work()
    assert len(day.model.chats) == 1


def test_many_beats_send_one_message(day):
    dinner_time(day)
    for _ in range(5):
        day.post("/jobs/heartbeat")
        day.wait(minutes=2)

    assert day.bridge.texts() == ["吃饭啦"]
    assert day.get("/care")["spokenToday"] == 1
    assert day.get("/care/log", type="spoke")["items"][0]["text"] == "吃饭啦"


@pytest.mark.parametrize("answer", [SILENCE, "他在忙，先不打扰他"])
def test_choosing_silence_sends_nothing_and_spends_nothing(day, answer):
    dinner_time(day, answer)
    day.beat()

    assert (day.bridge.texts(), history(day), len(day.model.chats)) == ([], [], 1)
    assert day.get("/care")["spokenToday"] == 0
    assert ("dropped", "choseSilence") in log(day)


@pytest.mark.parametrize(
    ("interrupt", "reason"),
    [
        (lambda world: world.emit(world.bridge.event("在吗")), "ownerSpoke"),
        (lambda world: world.post("/quiet", mode="minutes", minutes=5), "quiet"),
    ],
)
def test_an_opener_is_dropped_if_the_owner_steps_in_while_she_thinks(day, interrupt, reason):
    def while_thinking(request):
        day.model.script = lambda request: None
        interrupt(day)
        return "吃饭啦"

    day.model.script = while_thinking
    day.jump(DINNER)
    day.beat()

    assert "吃饭啦" not in [*day.bridge.texts(), *(text for _, text in history(day))]
    assert day.get("/care")["spokenToday"] == 0
    assert ("dropped", reason) in log(day)


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda world: world.post("/quiet", mode="today"),
        lambda world: world.chat("在吗"),
        lambda world: world.jump(hours=1),
    ],
)
def test_words_that_are_still_in_the_outbox_are_taken_back(day, meanwhile):
    day.bridge.faults.append("refuse")
    dinner_time(day)
    meanwhile(day)
    day.wait(minutes=3)

    assert day.bridge.texts() == []
    assert ("assistant", "吃饭啦") not in history(day)
    assert day.get("/care")["spokenToday"] == 0


def test_a_thought_does_not_outlive_a_model_outage(day):
    day.model.failure = 500
    dinner_time(day)
    day.jump(hours=2)
    day.model.failure = None
    day.work()

    assert "吃饭啦" not in day.bridge.texts()
    assert ("dropped", "noWords") in log(day)


@pytest.mark.parametrize(("channel", "said"), [("auto", [("assistant", "吃饭啦")]), ("qq", [])])
def test_with_qq_down_she_uses_the_console_only_if_allowed(day, channel, said):
    day.configure(schedule={"proactiveChannel": channel})
    outage.report(day.app, "qq", "offline")
    dinner_time(day)

    assert (history(day), day.bridge.texts()) == (said, [])


def test_she_writes_to_the_chosen_number(day):
    day.configure(identity={"ownerQQ": [10001, 10002]}, qq={"proactiveRecipient": 10002})
    dinner_time(day)

    assert (day.bridge.texts(10001), day.bridge.texts(10002)) == ([], ["吃饭啦"])


def test_a_dry_run_records_without_a_model_or_a_message(day):
    day.configure(care={"dryRun": True})
    dinner_time(day)

    assert (day.model.chats, history(day), log(day)) == ([], [], [("rehearsed", None)])


def test_say_something_now_skips_the_gate_and_the_allowance(day):
    day.post("/quiet", mode="today")
    day.model.answers.append("想你了")
    day.post("/care/say")
    day.post("/care/say")
    day.work()

    assert day.bridge.texts() == ["想你了"]
    assert day.get("/care")["spokenToday"] == 0


def test_the_console_is_told_what_comes_next_and_why_not_now(day):
    reads(day, busy={"line": 1, "end": "19:00"})
    day.qq("开会到七点")
    day.jump(DINNER)
    day.beat()
    day.beat()
    care = day.get("/care")

    assert care["whyNot"] == {"code": "busy", "zh": "你在忙", "en": "You are busy"}
    assert (care["next"]["kind"], care["next"]["at"][11:16]) == ("dinner", "19:00")
    assert care["next"]["delayedBy"]["code"] == "busy"
    assert log(day, "held") == [("held", "busy")]
    assert care["routine"][4]["workday"] == {"at": "18:30", "origin": "set", "timesSaid": 0}


def test_the_console_flags_an_occasion_that_she_sleeps_through(day):
    day.configure(schedule={"sleepEnd": "13:00"})
    flagged = {one["kind"] for one in day.get("/care")["occasions"] if one["impossible"]}

    assert flagged == {"beforeWork", "lunch"}


def test_quiet_mode_by_route_and_by_tool(day):
    assert day.post("/quiet", mode="today")["until"] == "2026-03-11T04:00:00+08:00"
    assert day.post("/quiet", mode="off") == {"quiet": False, "until": None}
    for bad in ({"mode": "forever"}, {"mode": "minutes", "minutes": 0}, {}):
        assert day.api.post("/quiet", json=bad).status_code == 422

    day.model.answers += [calls("fish_quiet", minutes=300), "好"]
    day.qq("让我歇歇")
    dinner_time(day)
    assert day.get("/quiet")["until"].startswith("2026-03-10T19:00")
    assert day.bridge.texts() == ["好"]


def test_after_choosing_silence_she_starts_nothing_else_for_two_hours(day, monkeypatch):
    monkeypatch.setattr("fatfish.care.occasions.MINUTES_PER_THOUGHT", 1e-12)
    day.model.answers.append(SILENCE)
    for _ in range(23):
        day.beat()
        day.jump(minutes=5)

    assert len(day.model.chats) == 1


def test_say_something_now_does_not_put_off_bedtime(day):
    day.configure(care={"routine": {"bed": "23:00"}})
    day.jump("2026-03-10 22:50")
    day.post("/care/say")
    day.work()
    day.jump("2026-03-10 23:00")
    day.beat()

    assert "晚安" in day.model.last_prompt


def test_next_looks_into_tomorrow_and_the_agenda_misses_no_reminder(day):
    day.configure(care={"routine": {"wake": "06:30"}, "occasions": {"bedtime": False}})
    day.jump("2026-03-10 22:00")
    for number in range(21):
        day.post("/tasks", text=f"聊聊第{number}本书", kind="followup")
    day.post("/tasks", text="吃药", when="明天早上七点")
    upcoming = day.get("/care")["next"]

    assert (upcoming["kind"], upcoming["at"][8:16]) == ("morning", "11T07:30")
    assert upcoming["delayedBy"]["code"] == "night"
    assert [one["text"] for one in day.get("/care/agenda")["items"]] == ["吃药"]


def test_a_reminder_that_could_not_be_sent_is_not_what_comes_next(day, bridge):
    day.post("/tasks", text="关火", when="1分钟后")
    day.post("/tasks", text="吃药", when="2小时后")
    bridge.faults.extend(["refuse"] * 8)
    day.wait(minutes=2)

    assert len(day.get("/tasks", show="open")["items"]) == 2
    assert [one["text"] for one in day.get("/care/agenda")["items"]] == ["吃药"]


def test_a_hint_enters_one_prompt_and_costs_no_request(day):
    day.jump("2026-03-10 23:40")
    day.qq("在干嘛")
    assert "早点休息" in day.model.last_prompt

    day.qq("说话呀")
    assert "早点休息" not in day.model.last_prompt
    assert len(day.model.requests) == 2


def test_asleep_she_still_answers_sleepily(day):
    day.jump("2026-03-11 03:00")

    assert day.qq("在吗", user=30001)
    assert "迷糊" in day.model.last_prompt


def test_fish_say_reaches_the_owner_once_and_says_when_it_cannot(day):
    day.model.answers += [calls("fish_say", text="到家说一声"), "到家说一声"]
    assert day.qq("跟我说句话") == ["到家说一声"]

    day.model.answers += [calls("fish_say", text="大家好", channel="bili"), "发不了"]
    day.chat("发条动态")
    assert "没办成" in day.model.last_prompt


def test_fish_status_is_the_owners_alone(day):
    for user, seen in ((10001, "心情平静（70）"), (30001, "没有这个工具")):
        day.model.answers += [calls("fish_status"), "好"]
        day.qq("你怎么样", user=user)
        assert seen in day.model.last_prompt
