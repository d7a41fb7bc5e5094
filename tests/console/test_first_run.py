"""From the login link to her first reply."""

from playwright.sync_api import expect

from tests.console.steps import press, say
from tests.support.bridge import OWNER_QQ, ROUTE_TOKEN
from tests.support.net import eventually
from tests.support.qqbot import FakeTencent


def test_from_the_login_link_to_her_first_reply(chromium, instance, model, bridge, visit):
    instance.up()
    instance.post(
        "/config", embeddings={"enabled": False}, qq={"apiBase": "", "routeToken": ROUTE_TOKEN}
    )
    page = visit(instance)

    page.get_by_role("radio", name="Kimi").check()
    expect(page.get_by_label("服务地址")).to_have_value("https://api.moonshot.cn/v1")

    model.failure = 401
    page.get_by_label("模型密钥").fill("sk-wrong")
    page.get_by_role("radio", name="其他").check()
    page.get_by_label("服务地址").fill(model.url)
    page.get_by_label("聊天模型").fill("chat")
    press(page, "下一步")
    expect(page.get_by_label("模型密钥")).to_have_accessible_description(
        "模型服务不认这个密钥。看看是不是没复制完整，或者在「设置」里换一个"
    )
    assert instance.get("/config")["llm"]["apiKey"] == ""

    model.failure = None
    page.get_by_label("模型密钥").fill("“sk-right”")
    model.script = lambda request: 400 if "image_url" in str(request) else None
    press(page, "下一步")
    expect(page.get_by_text("她看不了你发的图")).to_be_visible()
    press(page, "下一步")
    press(page.locator("form#her"), "上一步")
    page.get_by_role("radio", name="Kimi").check()
    expect(page.get_by_label("模型密钥")).to_have_value("")
    press(page, "以后再填")
    page.get_by_label("她的名字").fill("阿鲸")
    page.get_by_role("radio", name="傲娇").check()
    press(page, "下一步")
    page.get_by_label("起床").fill("８：１５")
    page.get_by_role("radio", name="有耐心").check()
    press(page, "下一步")
    press(page.locator("form#qq"), "上一步")
    page.get_by_role("radio", name="回得快").check()
    press(page, "下一步")

    press(page, "连接 QQ")
    lamp = page.locator("section", has_text="NapCat").locator(".lamp")
    expect(lamp).to_have_text("等 NapCat 连过来…")
    url, token = (page.locator(".steps code").nth(at).inner_text() for at in (0, 1))
    assert token == ROUTE_TOKEN
    bridge.dial(url)
    press(page, "给我一个口令")
    bridge.push(bridge.event(page.locator(".steps code").nth(2).inner_text()))
    expect(lamp).to_contain_text("已连接")
    expect(page.get_by_text("她已经认得你的 QQ 号了")).to_be_visible()

    press(page, "去和她说话")
    page.wait_for_url("**/chat")
    expect(say(page, "你好呀")).to_be_visible()

    saved = instance.get("/config")
    assert (saved["selfName"], saved["persona"]["preset"]) == ("阿鲸", "tsundere")
    assert (saved["care"]["routine"]["wake"], saved["care"]["routine"]["bed"]) == ("08:15", None)
    assert saved["qq"]["debounce"]["fixed"] is False
    assert saved["identity"]["ownerQQ"] == [str(OWNER_QQ)]
    assert model.requests[-1]["authorization"] == "Bearer sk-right"


def test_a_key_and_one_scan_bring_her_first_reply_on_qq(chromium, instance, model, visit):
    with FakeTencent() as tencent:
        instance.up()
        instance.post("/config", embeddings={"enabled": False}, qqbot={"apiBase": tencent.url})
        page = visit(instance)
        page.get_by_role("radio", name="其他").check()
        page.get_by_label("服务地址").fill(model.url)
        page.get_by_label("聊天模型").fill("chat")
        page.get_by_label("模型密钥").fill("sk-right")
        for step in ("model", "her", "you"):
            press(page.locator(f"form#{step}"), "下一步")

        card = page.locator("[data-link=qqbot]")
        press(card, "扫码绑定")
        expect(card.get_by_role("img", name="二维码")).to_be_visible()
        tencent.scan(status=3)
        expect(card).to_contain_text("这个二维码过期了")
        press(card, "扫码绑定")
        expect(card.get_by_role("img", name="二维码")).to_be_visible()
        tencent.scan()
        expect(card).to_contain_text("已绑定")

        eventually(lambda: tencent.socket)
        tencent.push(*tencent.message("你好呀？"))
        assert eventually(tencent.texts) == ["收到：你好呀？"]

        tencent.hang_up(4915)
        expect(card).to_contain_text("被腾讯封禁了")
