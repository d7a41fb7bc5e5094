import json

import pytest

from fatfish.core import journal
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from fatfish.mood import judging, store
from tests.support.world import beijing

WORRIED = {"change": -18, "feelings": {"worry": 24}, "reason": "他要做活检", "confidence": 0.9}


def is_judging(request):
    return request["messages"][0]["content"] == judging.INSTRUCTIONS


def judged(world, verdict=WORRIED, text="下周要做活检", **who):
    answer = verdict if isinstance(verdict, str | int) else json.dumps(verdict)
    world.model.script = lambda request: answer if is_judging(request) else None
    world.qq(text, **who)
    world.wait(seconds=61)


def test_turns_within_a_minute_of_each_other_are_judged_together(world):
    for text in ("第一句", "第二句"):
        world.qq(text)
        world.wait(seconds=50)
    judged(world, text="第三句")

    (request,) = filter(is_judging, world.model.requests)
    assert all(text in request["messages"][1]["content"] for text in ("第一句", "第三句"))
    mood = world.get("/mood")
    assert (mood["value"], mood["feelings"]["worry"], mood["reason"]) == (64, 18, "他要做活检")
    assert [point["value"] for point in mood["history"]] == [64]


def test_a_change_shows_in_one_prompt_and_then_wears_off(world):
    judged(world)
    world.qq("在吗")
    assert "因为：他要做活检" in world.model.last_prompt

    world.qq("在吗")
    assert "你的心情" not in world.model.last_prompt
    world.jump(hours=12)
    assert world.get("/mood")["value"] == 67


@pytest.mark.parametrize("who", [{"user": 30001}, {"user": 30001, "group": 555}])
def test_others_see_her_mood_but_never_its_reason(world, who):
    judged(world)
    world.qq("最近有啥事", **who)

    assert "你的心情" in world.model.last_prompt
    assert "活检" not in world.model.last_prompt
    assert "心里有些" not in world.model.last_prompt
    assert world.get("/mood", scope="person:qq:30001")["reasons"] == []


def test_a_friend_moves_her_far_less(world):
    judged(world, user=30001)

    assert world.get("/mood")["value"] == 68.8


@pytest.mark.parametrize("verdict", ["不知道", "{}", WORRIED | {"change": "NaN"}, 400])
def test_a_bad_verdict_changes_nothing_and_is_not_asked_for_again(world, verdict):
    judged(world, verdict)
    world.wait(hours=1)

    assert (world.get("/mood")["value"], world.get("/mood")["history"]) == (70, [])
    assert len(list(filter(is_judging, world.model.requests))) == 1


def test_with_mood_off_nothing_is_judged(world):
    world.configure(mood={"enabled": False})
    judged(world)

    assert not any(map(is_judging, world.model.requests))


def test_a_true_delete_takes_the_reason_and_leaves_the_number(world):
    judged(world)
    first = next(journal.between(world.app, OWNER))

    store.forget(world.app, Erasure(OWNER, frozenset([first.id]), (), beijing("2026-03-10")))

    mood = world.get("/mood")
    assert (mood["value"], mood["reason"], mood["reasons"]) == (64, "", [])


def test_a_verdict_in_flight_cannot_bring_back_what_was_deleted(world):
    def delete_meanwhile(request):
        if is_judging(request):
            with world.app.change() as change:
                journal.remove(change, OWNER, [n.id for n in journal.between(world.app, OWNER)])
            return json.dumps(WORRIED)
        return None

    world.model.script = delete_meanwhile
    world.qq("下周要做活检")
    world.wait(minutes=5)

    assert world.get("/mood")["reasons"] == []


def test_deleting_a_memory_takes_the_reasons_that_hold_it(world):
    judged(world, WORRIED | {"reason": "他说下周要做活检"})
    memory = world.post("/memories", text="下周要做活检")

    world.api.delete(f"/memories/{memory['id']}")
    world.work()

    assert world.get("/mood")["reasons"] == []
