import traceback

import pytest

from fatfish.core import jobs
from tests.support.model import calls, new_words


def test_a_request_that_always_breaks_the_model_does_not_hold_up_other_chats(world, model, bridge):
    model.script = lambda request: 500 if "坏" in new_words(request) else None
    world.qq("坏", user=30001)
    for number in range(1, 6):
        world.wait(seconds=2.5)
        world.qq("在吗", user=30002)
        world.wait(seconds=4.5)
        assert len(bridge.texts(30002)) == number


def test_words_that_came_with_a_tool_call_do_when_no_others_follow(world, model):
    model.answers += [calls("fish_tasks") | {"content": "我看看"}, "", "", ""]

    assert world.qq("有什么安排") == ["我看看"]


def test_a_crash_is_told_by_its_type_and_place_without_its_words():
    with pytest.raises(ValueError) as caught:
        float("秘" + "密")

    told = "".join(traceback.format_exception(jobs.Crash.of(caught.value)))
    assert "秘密" in str(caught.value)
    assert "ValueError" in told and __file__ in told and "秘密" not in told
