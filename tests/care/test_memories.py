from datetime import time

import pytest

from fatfish.care import sayings
from fatfish.core import clock
from tests.care.scene import ZONE, at


def remember(world, text, kind):
    return world.post("/memories", text=text, kind=kind)["id"]


@pytest.mark.parametrize(
    ("text", "today"),
    [("主人的生日是3月11日", "2026-03-11"), ("妈妈的生日是农历正月廿四", "2026-03-12")],
)
def test_a_remembered_birthday_is_brought_up_once_on_its_day(day, text, today):
    remember(day, text, "fact")
    day.beat()
    assert day.model.chats == []

    for hour in ("16:00", "17:00"):
        day.jump(f"{today} {hour}")
        day.beat()

    (request,) = day.model.chats
    assert text in request["messages"][-1]["content"]


def openers(world, start, hours, answer="嗯"):
    """Beat every quarter of an hour. Returns the time and the brief of each opener."""
    world.jump(start)
    found = []
    for _ in range(hours * 4):
        before = len(world.model.chats)
        world.beat()
        if len(world.model.chats) > before:
            found.append((f"{clock.now().astimezone(ZONE):%d %H}", world.model.last_prompt))
            world.qq(answer)
        world.jump(minutes=15)
    return [(at, prompt.rpartition("</context>")[2]) for at, prompt in found]


def test_an_event_earns_a_word_before_and_a_question_after_ahead_of_meals(day):
    day.configure(schedule={"maxPokesPerDay": 1}, care={"occasions": {"bedtime": False}})
    remember(day, "我妈2026-03-11复查", "event")
    remember(day, "我2026-03-20去出差", "event")

    (eve, before), *_, (next_day, after) = openers(day, "2026-03-10 17:00", 43)

    assert eve == "10 20"
    assert next_day == "12 10"
    assert all(words in before for words in ("快到了", "我妈", "3月11日，明天"))
    assert all(words in after for words in ("问问怎么样", "我妈", "3月11日，昨天"))


@pytest.mark.parametrize(
    "against",
    [
        lambda world: world.post("/care/wishes", kind="topic", value="复查"),
        lambda world: world.post("/quiet", mode="today"),
        lambda world: world.configure(care={"occasions": {"beforeEvent": False}}),
    ],
)
def test_an_event_keeps_to_the_same_limits(day, against):
    remember(day, "我妈2026-03-11复查", "event")
    against(day)

    assert not [brief for _, brief in openers(day, "2026-03-10 20:00", 2) if "复查" in brief]


def test_what_is_told_on_its_day_gets_no_word_before(day):
    day.jump("2026-03-11 03:10")
    remember(day, "我2026-03-11凌晨胃疼去了急诊", "event")

    assert not [brief for _, brief in openers(day, "2026-03-11 09:00", 1) if "快到了" in brief]


def test_a_dated_feeling_is_no_event(day):
    remember(day, "我2026-03-10很想家", "emotion")

    assert not [brief for _, brief in openers(day, "2026-03-11 10:00", 1) if "想家" in brief]


def test_a_remembered_habit_shows_as_extracted(day):
    remember(day, "主人平时早上8点起床", "profile")
    day.beat()

    wake = day.get("/care")["routine"][0]["workday"]
    assert (wake["at"], wake["origin"]) == ("08:00", "extracted")


@pytest.mark.parametrize(
    ("text", "habits"),
    [
        ("每天七点半起床，一般七点下班", {"wake": time(7, 30), "offWork": time(19)}),
        ("习惯凌晨1点才睡", {"bed": time(1)}),
        ("通常晚上12点睡觉", {"bed": time(0)}),
        ("妈妈每天6点起床", {}),
        ("打算每天6点起床", {}),
        ("昨天3点睡", {}),
    ],
)
def test_habits_are_read_from_a_memory(text, habits):
    assert sayings.habits(text, at("15:00").astimezone(ZONE)) == habits


def test_she_is_told_of_a_follow_up_that_may_cover_the_event(day):
    day.configure(care={"occasions": {"dinner": False, "offWork": False}})
    remember(day, "我妈2026-03-11复查", "event")
    day.post("/tasks", text="妈妈的检查结果", when="3月11日晚上9点", kind="followup")
    day.jump("2026-03-11 15:00")
    day.qq("嗯")

    (brief,) = [brief for _, brief in openers(day, "2026-03-12 10:00", 1) if "该有下文" in brief]
    assert "是同一件事就不用发：妈妈的检查结果" in brief
    assert not [one for one in day.model.chats if "tools" not in one and "fish_tasks" in str(one)]
