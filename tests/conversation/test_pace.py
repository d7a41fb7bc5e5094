import pytest

from fatfish.conversation import pace
from fatfish.core import clock
from tests.support.bridge import OWNER_QQ

FRIEND = 30003


@pytest.fixture(autouse=True)
def short_runs(world, monkeypatch):
    monkeypatch.setattr(pace, "LONG_RUN", 2)
    world.configure(limits={"turnsPerMinute": 10})


def seconds_to_answer(world, user=FRIEND):
    before, asked = len(world.bridge.texts(user)), clock.now()
    world.qq("你好呀", user)
    while len(world.bridge.texts(user)) == before:
        world.wait(seconds=5)
    return round((clock.now() - asked).total_seconds())


def test_a_private_loop_with_a_bot_slows_to_nothing_and_drops_no_message(world):
    assert [seconds_to_answer(world) for _ in range(9)] == [0, 0, 5, 10, 20, 40, 80, 160, 320]


def test_a_person_ends_the_wait_by_writing_again(world):
    for _ in range(6):
        seconds_to_answer(world)
    assert world.qq("然后呢", FRIEND) == []
    world.wait(seconds=25)

    assert world.qq("人呢", FRIEND) == ["收到：然后呢\n人呢"]
    assert seconds_to_answer(world) == 0


def test_a_pause_ends_the_run_and_the_owner_has_none(world):
    for _ in range(4):
        seconds_to_answer(world)
        assert seconds_to_answer(world, OWNER_QQ) == 0
    world.wait(minutes=3)

    assert seconds_to_answer(world) == 0
