"""A task's life after it is stored."""

import json
from datetime import datetime

import pytest

from fatfish.core import clock
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from fatfish.promises import store
from fatfish.promises.capability import Promises
from tests.support.model import calls as tool_call
from tests.support.net import free_port
from tests.support.world import beijing

CALL = "⏰ 到点啦：吃药"


def remind(world, when="10分钟后", text="吃药"):
    return world.post("/tasks", text=text, when=when)["id"]


def view(world, task):
    return world.get(f"/tasks/{task}")


def calls(world):
    return [text for text in world.bridge.texts() if "到点" in text]


def test_the_owners_reminder_goes_to_qq_and_shows_in_the_console(world):
    task = remind(world)

    world.wait(minutes=10, seconds=1)

    assert world.bridge.texts() == [CALL]
    assert world.get("/chat")["items"][-1]["text"] == CALL
    assert view(world, task)["state"] == "sent"
    assert world.model.chats == []


def test_with_no_qq_it_shows_in_the_console(world):
    world.configure(qq={"enabled": False})
    task = remind(world)

    world.wait(minutes=11)

    assert [line["text"] for line in world.get("/chat")["items"]] == [CALL]
    assert view(world, task)["state"] == "sent"


def test_it_does_not_go_to_a_number_that_is_no_longer_the_owners(world):
    world.qq("十分钟后提醒我吃药")
    world.configure(identity={"ownerQQ": ["10009"]})

    world.wait(minutes=11)

    assert calls(world) == []
    assert world.bridge.texts(10009) == [CALL]


def test_it_fires_at_night_with_her_switched_off(world):
    remind(world, "凌晨3点")
    world.configure(enabled=False)

    world.wait(hours=14)

    assert calls(world) == [CALL]


def test_running_its_job_early_or_again_changes_nothing(world):
    task = remind(world)
    world.tick(store.FIRE, task)
    assert calls(world) == []

    world.wait(minutes=11)
    world.tick(store.FIRE, task)

    assert calls(world) == [CALL]


def test_a_repeat_missed_for_days_is_sent_once_as_late_and_goes_on(world):
    task = remind(world, "每天8点")
    world.jump("2026-03-14 13:00")

    world.work()

    [late] = calls(world)
    assert "迟到" in late
    assert view(world, task)["dueAt"] == "2026-03-15T08:00:00+08:00"
    world.wait(days=2)
    assert calls(world) == [late, CALL, CALL]


@pytest.mark.parametrize("when", ["1分钟后", "每分钟"])
def test_one_that_waited_for_qq_arrives_once_and_says_it_is_late(world, when):
    remind(world, when)
    home = world.app.settings.qq.api_base
    world.configure(qq={"apiBase": f"http://127.0.0.1:{free_port()}"})
    world.wait(seconds=135)
    assert calls(world) == []

    world.configure(qq={"apiBase": home})
    world.wait(seconds=30)

    [late] = calls(world)
    assert late.count("迟到") == 1


def test_refused_sends_back_off_eight_times_and_then_wait_for_a_retry(world):
    task = remind(world)
    world.bridge.faults.extend(["refuse"] * 8)
    world.wait(minutes=10 + 126)
    assert view(world, task)["state"] == "sending"

    world.wait(minutes=2)
    assert view(world, task)["state"] == "failed"
    assert view(world, task)["error"]

    world.post(f"/tasks/{task}/retry")
    world.work()
    [late] = calls(world)
    assert "迟到" in late
    assert (view(world, task)["state"], view(world, task)["error"]) == ("sent", "")
    assert world.get("/outbox", trouble=True)["items"] == []


@pytest.mark.parametrize(("action", "state"), [("cancel", "cancelled"), ("done", "done")])
@pytest.mark.parametrize("minutes", [5, 10.5])
def test_a_task_closed_before_it_has_left_never_arrives(world, action, state, minutes):
    task = remind(world)
    world.bridge.faults.append("refuse")
    world.wait(minutes=minutes)

    assert world.post(f"/tasks/{task}/{action}")["state"] == state

    world.wait(hours=1)
    assert calls(world) == []


@pytest.mark.parametrize("minutes", [5, 20])
def test_an_edited_task_fires_only_at_its_new_time(world, minutes):
    task = remind(world, text="吃糖")
    world.api.patch(f"/tasks/{task}", json={"text": "吃药", "when": f"{minutes}分钟后"})

    world.wait(minutes=minutes, seconds=-1)
    assert calls(world) == []
    world.wait(hours=1)
    assert calls(world) == [CALL]


def test_snoozing_a_task_to_come_puts_it_off(world):
    task = remind(world)

    assert world.post(f"/tasks/{task}/snooze", minutes=5)["dueAt"][11:16] == "14:15"


def test_a_snoozed_repeat_returns_to_its_rhythm(world):
    task = remind(world, "每天15点")
    world.wait(minutes=61)

    assert world.post(f"/tasks/{task}/snooze")["dueAt"][8:16] == "10T15:11"

    world.wait(minutes=11)
    assert calls(world) == [CALL, CALL]
    assert view(world, task)["dueAt"][8:16] == "11T15:00"


def test_done_skips_only_todays_turn_of_a_repeat(world):
    task = remind(world, "每天15点")

    assert world.post(f"/tasks/{task}/done")["dueAt"][8:16] == "11T15:00"
    world.wait(hours=26)
    assert world.post(f"/tasks/{task}/done")["dueAt"][8:16] == "12T15:00"
    assert calls(world) == [CALL]


def test_a_repeat_that_runs_out_is_closed_and_later_leaves_nothing_behind(world):
    task = remind(world, "连续两天早上8点")
    world.wait(days=3)
    assert (calls(world), view(world, task)["state"]) == ([CALL, CALL], "sent")

    world.wait(days=30)

    assert world.app.db.keys("ff:task*") == []


def test_a_true_delete_takes_only_the_tasks_that_were_chosen(world):
    chosen, kept = remind(world, text="给周宁打电话"), remind(world)

    erasure = Erasure(OWNER, line_ids=frozenset(), since=clock.now(), item_ids=frozenset([chosen]))
    Promises().forget(world.app, erasure)

    assert [task["id"] for task in world.get("/tasks")["items"]] == [kept]
    world.wait(minutes=11)
    assert calls(world) == [CALL]


@pytest.mark.parametrize(
    ("zone", "due"),
    [("Europe/London", "2026-03-10T08:00:00Z"), ("Asia/Tokyo", "2026-03-11T08:00:00+09:00")],
)
def test_a_repeat_follows_a_change_of_zone_and_a_single_moment_stays(world, zone, due):
    daily, once = remind(world, "每天8点"), remind(world, "半小时后")

    world.configure(timezone=zone)
    world.work()

    assert datetime.fromisoformat(view(world, daily)["dueAt"]) == datetime.fromisoformat(due)
    assert datetime.fromisoformat(view(world, once)["dueAt"]) == beijing("2026-03-10 14:30")


def test_a_repeat_that_has_rung_today_does_not_ring_again_further_west(world):
    task = remind(world, "每天15点")
    world.wait(hours=2)

    world.configure(timezone="Europe/London")
    world.work()

    assert view(world, task)["dueAt"][:16] == "2026-03-11T15:00"


def test_past_the_known_calendar_she_says_so_once_and_rests_at_the_spring_festival(world):
    world.jump("2080-01-17 12:00")
    task = remind(world, "工作日8点")
    assert view(world, task)["yearWithoutCalendar"] == 2080

    world.wait(days=7)  # Thursday and Friday; the festival runs from Sunday to Wednesday

    assert len(calls(world)) == 2
    assert sum("2080 年的调休" in text for text in world.bridge.texts()) == 1


def words(*lines):
    return json.dumps({"lines": lines})


def test_it_rings_in_her_own_words_though_the_model_has_gone(world):
    world.model.background_answers.append(
        words("快给你妈打电话啦", "喂，给你妈打电话", "该联系家里了")
    )
    remind(world, "每天15点", "给我妈打电话")
    world.wait(minutes=1)
    world.model.failure = 500

    world.wait(days=2, hours=1)

    assert world.bridge.texts() == ["快给你妈打电话啦", "喂，给你妈打电话", "快给你妈打电话啦"]


def test_words_for_a_deed_that_has_changed_are_not_used(world):
    world.model.background_answers.append(words("吃糖啦"))
    task = remind(world, text="吃糖")
    world.wait(minutes=1)

    world.api.patch(f"/tasks/{task}", json={"text": "吃药"})
    world.wait(minutes=10)

    assert world.bridge.texts() == [CALL]


def test_a_follow_up_asks_in_her_words_and_never_reads_out_her_note(world):
    note = "问问面试结果，对方很紧张，别给压力"
    world.model.background_answers.append(words(note, "面试怎么样呀？"))
    world.model.answers.append(tool_call("fish_remind", text=note, when="今晚8点", topic=True))

    assert len(world.qq("下午去面试")) == 1
    world.wait(hours=7)

    assert world.bridge.texts()[1:] == ["面试怎么样呀？"]
