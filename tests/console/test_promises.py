"""The Promises page."""

from playwright.sync_api import expect

from tests.console.steps import press


def test_a_repeat_is_typed_whole_changed_finished_and_promised_again(home, open_page):
    page = open_page("promises")
    page.get_by_label("什么事").fill("每天早上7点半提醒我吃药")
    press(page, "说定了")
    row, dialog = page.locator("#open li", has_text="吃药"), page.locator("dialog")
    expect(row.locator(".written")).to_have_text("吃药")

    press(row, "修改")
    expect(dialog).to_contain_text("重复：每天")
    dialog.get_by_label("什么时候").fill("早上9点")
    expect(dialog.locator("output")).to_contain_text("每天")
    dialog.get_by_label("什么时候").press("Enter")
    expect(row).to_contain_text("09:00")
    press(row, "跳过下一次")
    expect(page.locator("#toast")).to_contain_text("这一次过了")
    page.reload()
    press(row, "完成")
    expect(page.locator("#toast")).to_contain_text("下一次还是")

    press(row, "取消")
    press(page, "取消约定")
    press(page.locator("#closed li", has_text="吃药"), "再约")
    dialog.get_by_label("什么时候").press("Enter")
    expect(dialog.locator("input:invalid")).to_be_visible()
    dialog.get_by_label("什么时候").fill("后天")
    dialog.get_by_label("什么时候").press("Enter")
    expect(row).to_be_visible()
