from datetime import time

import pytest

from fatfish.care import spans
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

    for clock in ("16:00", "17:00"):
        day.jump(f"{today} {clock}")
        day.beat()

    (request,) = day.model.chats
    assert f"你记得：{text}" in request["messages"][-1]["content"]


def test_she_asks_how_the_interview_went_and_only_once(day):
    remember(day, "主人2026-03-11下午面试", "event")
    remember(day, "主人2026-03-20去出差", "event")
    day.jump("2026-03-14 10:00")
    thoughts = []
    for _ in range(2):
        day.model.answers.append("在忙吗")
        day.post("/care/say")
        day.work()
        thoughts.append(day.model.chats[-1]["messages"][-1]["content"])

    assert "你想到的是：主人2026-03-11下午面试" in thoughts[0]
    assert "你想到的是" not in thoughts[1]


def test_memories_give_a_reaction_its_context(day):
    remember(day, "主人今天很焦虑", "emotion")
    remember(day, "主人喜欢被人关心", "preference")
    day.beat()

    readings = [day.post("/care/try", text=text)["reading"] for text in ("烦死了", "不用你管")]

    assert [reading["code"] for reading in readings] == ["venting", "bravado"]


def test_a_pressing_focus_becomes_a_hint(day):
    remember(day, "主人最近在准备考研", "event")
    day.beat()
    day.qq("在吗")

    assert "在忙考研的事" in day.model.last_prompt


def test_a_style_request_is_kept_at_once_and_a_later_one_replaces_it(day):
    day.qq("短一点")
    assert "说话简短一点" in day.model.last_prompt

    day.wait(minutes=1)
    day.qq("还是详细一点吧")
    assert day.get("/care")["styles"] == ["说得详细一点"]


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
    assert spans.habits(text, at("15:00").astimezone(ZONE)) == habits
