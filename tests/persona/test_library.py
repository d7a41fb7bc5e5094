import json

import pytest

CARD = {
    "spec": "chara_card_v2",
    "data": {
        "name": "阿岚",
        "description": "{{char}}在山脚开茶馆，{{user}}常来。",
        "scenario": "{{user}}欠着三壶茶钱",
        "character_book": {"entries": [{"keys": ["后山"], "content": "后山有口不冻的井。"}]},
    },
}


def import_card(world, card=CARD, **query):
    return world.api.post("/presets/import", data=json.dumps(card), query_string=query)


def ids(world):
    return [one["id"] for one in world.get("/presets")["items"]]


def test_an_imported_card_speaks_on_the_next_turn(world):
    world.post("/config", ownerName="周宁", persona={"preset": import_card(world).json["id"]})

    world.qq("在吗")
    assert "阿岚在山脚开茶馆，周宁常来。" in world.model.last_prompt
    assert "不冻的井" not in world.model.last_prompt

    world.qq("后山有什么", user=30003)
    assert "不冻的井" in world.model.last_prompt
    assert "周宁" not in world.model.last_prompt
    assert "茶钱" not in world.model.last_prompt


def test_a_name_that_the_owner_gives_her_comes_before_the_cards(world):
    world.post("/config", persona={"preset": import_card(world).json["id"]})
    world.post("/config", selfName="小蓝")
    world.qq("你叫啥")

    assert world.model.last_prompt.startswith("你是小蓝。")
    assert "小蓝在山脚开茶馆，对方常来。" in world.model.last_prompt


def test_a_large_card_is_kept_whole_and_a_prompt_carries_its_share(world):
    entries = [
        {"comment": f"第{n}城", "content": f"第{n}城的事" + "事" * 990, "constant": True}
        for n in range(60)
    ]
    data = {"name": "阿岚", "description": "长" * 30_000, "character_book": {"entries": entries}}
    made = import_card(world, CARD | {"data": data}).json
    world.post("/config", persona={"preset": made["id"]})
    world.qq("第0城和第50城怎么样")

    assert (len(made["preset"]["background"]), len(made["preset"]["lore"])) == (30_000, 60)
    assert made["tooLong"] == ["description (> 12,000)", "character_book.constant (48)"]
    prompt = world.model.last_prompt
    assert [prompt.count(f"第{n}城的事") for n in (0, 11, 12, 50)] == [1, 1, 0, 1]
    assert len(prompt) < 27_000


def test_macros_in_a_preset_that_was_stored_with_them_reach_no_prompt(world):
    world.api.put("/presets/old", json={"title": "旧", "character": "{{random:慢,急}}性子"})
    world.post("/config", persona={"preset": "old"})

    assert "\n慢性子\n" in world.get("/persona")["text"]


def test_a_preview_stores_nothing_and_a_repeat_adds_nothing(world):
    assert import_card(world, preview="true").json["preset"]["name"] == "阿岚"
    assert ids(world) == ["fish", "tsundere", "lifelike"]

    import_card(world)
    import_card(world)
    assert ids(world)[3:] == ["阿岚"]


@pytest.mark.parametrize("name", ["阿岚", "Fish"])
def test_a_card_never_replaces_another_preset_of_its_name(world, name):
    import_card(world)
    before = world.get(f"/presets/{name.lower()}")

    assert import_card(world, {"name": name, "description": "另一个人"}).status_code == 200
    assert world.get(f"/presets/{name.lower()}") == before
    assert len(ids(world)) == 5


def test_a_file_that_is_no_card_is_refused_with_the_cause(world):
    answer = import_card(world, {"temperature": 1})

    assert answer.status_code == 422
    assert "no character name" in answer.json["error"]["message"]


def test_an_edited_preset_takes_effect_and_cannot_be_deleted_while_in_use(world):
    world.api.put("/presets/mine", json={"title": "我的", "character": "急性子"})
    world.post("/config", persona={"preset": "mine"})
    world.qq("在吗")
    edited = world.get("/presets/mine")["preset"] | {"character": "慢性子"}
    assert world.api.put("/presets/mine", json=edited).status_code == 200

    world.qq("还在吗")
    assert "慢性子" in world.model.last_prompt
    assert world.api.delete("/presets/mine").status_code == 422

    world.post("/config", persona={"preset": "fish"})
    assert world.api.delete("/presets/mine").status_code == 200
    assert "mine" not in ids(world)


@pytest.mark.parametrize(
    ("preset_id", "more"), [("fish", {}), ("a:b", {}), ("Mine", {}), ("kid", {"apparentAge": 15})]
)
def test_a_preset_that_could_not_be_used_is_not_saved(world, preset_id, more):
    assert world.api.put(f"/presets/{preset_id}", json={"title": "x", **more}).status_code == 422
