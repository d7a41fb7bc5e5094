import json

import pytest

from fatfish.core import journal
from fatfish.core.erasure import Erasure
from fatfish.core.scope import OWNER
from fatfish.mood.capability import Mood
from tests.care.conftest import context
from tests.care.conftest import is_reading as is_judging
from tests.support.world import beijing

WORRIED = {"change": -18, "feelings": {"worry": 24}, "reason": "他要做活检", "confidence": 0.9}


def judged(world, verdict=WORRIED, text="下周要做活检", minutes=60, **who):
    answer = verdict if isinstance(verdict, str | int) else json.dumps(verdict)
    world.model.script = lambda request: answer if is_judging(request) else None
    world.qq(text, **who)
    world.wait(minutes=minutes, seconds=1)


def test_turns_of_one_talk_are_judged_together(world):
    for text in ("第一句", "第二句"):
        world.qq(text)
        world.wait(seconds=50)
    judged(world, text="第三句", minutes=10)

    (request,) = filter(is_judging, world.model.requests)
    assert all(text in request["messages"][1]["content"] for text in ("第一句", "第三句"))
    mood = world.get("/mood")
    assert (mood["value"], mood["feelings"]["worry"], mood["reason"]) == (64, 18, "他要做活检")
    assert [point["value"] for point in mood["history"]] == [64]


def test_her_mood_is_in_every_prompt_until_it_has_worn_off(world):
    judged(world)
    for _ in range(8):
        world.qq("嗯")
        assert "因为：他要做活检" in context(world)

    world.jump(hours=12)
    assert world.get("/mood")["value"] == 67
    world.jump(hours=36)
    world.qq("嗯")
    assert "你的心情" not in context(world)


def test_the_owner_can_limit_how_often_it_shows(world):
    world.configure(mood={"injectPerDay": 1})
    judged(world)

    assert [bool(world.qq("嗯")) and "你的心情" in context(world) for _ in range(2)] == [
        True,
        False,
    ]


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


@pytest.mark.parametrize(
    "verdict", ["不知道", "{}", WORRIED | {"confidence": 0.2}, WORRIED | {"change": "NaN"}, 400]
)
def test_a_bad_verdict_changes_nothing(world, verdict):
    judged(world, verdict)
    world.wait(hours=1)

    assert (world.get("/mood")["value"], world.get("/mood")["history"]) == (70, [])


def test_with_mood_off_it_is_not_asked_about_and_does_not_move(world):
    world.configure(mood={"enabled": False})
    judged(world)

    assert not world.model.saw("jealousy")
    assert world.get("/mood")["history"] == []


def test_a_true_delete_takes_the_reason_and_leaves_the_number(world):
    judged(world)
    first = next(journal.between(world.app, OWNER))

    Mood().forget(world.app, Erasure(OWNER, frozenset([first.id]), beijing("2026-03-10")))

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
    world.wait(minutes=65)

    assert world.get("/mood")["reasons"] == []
