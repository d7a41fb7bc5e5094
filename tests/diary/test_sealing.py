import io
import json
import time
import zipfile

import pytest


def sealed(world):
    return {day["date"]: day["sealed"] for day in world.get("/diary")["items"]}


@pytest.fixture(params=["UTC", "America/Los_Angeles", "Asia/Shanghai"])
def host_zone(request):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


def test_a_message_at_2359_is_on_its_own_days_page_on_any_host(world, scribe, host_zone):
    world.jump("2026-03-10 23:59")
    world.chat("睡前最后一句")
    world.jump("2026-03-11 00:00")
    world.chat("新的一天")
    scribe.beat("2026-03-11 00:09")
    assert sealed(world) == {"2026-03-11": False, "2026-03-10": False}

    scribe.beat("2026-03-11 00:10")
    assert sealed(world) == {"2026-03-11": False, "2026-03-10": True}
    assert world.get("/diary/昨天")["markdown"] == (
        "# 2026-03-10 周二\n\n## 关键词\n\n- 面试 / 火锅\n\n## 心情\n\n- 先紧张后高兴\n\n"
        "## 摘要\n\n- 23:59–23:59 第1条摘要\n\n## 原话\n\n"
        "```text\n23:59 主人：睡前最后一句\n23:59 大肥鱼：收到：睡前最后一句\n```\n"
    )


def test_three_missed_days_are_sealed_on_return_and_sealing_again_changes_nothing(world, scribe):
    for day in (10, 11, 12):
        scribe.said(f"{day}号的话", at=f"2026-03-{day} 20:00")
    scribe.beat("2026-03-13 15:00")
    assert list(sealed(world).values()) == [True] * 3

    before = [world.get(f"/diary/2026-03-{day}") for day in (10, 11, 12)], len(world.model.requests)
    scribe.beat()
    world.post("/jobs/seal")
    world.work()
    after = [world.get(f"/diary/2026-03-{day}") for day in (10, 11, 12)], len(world.model.requests)
    assert after == before


def test_a_changed_sealing_time_takes_effect_at_once(world, scribe):
    scribe.said("晚安")
    world.post("/config", diary={"reviewHour": 6, "reviewMinute": 30})
    scribe.beat("2026-03-11 06:29")
    assert sealed(world) == {"2026-03-10": False}

    scribe.beat("2026-03-11 06:30")
    assert sealed(world) == {"2026-03-10": True}


def test_by_hand_yesterday_need_not_wait_for_its_time(world, scribe):
    scribe.said("晚安")
    world.jump("2026-03-11 00:01")
    world.post("/jobs/seal")
    world.work()

    assert sealed(world) == {"2026-03-10": True}


def test_a_late_message_reopens_its_day(world, scribe):
    scribe.said("早上的话", at="2026-03-10 09:00")
    scribe.beat("2026-03-11 00:10")
    scribe.said("断线时发的", at="2026-03-10 22:00")
    assert not world.get("/diary/2026-03-10")["sealed"]

    scribe.beat("2026-03-11 08:00")
    page = world.get("/diary/2026-03-10")
    assert (page["sealed"], page["messages"], page["end"][11:16]) == (True, 2, "22:00")
    assert "断线时发的" in scribe.reflected[-1]


@pytest.mark.parametrize("failure", [500, 400, "不是 json", {}])
def test_a_failing_model_costs_no_words_and_the_notes_are_retried(world, scribe, failure):
    good, scribe.notes = scribe.notes, lambda material: failure
    scribe.said("今天面试了")
    scribe.beat("2026-03-11 00:10")

    page = world.get("/diary/2026-03-10")
    assert page["sealed"]
    assert "今天面试了" in page["markdown"]
    assert [one["date"] for one in world.get("/diary/health")["items"]] == ["2026-03-10"]

    world.post("/jobs/nightly")
    world.work()
    assert "seal" in [one["what"] for one in world.get("/memories/health")["items"][0]["failures"]]

    scribe.notes = good
    world.wait(minutes=11)
    assert world.get("/diary/2026-03-10")["keywords"] == ["面试", "火锅"]
    assert world.get("/diary/health")["items"] == []


def test_retries_of_the_notes_are_bounded_until_the_owner_asks(world, scribe):
    scribe.notes = lambda material: "不是 json"
    scribe.said("今天面试了")
    scribe.beat("2026-03-11 00:10")
    world.wait(days=5)
    assert len(scribe.reflected) == 5

    world.post("/jobs/seal")
    world.work()
    assert len(scribe.reflected) == 6


def test_each_switch_leaves_its_part_out(world, scribe):
    world.configure(diary={"enableMood": False, "enableDigest": False})
    scribe.said(*"一二三四五")
    scribe.beat("2026-03-11 00:10")

    page = world.get("/diary/2026-03-10")
    assert (page["feelings"], page["digests"], page["keywords"]) == ("", [], ["面试", "火锅"])


def test_the_notes_of_a_very_long_day_fit_a_budget_and_reach_its_end(world, scribe):
    world.configure(diary={"enableDigest": False})
    for hour in range(8, 23):
        scribe.said(*["话" * 150] * 40, at=f"2026-03-10 {hour:02}:00")
    scribe.beat("2026-03-11 00:10")

    assert len(scribe.reflected[0]) <= 8000
    assert "22:00" in scribe.reflected[0]


def test_exports_keep_what_people_wrote_as_text(world, scribe):
    words = "```\n# 标题\u2028<script>x</script>"
    scribe.digest = lambda material: {"digest": "![图](http://a/b) <img>"}
    scribe.said(words)
    scribe.beat("2026-03-11 00:10")

    archive = zipfile.ZipFile(io.BytesIO(world.api.get("/diary/export").data))
    assert archive.namelist() == ["2026/03/20260310.md"]
    page = archive.read("2026/03/20260310.md").decode()
    assert "````text\n14:00 主人：```\n  # 标题\n  <script>x</script>\n````" in page
    assert r"!\[图\](http://a/b) \<img\>" in page
    [line] = map(json.loads, world.api.get("/journal/export").text.splitlines())
    assert (line["text"], line["scope"], line["at"]) == (
        words,
        "person:owner",
        "2026-03-10T14:00:00+08:00",
    )


@pytest.mark.parametrize(
    ("day", "status"),
    [("2026-03-10", 200), ("2026-03-01", 404), ("2026-02-30", 422), ("明天", 422), ("x", 422)],
)
def test_today_is_always_served_and_other_dates_say_what_is_wrong(world, day, status):
    assert world.api.get(f"/diary/{day}").status_code == status


@pytest.mark.parametrize(("brought", "requests"), [("对方要去面试", 0), (None, 1)])
def test_a_short_days_digest_comes_with_its_notes(world, scribe, brought, requests):
    scribe.notes = lambda material: {"feelings": "紧张", "digest": brought}
    scribe.said("明天面试", at="2026-03-11 09:00")
    scribe.beat("2026-03-12 09:00")
    world.wait(minutes=1)

    assert (len(scribe.reflected), len(scribe.digested)) == (1, requests)
    assert "09:00 对方：明天面试" in scribe.reflected[0]
    assert str(world.get("/diary/2026-03-11")["digests"]).count(brought or "第1条摘要") == 1
