import pytest


def shown(world, **query):
    return [one["text"] for one in world.get("/chat", **query)["items"] if one["role"] == "user"]


@pytest.mark.parametrize("hours_later", [0, 9])
def test_new_lines_stay_below_old_ones_after_the_clock_steps_back(world, hours_later):
    for text, minutes in [("一", 1), ("二", -480), ("三", 1), ("四", hours_later * 60)]:
        world.chat(text)
        world.jump(minutes=minutes)

    assert shown(world) == ["一", "二", "三", "四"]
    assert [shown(world, limit=2, offset=n) for n in (6, 4, 2, 0)] == [[one] for one in "一二三四"]
