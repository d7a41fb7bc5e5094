"""The plan dialog, at a desk and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.console.steps import press, say

SIZES = {"desk": {"width": 1280, "height": 800}, "phone": {"width": 390, "height": 760}}


def said(home):
    return [line["text"] for line in home.api.get("/chat")["items"]]


@pytest.mark.parametrize(("size", "city"), [("desk", "北京"), ("phone", "成都")])
def test_a_memory_goes_with_what_is_ticked_and_nothing_else(home, open_page, size, city):
    page, errand = open_page("chat"), f"给住在{city}的姑姑寄药"
    page.set_viewport_size(SIZES[size])
    for text in (f"记住我住在{city}", f"老周也住在{city}", f"{city}下雨了"):
        expect(say(page, text)).to_be_visible()
    home.api.post("/tasks", text=errand, when="明天上午9点")
    [memory] = home.api.get("/memories", q=city)["items"]

    page.goto(f"{home.api.url}/home/memory?open={memory['id']}")
    press(page.get_by_role("dialog"), "删除")
    dialog = page.get_by_role("dialog", name="彻底忘掉")
    expect(dialog.locator(".taken")).to_contain_text(f"收到：记住我住在{city}")
    expect(dialog.get_by_label(errand)).not_to_be_checked()
    expect(dialog.get_by_role("button", name="彻底删除")).to_be_in_viewport(ratio=1)
    dialog.get_by_text(f"收到：老周也住在{city}").click()
    press(dialog, "彻底删除")

    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [text for text in said(home) if city in text] == [f"{city}下雨了", f"收到：{city}下雨了"]
    assert errand in str(home.api.get("/tasks")) and not home.api.get("/memories")["items"]
    if size == "desk":
        expect(page.locator("#erasure")).to_contain_text("还有 2 处")
        press(page, "看一看")
        page.get_by_label("全选").check()
        press(page, "彻底删除")
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert city not in f"{said(home)} {home.api.get('/tasks')}"


def test_one_line_is_deleted_from_the_chat_and_one_from_the_diary(home, open_page):
    page = open_page("chat")
    for text in ("第一句", "第二句"):
        expect(say(page, text)).to_be_visible()

    hers = page.locator("#lines .assistant", has_text="第一句")
    hers.hover()
    press(hers, "删除")
    press(page, "彻底删除")
    expect(hers).to_have_count(0)

    page.get_by_role("link", name="日记").click()
    theirs = page.locator(".transcript .user", has_text="第二句")
    theirs.hover()
    press(theirs, "删除")
    page.get_by_label("收到：第二句").uncheck()
    press(page, "彻底删除")
    expect(theirs).to_have_count(0)

    assert said(home)[-2:] == ["第一句", "收到：第二句"]
