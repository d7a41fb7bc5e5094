"""Changing a reminder in chat: the model sees what there is, and one call is enough."""

import json
import re

import pytest

from fatfish.core import tools
from fatfish.promises import store
from fatfish.promises.tools import TOOLS
from tests.support.bridge import segment
from tests.support.model import calls

ASKER, MEMBER, GROUP = 30001, 30005, 50001


@pytest.fixture
def pills(world):
    """A daily reminder that has just rung, and another that has not."""
    world.post("/tasks", text="交表", when="周五")
    task = world.post("/tasks", text="吃药", when="每天14点05")["id"]
    world.wait(minutes=6)
    return task


def rings(world, text="吃药"):
    return sum(one == f"⏰ 到点啦：{text}" for one in world.bridge.texts())


def test_changing_the_hour_takes_one_call_and_keeps_the_repeat(world):
    world.qq("在吗")
    task = world.post("/tasks", text="吃药", when="每天7点半")["id"]

    def play(request):
        if request["messages"][-1]["role"] == "tool":
            return "好，以后八点叫你"
        [id] = re.findall(r"\[(\w+)\] 「吃药」 每天", world.model.last_prompt)
        return calls("fish_tasks", action="edit", id=id, when="八点")

    world.model.script = play

    assert world.qq("改到八点") == ["好，以后八点叫你"]
    changed = world.get(f"/tasks/{task}")
    assert (changed["dueAt"][8:16], changed["repeat"]) == ("11T08:00", "每天")


def test_a_scope_with_no_promises_is_not_searched_for_any(world, monkeypatch):
    world.qq("在吗")
    monkeypatch.delattr(store, "in_view")
    monkeypatch.delattr(store, "count")

    assert world.qq("今天好累") == ["收到：今天好累"]


@pytest.mark.parametrize(
    "answer",
    [
        500,
        "好",
        calls("fish_tasks", action="snooze", when="十分钟后"),
        calls("fish_tasks", action="edit", when="十分钟后"),
        calls("fish_remind", text="再叫一次", when="十分钟后"),
    ],
)
def test_ten_more_minutes_snoozes_the_one_that_just_rang(world, pills, answer):
    world.model.failure = answer if answer == 500 else None
    world.model.answers.append(answer)

    world.qq("等会儿，十分钟后再叫我")
    world.model.failure = None
    world.model.answers.clear()
    world.wait(minutes=10, seconds=1)

    assert rings(world) == 2
    assert len(world.get("/tasks")["items"]) == 2
    assert world.get(f"/tasks/{pills}")["dueAt"][8:16] == "11T14:05"


@pytest.mark.parametrize("text", ["知道了，十分钟后再提醒我一次", "我再睡会，再过十分钟叫我"])
def test_the_words_before_a_snooze_are_no_new_deed(world, pills, text):
    world.qq(text)

    assert len(world.get("/tasks")["items"]) == 2
    assert world.get(f"/tasks/{pills}")["dueAt"][8:16] == "10T14:16"


@pytest.mark.parametrize("phrase", ["半小时", "推迟半小时", "五点半"])
def test_a_snooze_puts_off_one_that_is_still_to_come(world, phrase):
    task = world.post("/tasks", text="开会", when="五点")["id"]
    world.model.answers.append(calls("fish_tasks", action="snooze", when=phrase))

    world.qq("晚半小时吧")

    assert world.get(f"/tasks/{task}")["dueAt"][8:16] == "10T17:30"


def test_the_morning_pills_being_taken_does_not_silence_the_evening(world):
    task = world.post("/tasks", text="吃药", when="每天8点和20点")["id"]
    world.wait(hours=26)

    assert world.post(f"/tasks/{task}/done")["dueAt"][8:16] == "11T20:00"


def test_having_taken_them_ends_the_snooze_and_not_the_repeat(world, pills):
    world.qq("十分钟后再叫我")
    world.model.answers.append(calls("fish_tasks", action="done"))

    world.qq("吃过了")

    assert "分钟前响过" in world.model.last_prompt
    world.wait(hours=23)
    assert rings(world) == 1
    world.wait(hours=1)
    assert rings(world) == 2


@pytest.mark.parametrize(("action", "times"), [("cancel", 1), ("skip", 2)])
def test_with_no_id_it_is_the_one_that_just_rang(world, pills, action, times):
    world.model.answers.append(calls("fish_tasks", action=action))

    world.qq("这个先不用了")
    world.wait(days=2, hours=20)

    assert (rings(world), rings(world, "交表")) == (times, 1)


def test_with_no_id_and_several_to_choose_from_nothing_is_touched(world):
    for text in ("交表", "吃药"):
        world.post("/tasks", text=text, when="明天")
    world.model.answers.append(calls("fish_tasks", action="cancel"))

    world.qq("不用了")

    assert world.get("/tasks", show="open")["total"] == 2


def ask_in_group(world, before, after):
    content = [
        segment("at", qq=str(world.bridge.account)),
        segment("text", text=f" {before}"),
        segment("at", qq=str(MEMBER)),
        segment("text", text=f" {after}"),
    ]
    world.emit(world.bridge.event(content, ASKER, GROUP))
    world.work()


@pytest.mark.parametrize("by_rule", [True, False])
def test_a_reminder_for_another_member_calls_them_and_they_can_stop_it(world, by_rule):
    if by_rule:
        ask_in_group(world, "每天下午三点提醒", "交周报")
    else:
        world.model.answers.append(calls("fish_remind", text="交周报", when="每天15点", who=MEMBER))
        ask_in_group(world, "你盯着点", "他老忘了交周报，每天三点吧")

    world.wait(hours=1, seconds=1)

    assert world.bridge.sent[-1]["message"][0] == {"type": "at", "data": {"qq": str(MEMBER)}}
    assert world.bridge.texts(GROUP)[-1].strip() == "⏰ 阿青让我提醒你：交周报"
    world.model.answers.append(calls("fish_tasks", action="cancel"))
    world.qq("别催了", MEMBER, GROUP)
    assert world.get("/tasks", scope=f"group:{GROUP}", show="open")["items"] == []


def test_nobody_is_called_whom_the_asker_did_not_name(world):
    world.model.answers.append(calls("fish_remind", text="交周报", when="三点", who=MEMBER))

    world.qq(f"三点提醒@阿明({MEMBER}) 交周报", ASKER, GROUP)

    assert world.get("/tasks", scope=f"group:{GROUP}")["items"] == []


def test_a_guest_cannot_flood_a_chat_through_hours_of_service(world):
    assert "至少要隔" in "".join(world.qq("每天9点到18点每分钟提醒我喝水", ASKER))


def test_the_tools_of_a_chat_request_stay_small():
    offered = [tools.chat_definition(tool) for tool in TOOLS if tool.offered is not tools.never]

    assert len(json.dumps(offered, ensure_ascii=False)) <= 700
