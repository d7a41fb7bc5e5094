import base64
import io
import json

import pytest
from PIL import Image, PngImagePlugin

from tests.importing.samples import (
    CARD,
    DIARY,
    EVERYTHING,
    FAT_FISH,
    MARCH_1,
    MEMORY_SEA,
    WHALE,
    WIFE_MEMORY,
    as_json,
    jsonl,
    spoke,
)


def memories(world, **query):
    return {one["text"]: one for one in world.get("/memories", **query)["items"]}


def test_a_diary_brings_its_words_digests_keywords_and_feelings(world, bring):
    done = bring(DIARY)

    assert (done.new, done.left_out) == ({"messages": 7, "digests": 1, "days": 2}, [])
    page = world.get("/diary/2026-03-01")
    said = ["在景德镇烧的青花瓷杯子到了", "快给我看看！\n拍一张嘛", "[图片]", "嗯", "嗯"]
    assert [line["text"] for line in page["lines"]] == said
    assert [digest["text"] for digest in page["digests"]] == ["主人的青花瓷杯子到了。"]
    assert (page["keywords"], page["sealed"]) == (["青花瓷", "快递"], True)
    assert "期待→满足" in page["feelings"]
    assert world.get("/diary/2026-02-27")["lines"][0]["at"] == "2026-02-27T20:15:00+08:00"
    assert "明天去爬香山" in [one["text"] for one in world.get("/diary/search", q="香山")["items"]]


def test_a_page_and_the_lines_it_was_made_from_are_the_same_talk(bring):
    bring(DIARY["diary/2026/03/20260301.md"], "20260301.md")

    assert bring.preview(DIARY["diary/tmp/20260301.jsonl"], "20260301.jsonl").new == {}


def test_a_diary_that_has_grown_adds_only_what_is_new(bring):
    bring(DIARY)
    more = DIARY["diary/tmp/20260301.jsonl"] + jsonl(spoke("2026-03-01T09:02:55", "user", "嗯"))

    assert bring(more, "20260301.jsonl").new == {"messages": 1}


def test_the_whale_notebook_gives_notes_and_summaries_dated_in_utc(world, bring):
    done = bring(WHALE)

    assert (done.new, done.left_out) == ({"digests": 2, "notes": 2}, [])
    notes = {
        one["section"]: one["notes"] for one in world.get("/notebook")["fixed"] if one["notes"]
    }
    assert notes == {"constraints": ["不要叫我老板"], "todo": ["给绿萝换盆"]}
    (digest,) = world.get("/diary/2026-03-02")["digests"]
    assert (digest["start"], digest["text"]) == ("2026-03-02T01:30:00+08:00", "聊了换显卡的事")


def test_a_notebook_without_zones_is_all_fixed_notes(world, bring):
    bring("# 记忆\r> 说明\r主人怕黑\r* 爱喝冰美式\r#1 号球衣\r", "whale-loli-v2.md")

    notes = [note for one in world.get("/notebook")["fixed"] for note in one["notes"]]
    assert notes == ["主人怕黑", "爱喝冰美式", "#1 号球衣"]


def test_memory_sea_keeps_kinds_dates_and_half_lives(world, bring):
    done = bring(MEMORY_SEA)

    found = {text: (one["kind"], one["importance"]) for text, one in memories(world).items()}
    assert found == {"对花生过敏": ("profile", 0.9), "2026-03-02拔牙": ("event", 0.4)}
    assert world.app.settings.memory.half_life_days.fact == 40
    assert done.left_out == [(None, "no_such_setting", "memory-sea.hit_keep")]


def test_wife_memory_is_called_unverified_and_lists_what_was_not_understood(world, bring):
    done = bring(WIFE_MEMORY)

    assert [one["verified"] for one in done["formats"]] == [False]
    assert set(memories(world)) == {"不喜欢香菜", "生日是5月4日"}
    assert set(memories(world, state="archived")) == {"被老板骂了，很难过", "养过一只仓鼠"}
    assert done.left_out == [(None, "not_understood", "outbound"), (15, "no_text", "")]


def test_the_old_plugins_settings_are_taken_one_by_one_and_no_secret_is_shown(world, bring):
    preview = bring.preview(FAT_FISH)

    assert {one["key"]: one["value"] for one in preview["settings"]} == {
        "ownerName": "小林",
        "memory.halfLifeDays.fact": "50.0",
        "bili.cookie": "***",
    }
    assert (None, "no_such_setting", "memory.oldKnob") in preview.left_out
    assert (None, "bad_value", "schedule.sleepStart") in preview.left_out
    bring(FAT_FISH, settings=False)
    assert world.app.settings.owner_name == "主人"
    bring(FAT_FISH)
    assert world.app.settings.owner_name == "小林"


@pytest.mark.parametrize("llm", [{"baseUrl": "http://127.0.0.1:9/v1"}, {"apiKey": "sk-theirs"}])
def test_a_key_is_never_paired_with_another_services_address(world, bring, llm):
    before = world.app.settings.llm

    done = bring(as_json({"llm": llm}), "config.json")

    assert [code for _, code, _ in done.left_out] == ["half_a_pair"]
    assert world.app.settings.llm == before


@pytest.mark.parametrize(
    ("repeat", "due", "following"),
    [
        ("daily", "2026-02-01 03:05", "2026-03-11T03:05"),
        ("weekly", "2026-02-02 08:00", "2026-03-16T08:00"),
        ("Monthly", "2026-01-15 12:30", "2026-03-15T12:30"),
        ("每周五下午三点", None, "2026-03-13T15:00"),
    ],
)
def test_a_repeat_goes_on_from_its_next_time(world, bring, repeat, due, following):
    bring(as_json([{"text": "浇花", "dueAt": due, "repeat": repeat}]), "tasks.json")

    assert world.get("/tasks")["items"][0]["dueAt"].startswith(following)


def test_a_task_is_the_same_however_its_time_is_written(bring):
    bring(as_json([{"text": "交房租", "dueAt": "2026-03-11T09:00:00+08:00"}]), "tasks.json")
    again = as_json([{"text": "交房租", "dueAt": "2026-03-11T01:00:00Z"}])

    assert bring.preview(again, "tasks.json").new == {}


def test_a_wrapper_is_not_taken_for_a_memory_and_a_superseded_one_stays_so(world, bring):
    rows = [{"text": "会弹吉他"}, {"text": "在学日语", "status": "superseded"}]

    bring({"fat-fish/memory/s2.json": as_json({"title": "会话二", "items": rows})})

    assert set(memories(world)) == {"会弹吉他"}
    assert memories(world, state="archived")["在学日语"]["state"] == "superseded"


@pytest.mark.parametrize("dated", [{"ts": MARCH_1}, {}])
def test_an_old_memory_does_not_replace_what_she_has_learned_since(world, bring, dated):
    world.post("/memories", text="我住在上海", kind="profile")
    old = jsonl({"text": "我住在北京", "tier": "identity", **dated})

    bring(old, "longterm.jsonl")

    assert set(memories(world)) == {"我住在上海"}
    assert bring.preview(old, "longterm.jsonl").new == {}


def test_a_card_in_a_png_becomes_a_preset_that_is_not_chosen(world, bring):
    info, png = PngImagePlugin.PngInfo(), io.BytesIO()
    info.add_text("chara", base64.b64encode(CARD["card.json"].encode()).decode())
    Image.new("RGB", (2, 2)).save(png, "PNG", pnginfo=info)

    assert bring(png.getvalue(), "mira.png").new == {"presets": 1}
    assert world.get("/presets/mira")["active"] is False
    assert bring.preview(CARD, "mira.charx").new == {}


@pytest.mark.parametrize("name", [n for n in EVERYTHING if not n.endswith("/memory.jsonl")])
def test_each_file_is_recognised_alone_under_any_name(bring, name):
    usual = bring.preview({name: EVERYTHING[name]})
    renamed = bring.preview(EVERYTHING[name], "20260301 (copy)" if "digest" in name else "copy")

    assert usual.new and (renamed["formats"], renamed.new) == (usual["formats"], usual.new)


def test_files_saved_on_windows_read_as_clean_ones_do(bring):
    def as_saved(text):
        return "\ufeff\r\n" + text.replace("\n", "  \r\n\r\n")

    clean = bring.preview(EVERYTHING)
    saved = bring.preview({n.replace("/", "\\"): as_saved(t) for n, t in EVERYTHING.items()})

    assert (saved["counts"], saved["samples"]) == (clean["counts"], clean["samples"])
    assert saved["problemCount"] == clean["problemCount"]


def test_unreadable_rows_are_listed_by_file_and_line_and_the_rest_is_imported(bring):
    good = spoke("2026-03-01T09:00:00", "user", "好的")
    rows = [
        json.dumps(good).encode(),
        b'{"sessionId": "s1", "ts": "2026-03',
        json.dumps(good | {"ts": "01/03/2026 09:00"}).encode(),
        json.dumps(good | {"role": "tool"}).encode(),
        json.dumps(good, ensure_ascii=False).encode("gbk"),
        json.dumps(good | {"ts": "2031-01-01T00:00:00Z"}).encode(),
        json.dumps(good | {"text": "长" * 100_001}).encode(),
        b"[1]",
        json.dumps({"TS": "２０２６/３/１ ９:０５", "Role": "User", "text": "半个\ud83d"}).encode(),
    ]

    done = bring({"tmp/20260301.jsonl": b"\n".join(rows)})

    assert done.new == {"messages": 2}
    assert {one["file"] for one in done["problems"]} == {"tmp/20260301.jsonl"}
    assert [(line, code) for line, code, _ in done.left_out] == [
        (2, "not_json"),
        (3, "bad_time"),
        (4, "bad_value"),
        (5, "not_utf8"),
        (6, "future"),
        (7, "too_long"),
        (8, "not_understood"),
    ]


def test_the_old_plugins_memories_keep_their_history_and_a_groups_stay_the_groups(world, bring):
    bring(FAT_FISH)

    home = memories(world)["住在杭州"]
    assert (home["pinned"], home["history"][0]["text"]) == (True, "住在苏州")
    assert "养了一条柯基" not in memories(world)
    assert set(memories(world, scope="group:12345")) == {"养了一条柯基"}
    assert set(memories(world, state="archived")) == {"学过小提琴"}


@pytest.mark.parametrize(
    ("place", "owners", "scope"),
    [
        ("private:88888", [], "person:qq:88888"),
        ("private:88888", [10001], "person:qq:88888"),
        ("QQ:Private:８８８８８", [88888], "person:owner"),
        ("group_88888", [88888], "group:88888"),
        ("bili:42", [], "person:bili:42"),
        ("group:123456:88888", [88888], None),
        ("wechat:wxid_abc", [], None),
        ("private", [], None),
    ],
)
def test_a_row_is_the_owners_only_when_that_is_certain(world, bring, place, owners, scope):
    world.configure(identity={"ownerQQ": owners})
    rows = [{"text": "我住在拉萨", "scope": place, "validFrom": "2026-03-09"}]

    done = bring({"fat-fish/memory/s1.json": json.dumps(rows)})

    assert ("我住在拉萨" in memories(world)) == (scope == "person:owner")
    assert set(memories(world, scope=scope)) == {"我住在拉萨"} if scope else "whose" in str(done)


@pytest.mark.parametrize(
    ("fields", "scope"),
    [
        ({"user_id": 77777}, "person:qq:77777"),
        ({"userId": "10001", "groupId": 0}, "person:owner"),
        ({"userId": 10001, "group_id": 123456}, "group:123456"),
        ({"scope": "default", "chat": "private:77777"}, "person:qq:77777"),
        ({"scope": {"type": "private", "id": 77777}}, None),
        ({"speaker": "张三"}, None),
    ],
)
def test_any_field_that_names_somebody_else_counts(world, bring, fields, scope):
    rows = [{"text": "我住在拉萨", "validFrom": "2026-03-09", **fields}]

    done = bring({"fat-fish/memory/s1.json": json.dumps(rows)})

    assert ("我住在拉萨" in memories(world)) == (scope == "person:owner")
    assert set(memories(world, scope=scope)) == {"我住在拉萨"} if scope else "whose" in str(done)
