import json

import pytest

from fatfish.doings.planning import PLAN

SHELLS = "把贝壳按颜色排了一遍"


def day(**doings):
    listed = [{"at": f"{at[1:]}:00", "text": text} for at, text in doings.items()]
    return json.dumps({"doings": listed})


@pytest.fixture(autouse=True)
def _switched_on(world):
    world.configure(day={"enabled": True})


def test_one_request_gives_everyone_the_same_day(world, model):
    world.qq("在吗")
    model.background_answers.append(day(h20="练吐泡泡", h10=SHELLS, h04="夜游"))
    world.tick(PLAN)
    world.tick(PLAN)

    assert len(model.background) == 1
    for where in ({}, {"user": 30003}, {"user": 30003, "group": 50005}):
        world.qq("今天干嘛了", **where)
        assert f"今天：10:00 {SHELLS}；20:00 练吐泡泡" in model.last_prompt
    shown = [(one["text"], one["done"]) for one in world.get("/day")["items"]]
    assert shown == [(SHELLS, True), ("练吐泡泡", False)]


def test_it_carries_on_from_yesterday_and_from_nobodys_confidences(world, model):
    world.configure(ownerName="阿青", persona={"fixedMemories": "我在治抑郁", "extra": "我怕打雷"})
    world.post("/memories", text="我欠了房租")
    world.qq("我被裁员了")
    model.background_answers.append(day(h10=SHELLS))
    world.tick(PLAN)
    world.jump(days=1)
    world.tick(PLAN)

    asked = [str(one) for one in model.background if "doings" in str(one)]
    assert len(asked) == 2 and SHELLS in asked[1]
    assert not any(word in "".join(asked) for word in ("阿青", "抑郁", "打雷", "房租", "裁员"))


def test_another_preset_has_a_day_of_its_own(world, model):
    model.background_answers += [day(h10=SHELLS), day(h10="去图书馆还书")]
    world.tick(PLAN)
    world.configure(persona={"preset": "lifelike"})
    world.tick(PLAN)
    world.qq("今天干嘛了")

    assert "去图书馆还书" in model.last_prompt and SHELLS not in model.last_prompt


def test_a_passing_thought_can_be_of_her_day(world, model, bridge, monkeypatch):
    monkeypatch.setattr("fatfish.care.occasions.MINUTES_PER_THOUGHT", 1e-12)
    world.configure(schedule={"enabled": True})
    world.qq("在吗")
    model.background_answers.append(day(h10=SHELLS))
    world.tick(PLAN)
    model.script = lambda request: SHELLS if SHELLS in str(request["messages"][0]) else None
    world.jump(hours=2)
    world.tick("chat.heartbeat")

    assert "想随口说句话" in model.last_prompt and "想随口找话说时也可以提一件" in model.last_prompt
    assert bridge.texts()[-1] == SHELLS


@pytest.mark.parametrize("answer", ["随便过过", '{"doings": [{"at": "饭后"}]}'])
def test_an_unreadable_day_is_not_asked_for_again(world, model, answer):
    model.background_answers.append(answer)
    world.tick(PLAN)
    world.tick(PLAN)

    assert (len(model.background), world.get("/day")["items"]) == (1, [])


def test_switched_off_it_costs_nothing(world, model):
    world.configure(day={"enabled": False})
    world.tick(PLAN)

    assert model.requests == []
