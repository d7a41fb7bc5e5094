import math
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fatfish.core.scope import OWNER
from fatfish.core.settings.memory import Memory as Rules
from fatfish.memory import prompts, store, tuning
from fatfish.memory.record import KINDS, Memory

OTHERS = "我会弹吉他", "我怕坐飞机", "我支持阿森纳", "我鞋码是42", "我近视五百度", "我老家在衡阳"


def tidy(world, mind, step, texts, text=None):
    """The model names these memories in one step of its plan. Returns the logged run."""

    def answer(material):
        numbers = {row[2]: int(row[1]) for row in re.finditer(r"(\d+) \[.*?\] (.*)", material)}
        ids = [numbers.get(one, 99) for one in texts]
        return {step: [{"ids": ids, "text": text} if text else ids]}

    mind.will_answer(prompts.CONSOLIDATE, answer)
    world.post("/jobs/consolidate")
    world.work()
    return world.get("/memories/consolidations")["items"][0]


def test_repeats_merge_into_the_oldest_id_and_the_model_sees_only_their_cluster(world, mind):
    [first] = mind.add_all("我喜欢喝拿铁")
    world.jump(days=1)
    mind.add_all("我喜欢喝燕麦拿铁", *OTHERS)
    run = tidy(world, mind, "merge", ["我喜欢喝拿铁", "我喜欢喝燕麦拿铁"], "我喜欢喝燕麦拿铁")
    merged = mind.get(first)

    assert (run["merged"], merged["text"], merged["hits"]) == (1, "我喜欢喝燕麦拿铁", 2)
    assert merged["firstSeen"] == first["firstSeen"]
    assert [one["replacedBy"] for one in mind.all(state="archived")] == [first["id"]]
    assert "吉他" not in mind.asked(prompts.CONSOLIDATE)[0]

    mind.delete(first)
    assert mind.holders("拿铁") == []


@pytest.mark.parametrize(
    ("texts", "merged"),
    [
        (["我喜欢喝拿铁", "我不喜欢喝拿铁"], "我不喜欢喝拿铁"),
        (["我妈的生日是3月5日", "我爸的生日是3月5日"], "我爸妈的生日是3月5日"),
        (["我喜欢喝拿铁", "我喜欢喝拿铁和乌龙茶"], "我喜欢喝拿铁"),
        (["我喜欢喝拿铁", "我很喜欢喝拿铁"], "我喜欢喝拿铁，名下有三套别墅"),
        (["我喜欢喝拿铁", "我很喜欢喝拿铁", "不存在的一条"], "我喜欢喝拿铁"),
        (["我平时喜欢在周末打篮球", "我平时喜欢在周末打网球"], "我平时喜欢在周末打篮球"),
    ],
)
def test_a_merge_that_would_lose_or_invent_something_is_left_out(world, mind, texts, merged):
    mind.add_all(*texts[:2], *OTHERS)
    run = tidy(world, mind, "merge", texts, merged)

    assert (run["rejected"], mind.texts()) == (1, sorted([*texts[:2], *OTHERS]))


def test_a_conflict_keeps_the_newer_side_whichever_the_model_names_first(world, mind):
    mind.add("我喜欢喝拿铁", at="2025-01-01T00:00:00")
    mind.add("我不喜欢喝拿铁")
    tidy(world, mind, "conflicts", ["我不喜欢喝拿铁", "我喜欢喝拿铁"])
    [old] = mind.all(state="archived")
    assert mind.recalled("我喜欢喝拿铁吗") == ["我不喜欢喝拿铁"]

    assert world.post(f"/memories/{old['id']}/restore")["state"] == "active"
    world.qq("我喜欢喝拿铁吗")
    assert "- 我喜欢喝拿铁\n" in world.model.last_prompt  # with no doubt beside it


def test_a_run_that_would_keep_too_few_facts_is_refused(world, mind):
    mind.add("我周末喜欢打篮球", at="2025-01-01T00:00:00")
    mind.add("我周末喜欢打网球")
    run = tidy(world, mind, "conflicts", ["我周末喜欢打篮球", "我周末喜欢打网球"])

    assert (run["outcome"], len(mind.all())) == ("refused", 2)


def test_pinned_memories_are_never_shown(world, mind):
    mind.add("我喜欢喝拿铁", pinned=True)
    mind.add("我很喜欢喝拿铁")

    assert tidy(world, mind, "merge", [])["shown"] == 0
    assert mind.asked(prompts.CONSOLIDATE) == []


def test_loose_observations_fold_down_to_eight(world, app, mind):
    texts = ["我深夜在改论文", "我周末在改论文", *OTHERS, "我买了新键盘"]
    with app.change() as change:
        store.add(change, [Memory.stated(OWNER, t, kind="event", confirmed=False) for t in texts])
    run = tidy(world, mind, "fold", texts[:2], "我深夜和周末都在改论文")

    assert (run["folded"], len(mind.all())) == (1, 8)
    assert "请减少 1 条" in mind.asked(prompts.CONSOLIDATE)[0]


def test_it_runs_on_passing_240_and_never_twice_in_ten_minutes(world, mind):
    mind.add_all(*(f"我的第{number}本书" for number in range(240)))
    world.wait(minutes=2)
    assert mind.asked(prompts.CONSOLIDATE) == []

    mind.add("我的第240本书")
    world.wait(minutes=2)
    world.post("/tools/fish_consolidate")
    world.wait(minutes=8)
    assert len(mind.asked(prompts.CONSOLIDATE)) == 1
    world.wait(minutes=2)
    assert len(mind.asked(prompts.CONSOLIDATE)) == 2


def test_an_edit_during_a_run_is_not_undone(world, mind):
    first, _ = mind.add_all("我喜欢喝拿铁", "我很喜欢喝拿铁")

    def edit_meanwhile(material):
        mind.edit(first, text="我改喝茶了")
        return {"merge": [{"ids": [1, 2], "text": "我很喜欢喝拿铁"}]}

    mind.will_answer(prompts.CONSOLIDATE, edit_meanwhile)
    world.post("/jobs/consolidate")
    world.wait(minutes=1)

    assert mind.texts() == ["我很喜欢喝拿铁", "我改喝茶了"]


def test_the_night_runs_once_a_day_and_reports(world, mind):
    mind.add("我在大理丢过一把伞", kind="event")
    kept = mind.add("我会弹吉他")
    world.jump(days=99)
    mind.add("我为面试紧张", kind="emotion", emotion=-0.6)
    world.jump(days=1)
    mind.add("面试过了，我很开心", kind="emotion", emotion=0.8)
    energy = mind.get(kept)["energy"]
    world.tick("background.nightly")
    world.tick("background.nightly")
    [report] = world.get("/memories/health")["items"]

    assert (report["faded"], report["settled"], report["active"], report["archived"]) == (
        1,
        1,
        2,
        2,
    )
    assert (report["byKind"]["emotion"], mind.get(kept)["energy"]) == (1, energy)


def test_revived_memories_lead_to_a_proposal_that_can_be_accepted_and_reverted(world, app, mind):
    memories = mind.add_all(*OTHERS[:4], kind="event")
    world.jump(days=100)
    world.tick("background.nightly")
    for memory in memories:
        world.post(f"/memories/{memory['id']}/restore")
    world.tick("background.nightly", "now")
    [proposal] = world.get("/memories/tuning")["proposals"]
    assert (proposal["proposed"], app.settings.memory.half_life_days.event) == (14, 10)

    world.post("/memories/tuning/accept")
    assert app.settings.memory.half_life_days.event == 14
    world.post("/memories/tuning/revert", version=1)
    assert app.settings.memory.half_life_days.event == 10
    assert [one["version"] for one in world.get("/memories/tuning")["versions"]] == [3, 2, 1]


COUNTERS = ["corrected", "mentioned", *(f"{a}:{b}" for a in ("faded", "revived") for b in KINDS)]


@given(st.dictionaries(st.sampled_from(COUNTERS), st.integers(0, 500)))
def test_proposals_stay_within_their_reach(seen):
    for one in tuning.proposed(Rules(), Counter(seen)):
        reach = 0.4 if one.setting.startswith("halfLife") else 0.3
        assert abs(one.proposed / one.current - 1) <= reach + 1e-9


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_few_stars_get_a_place_without_waiting_for_the_night(world, mind, count):
    mind.add_all(*OTHERS[:count])
    assert world.get("/memories/map") == {"items": [], "pending": count}

    world.work()
    places = {(star["x"], star["y"]) for star in world.get("/memories/map")["items"]}
    assert len(places) == count
    assert all(0 <= value <= 1 for place in places for value in place)


def test_on_the_star_map_near_means_similar(world, mind):
    topics = "橘猫团子", "毕业论文", "冰岛旅行"
    mind.add_all(
        *(topic + end for topic in topics for end in ("很麻烦", "花钱", "有照片", "在夏天"))
    )
    world.get("/memories/map")
    world.work()
    stars = {star["text"]: (star["x"], star["y"]) for star in world.get("/memories/map")["items"]}

    for text, place in stars.items():
        nearest = min(stars.keys() - {text}, key=lambda other: math.dist(place, stars[other]))
        assert nearest[:4] == text[:4]


@pytest.mark.parametrize("job", ["consolidate", "nightly"])
def test_a_run_by_hand_does_not_wait_for_the_gap(world, mind, job):
    for runs, drink in enumerate(("拿铁", "绿茶"), 1):
        mind.add_all(f"我喜欢喝{drink}", f"我很喜欢喝{drink}")
        world.post(f"/jobs/{job}")
        world.work()

        assert len(mind.asked(prompts.CONSOLIDATE)) == runs


def test_a_few_new_memories_wait_some_nights_for_company(world, mind):
    mind.add_all("我喜欢喝拿铁", "我很喜欢喝拿铁")
    for days, runs in ((1, 0), (2, 1)):
        world.jump(days=days)
        world.tick("background.nightly")

        assert len(mind.asked(prompts.CONSOLIDATE)) == runs


@pytest.mark.parametrize(
    ("old", "new", "others"),
    [("我住在苏州", "我住在成都", ()), ("我在银行上班", "我在游戏公司上班", OTHERS)],
)
def test_a_contradiction_that_is_typed_in_is_put_to_the_model(world, mind, old, new, others):
    mind.add_all(old, *others, at="2026-01-01T00:00:00")
    mind.will_answer(prompts.CONSOLIDATE, {"conflicts": [[1, 2]]})
    mind.add(new)
    world.wait(minutes=2)

    assert (mind.texts(), mind.texts(state="archived")) == (sorted([new, *others]), [old])
