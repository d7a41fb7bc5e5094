"""The memory page: its stars, whose memories it shows, and what its buttons store."""

import pytest
from playwright.sync_api import expect

from fatfish.core.env import Env
from fatfish.core.store import connect
from fatfish.memory import revising, store
from fatfish.memory.record import Memory
from fatfish.wiring import assemble
from tests.console.steps import press, say
from tests.support.net import eventually

FRIEND, GROUP = "person:qq:30005", "group:50001"


def find(api, text):
    return next(one for one in api.get("/memories")["items"] if one["text"] == text)


@pytest.mark.parametrize("touch", [False, True], ids=["click", "tap"])
def test_a_star_opens_and_stays_open(home, open_page, touch):
    scope = f"person:qq:3001{touch:d}"
    id = home.api.post("/memories", scope=scope, text="我养了一只乌龟")["id"]
    page = open_page(f"memory?scope={scope}#stars")
    expect(page.locator("#sky-caption")).to_contain_text("1 颗星")
    sky = page.locator(".sky").bounding_box()

    (page.touchscreen.tap if touch else page.mouse.click)(
        sky["x"] + sky["width"] / 2, sky["y"] + sky["height"] / 2
    )

    drawer = page.get_by_role("dialog")
    expect(drawer).to_contain_text("乌龟")
    press(drawer, "钉住")
    expect(drawer).to_contain_text("不钉了")
    assert home.api.get(f"/memories/{id}")["pinned"]


def test_every_view_says_whose_memory_it_is(home, open_page):
    home.api.emit(home.bridge.mention("记住我对海鲜过敏", 30005, 50001))
    eventually(lambda: home.api.get("/memories", scope=GROUP)["items"])
    theirs = home.api.post("/memories", scope=FRIEND, text="我在学吉他")

    expect(open_page(f"memory?scope={GROUP}").locator(".memory")).to_contain_text("30005")
    page = open_page(f"memory?open={theirs['id']}")
    expect(page.get_by_role("dialog").get_by_role("heading").first).to_contain_text("30005")
    expect(page.locator("#scope")).to_have_value(FRIEND)
    press(page, "删除")
    expect(page.get_by_role("dialog", name="彻底忘掉")).to_contain_text("30005")
    page.keyboard.press("Escape")
    press(page, "关闭")
    press(page, "告诉她一件事")
    expect(page.get_by_role("dialog")).to_contain_text("30005")
    press(page, "先不了")
    page.get_by_role("link", name="笔记本").click()
    expect(page.locator("#scope")).to_have_value(FRIEND)


def test_undo_takes_back_a_whole_correction_and_an_old_sentence_can_be_added(home, open_page):
    id = home.api.post("/memories", text="我每周三打羽毛球", importance=0.3)["id"]
    page = open_page(f"memory?open={id}")
    press(page, "纠正")
    form = page.get_by_role("dialog", name="纠正")
    form.get_by_label("一句话").fill("我每周五游泳")
    form.get_by_label("种类").select_option("preference")
    form.get_by_role("slider").press("End")
    press(form, "保存")
    expect(form).to_have_count(0)

    assert home.api.post("/memories", text="我每周三打羽毛球")["id"] != id
    assert home.api.get(f"/memories/{id}")["text"] == "我每周五游泳"
    press(page, "撤销修改")
    expect(page.locator("dialog .sentence")).to_have_text("我每周三打羽毛球")
    stored = home.api.get(f"/memories/{id}")
    assert (stored["kind"], stored["importance"]) == ("fact", 0.3)


def test_a_restored_memory_takes_the_place_of_the_one_that_replaced_it(home, open_page):
    old = home.api.post("/memories", text="我住在成都", at="2020-01-01T00:00")["id"]
    new = home.api.post("/memories", text="我住在厦门")["id"]
    env = Env.read(home.api.environ)
    app = assemble(env, connect(env.redis_url), lambda *_: None)
    with app.change() as change:
        was, now = (Memory.fetch(app.db, id) for id in (old, new))
        store.save(change, revising.superseded(was, by=now), was)
    page = open_page(f"memory?open={old}")

    press(page, "恢复")
    expect(page.get_by_role("dialog", name="换回")).to_contain_text("我住在厦门")
    press(page.get_by_role("dialog", name="换回"), "恢复")

    expect(page.get_by_role("dialog", name="换回")).to_have_count(0)
    expect(say(open_page("chat"), "今天天气不错")).to_be_visible()
    assert "成都" in home.model.last_prompt
    assert "厦门" not in home.model.last_prompt


def test_an_event_at_the_far_right_never_fades(home, open_page):
    page = open_page("memory")
    press(page, "告诉她一件事")
    page.get_by_label("一句话").fill("我们一起看了海")
    page.get_by_role("dialog").get_by_label("种类").select_option("event")
    page.get_by_role("slider").press("End")
    press(page, "保存")

    expect(page.locator(".memory", has_text="看了海")).to_contain_text("不会淡忘")
    assert find(home.api, "我们一起看了海")["halfLifeDays"] is None
