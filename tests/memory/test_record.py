from datetime import date

import pytest

from fatfish.core.scope import OWNER
from fatfish.memory import store


def test_energy_halves_in_a_half_life_stretched_by_importance(world, mind):
    memory = mind.add("我买了一台咖啡机", importance=0.5)
    world.jump(days=60)

    assert (mind.get(memory)["halfLifeDays"], mind.get(memory)["energy"]) == (60, 0.5)


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "我买了咖啡机", "pinned": True},
        {"text": "我有哮喘", "importance": 0.9},
        {"text": "结婚纪念日是5月20日"},
    ],
)
def test_what_is_pinned_vital_or_yearly_never_fades(world, mind, fields):
    memory = mind.add(**fields)
    world.jump(days=3000)

    assert (mind.get(memory)["energy"], mind.get(memory)["halfLifeDays"]) == (1, None)


def test_unpinning_starts_the_curve_from_that_moment(world, mind):
    memory = mind.add("我买了咖啡机", pinned=True)
    world.jump(days=600)

    assert mind.edit(memory, pinned=False)["energy"] == 1


def test_valid_from_is_given_but_energy_starts_now(mind):
    memory = mind.add("我买了咖啡机", at="2020-01-02T03:04:05")

    assert (memory["validFrom"], memory["energy"]) == ("2020-01-02T03:04:05+08:00", 1)


def test_a_repeat_strengthens_and_adds_no_copy(world, mind):
    first = mind.add("我喜欢猫")
    world.jump(days=30)
    again = mind.add("喜欢猫。")

    assert (again["id"], again["hits"], again["energy"]) == (first["id"], 2, 1)


@pytest.mark.parametrize(
    "pair",
    [
        ("我喜欢猫", "我不喜欢猫"),
        ("我的生日是3月5日", "我妈的生日是3月5日"),
        ("我住在苏州", "我妈住在杭州"),
        ("我对花生过敏", "我对芒果过敏"),
    ],
)
def test_similar_is_not_same(mind, pair):
    for text in pair:
        mind.add(text)

    assert mind.texts() == sorted(pair)


def test_an_older_statement_never_replaces_a_newer_one(world, mind):
    world.qq("我现在住在苏州")
    mind.add("我住在成都", at="2026-03-11T00:00:00")
    mind.will_extract(
        {"message": "M1", "quote": "住在苏州", "text": "我住在苏州", "replaces": "K1"}
    )
    world.wait(minutes=1)

    assert (mind.texts(), mind.texts(state="archived")) == (["我住在成都"], ["我住在苏州"])


def test_undo_goes_back_one_version_at_a_time(world, mind):
    memory = mind.add("我的车是白色的")
    mind.edit(memory, text="我的车是蓝色的")
    edited = mind.edit(memory, text="我的车是黑色的")
    undo = f"/memories/{memory['id']}/undo"

    assert [one["text"] for one in edited["history"]] == ["我的车是白色的", "我的车是蓝色的"]
    assert world.post(undo)["text"] == "我的车是蓝色的"
    assert world.post(undo)["text"] == "我的车是白色的"
    assert mind.recalled("我的车是什么颜色") == ["我的车是白色的"]
    assert world.api.post(undo).status_code == 422


def test_an_undo_takes_back_a_pin_only_if_it_came_with_the_correction(world, mind):
    memory = mind.add("我每周游泳两次")
    undo = f"/memories/{memory['id']}/undo"

    mind.edit(memory, text="我去过青岛", kind="event", importance=1, pinned=True)
    assert not world.post(undo)["pinned"]

    mind.edit(memory, text="我每周游泳三次")
    mind.edit(memory, pinned=True)
    assert world.post(undo)["pinned"]


def test_a_bulk_write_is_stored_as_given_and_returned_in_order(mind):
    texts = ["我住在苏州", "我住在成都", "我住在成都"]

    assert [one["text"] for one in mind.add_all(*texts, scope="group:7")] == texts
    assert (len(mind.all(scope="group:7")), mind.all()) == (3, [])


@pytest.mark.parametrize(
    ("bad", "field"),
    [
        ({"text": " \n"}, "text"),
        ({"text": "长" * 2001}, "text"),
        ({"text": "好", "kind": "secret"}, "kind"),
        ({"text": "好", "importance": 2}, "importance"),
        ({"text": "好", "scope": "everyone"}, "scope"),
        ({"text": "好", "at": "0001-01-01T00:00:00"}, "at"),
    ],
)
def test_a_bad_item_is_named_and_nothing_is_stored(world, mind, bad, field):
    response = world.api.post("/memories", json={"items": [{"text": "我喜欢猫"}, bad]})

    assert (response.status_code, response.json["error"]["field"]) == (422, f"items.1.{field}")
    assert mind.all() == []


def test_the_list_is_filtered_paged_and_searched(world, mind):
    mind.add_all("我喜欢爬山", "我喜欢游泳", kind="preference")
    mind.add("我有一辆自行车")
    page = world.get("/memories", kind="preference", limit=1)

    assert (len(page["items"]), page["total"], page["next"]) == (1, 2, 1)
    assert mind.texts(q="爬山") == ["我喜欢爬山"]
    assert world.get("/memories/scopes")["items"][0]["byKind"]["preference"] == 2


def test_birthdays_are_listed_for_care(app, mind):
    mind.add_all("我妈的生日是农历八月十五", "我3月5日交了房租")

    assert [memory.text for memory in store.dates(app, OWNER)] == ["我妈的生日是农历八月十五"]


def test_dated_events_are_listed_by_the_days_that_they_span(world, app, mind):
    week, exam = "我2026-03-16那周去杭州", "我２０２６年3月19日考试"
    mind.add_all(exam, week, "我2026-03-01搬了家", "我2026-04-01体检", "我2026-02-30不存在")
    app.db.delete(store.key(OWNER, "dated"))  # as in a store from before the index
    world.tick("background.nightly")
    found = store.events(app, OWNER, date(2026, 3, 18), date(2026, 3, 19))

    assert [memory.text for memory in found] == [week, exam]
    assert found[0].days == [date(2026, 3, 16), date(2026, 3, 22)]


def test_what_lies_ahead_starts_to_fade_only_after_its_day(world, mind):
    memory = mind.add("我2026-09-01开学", kind="event")
    world.jump("2026-08-31 12:00")
    assert mind.get(memory)["energy"] == 1

    world.jump("2026-09-21 12:00")
    assert mind.get(memory)["energy"] == 0.5


def test_an_unknown_id_is_not_found(world):
    for id in ("nonsense", "person:owner:nothing"):
        assert world.api.delete(f"/memories/{id}").status_code == 404
