"""Nothing that was typed or attached is lost, and "saved" means that she has it."""

import io
import json
import os

from PIL import Image
from playwright.sync_api import expect

from tests.console.steps import choose_file, press, say
from tests.support.model import new_words
from tests.support.net import eventually


def photo(side):
    noise, packed = Image.frombytes("L", (side, side), os.urandom(side * side)), io.BytesIO()
    noise.save(packed, "JPEG", quality=100)
    return packed.getvalue()


def notes(api):
    return {
        part["section"]: part["notes"] for part in api.get("/notebook")["fixed"] if part["notes"]
    }


def test_an_edit_keeps_what_she_wrote_meanwhile_and_a_heading_of_ones_own(home, open_page):
    home.api.post("/notebook", markdown="## 待办\n- 买菜\n- 改密码\n- 还书")
    page = open_page("notebook")
    press(page, "编辑")
    page.get_by_label("Markdown").fill("## 待办\n- 买菜\n- 改密码\n## 想看的书\n- 三体")
    home.api.post("/notebook", markdown="## 待办\n- 买菜\n- 还书\n- 续费域名")

    press(page, "保存")

    expect(page.locator("#toast")).to_contain_text("她刚写的 1 条也留着")
    assert notes(home.api) == {"todo": ["买菜", "续费域名"], "facts": ["想看的书：三体"]}


def test_notes_that_do_not_fit_her_prompt_are_marked(home, open_page):
    facts = "\n".join(f"- 第{n}条{'长' * 200}" for n in range(100))
    page = open_page("notebook")
    press(page, "编辑")
    page.get_by_label("Markdown").fill(f"## 任务目标\n- 学会自由泳\n## 关键事实\n{facts}")
    press(page, "保存")

    expect(page.locator("#toast")).to_contain_text("她看不全")
    expect(page.locator(".notes li", has_text="第0条")).to_contain_text("可能看不到")
    unmarked = page.locator(".notes li:not(:has(.tag))").all_inner_texts()
    expect(say(open_page("chat"), "在吗")).to_be_visible()
    assert "学会自由泳" in unmarked
    assert all(text in home.model.last_prompt for text in unmarked)
    home.api.post("/notebook", markdown="")


def test_a_message_that_the_model_refuses_stays_and_can_be_tried_again(home, open_page):
    home.model.script = lambda request: 400 if "这句不行" in new_words(request) else None
    page = open_page("chat")
    reply = say(page, "这句不行")

    mine = page.locator("#lines .user", has_text="这句不行")
    expect(mine).to_contain_text("没能回答")
    page.reload()
    home.model.script = lambda request: None
    press(mine, "再试一次")

    expect(reply).to_be_visible()
    expect(mine).not_to_contain_text("没能回答")


def test_a_large_photo_goes_with_the_words_that_were_sent_while_it_uploaded(home, open_page):
    large, held = photo(2400), []
    assert len(large) > 8_000_000
    page = open_page("chat")
    page.route("**/media", lambda route: held.append(route))

    choose_file(page, "发图片", "IMG_0001.jpg", large)
    say(page, "看这张")
    eventually(lambda: page.wait_for_timeout(20) or held)
    held[0].continue_()

    expect(page.locator("#lines .user", has_text="看这张").get_by_role("img")).to_be_visible()
    expect(page.locator("#attached li")).to_have_count(0)
    eventually(lambda: home.model.saw("data:image/jpeg"))


def test_escape_does_not_throw_away_a_preset_that_is_being_written(home, open_page):
    page = open_page("settings")
    press(page, "照着它写一个")
    page.get_by_role("dialog").get_by_label("说话方式").fill("句句带海风")

    for _ in range(3):
        page.keyboard.press("Escape")
    press(page.get_by_role("dialog"), "保存")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "保存")

    expect(page.locator("#save")).to_be_hidden()
    expect(say(open_page("chat"), "说句话")).to_be_visible()
    assert "句句带海风" in home.model.last_prompt


def test_a_sticker_is_replaced_only_after_asking(home, open_page):
    page = open_page("settings#qq")
    page.get_by_label("表情的名字").fill("开心")

    choose_file(page, "选图片", "a.jpg", photo(40))
    press(page.get_by_role("dialog", name="已经有「开心」"), "先不了")

    assert not any(one["custom"] for one in home.api.get("/stickers")["items"])


def test_a_cards_preview_names_the_character(home, open_page):
    page = open_page("settings")
    card = {"name": "阿棠", "description": "{{char}}是{{user}}的邻居。"}

    choose_file(page, "导入角色卡", "card.json", json.dumps(card).encode())

    expect(page.get_by_role("dialog")).to_contain_text("阿棠是你的邻居。")


def test_the_steps_for_napcat_say_when_qq_is_still_off(home, open_page):
    home.api.post("/config", qq={"enabled": False})
    page = open_page("settings#qq")
    expect(page.get_by_text("先打开上面的")).to_be_visible()

    page.get_by_role("switch", name="连接 QQ").click()
    press(page, "保存")

    expect(page.get_by_text("先打开上面的")).to_have_count(0)
    assert home.api.get("/qq/status")["enabled"]


def test_a_refusal_goes_once_the_test_passes(home, open_page):
    page = open_page("settings#model")
    home.model.failure = 401
    press(page, "测试模型")
    expect(page.locator("[aria-invalid]")).to_have_count(1)

    home.model.failure = None
    press(page, "测试模型")

    expect(page.locator("#toast")).to_contain_text("通了")
    expect(page.locator("[aria-invalid]")).to_have_count(0)


def test_the_spend_card_leads_to_the_cap(home, open_page):
    page = open_page("status")

    page.get_by_role("link", name="调整上限").click()
    expect(page.locator("[name='limits.dailyTokens']")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("3000000")
    press(page, "保存")

    eventually(lambda: home.api.get("/usage")["budget"]["cap"] == 3_000_000)


def test_a_typed_key_outlasts_the_binding_of_a_number(home, open_page):
    home.api.post("/config", identity={"ownerQQ": []})
    page = open_page("settings#model")
    page.locator("[name='llm.apiKey']").fill("sk-just-typed")
    page.get_by_role("link", name="QQ", exact=True).click()
    expect(page.get_by_role("button", name="给我一个口令")).to_be_visible()

    home.api.emit(home.bridge.event(home.api.post("/qq/bind")["code"]))
    expect(page.locator("[name='identity.ownerQQ']")).not_to_have_value("")
    press(page, "保存")

    expect(page.locator("#save")).to_be_hidden()
    expect(say(open_page("chat"), "换好了")).to_be_visible()
    assert home.model.chats[-1]["authorization"] == "Bearer sk-just-typed"
