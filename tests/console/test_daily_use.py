"""What the owner does in the console, in a real browser."""

import io

from PIL import Image
from playwright.sync_api import expect

from tests.console.steps import choose_file, press, say
from tests.support.bridge import OWNER_QQ, ROUTE_TOKEN
from tests.support.net import Service, eventually


def test_a_reply_is_awaited_and_then_explains_itself(home, open_page):
    home.api.post("/memories", text="我的猫叫年糕")
    page = open_page("chat")

    home.model.running.clear()
    reply = say(page, "我的猫叫什么")
    expect(page.locator("#coming .dots")).to_be_visible()
    home.model.running.set()
    press(reply, "为什么这么说？")

    why = page.get_by_role("dialog")
    expect(why.get_by_role("link", name="我的猫叫年糕")).to_be_visible()
    expect(why.locator(".figures")).to_contain_text("60%")
    expect(page.locator("#coming")).to_be_empty()
    why.locator("summary").click()
    expect(why.locator("pre").last).to_contain_text("<context>")


def test_her_faces_and_stars_are_shown_as_written_and_her_markdown_is_styled(open_page):
    page = open_page("chat")
    plain = "早呀(´･ω･`) 加油(´▽`)，张**和李**都算了 x**2 + y**2"

    expect(say(page, plain).locator("b, code")).to_have_count(0)
    expect(page.locator("#lines .assistant").last).to_contain_text(plain)

    say(page, "ヽ(`Д´)ノ 先跑`ls (*.py)`，这是**重点**")
    expect(page.locator("#lines .assistant code")).to_have_text("ls (*.py)")
    expect(page.locator("#lines .assistant .bubble b")).to_have_text("重点")


def test_an_image_is_sent_and_shown(home, open_page):
    picture = io.BytesIO()
    Image.new("RGB", (40, 30), "teal").save(picture, "PNG")
    page = open_page("chat")

    choose_file(page, "发图片", "sea.png", picture.getvalue())
    expect(page.locator("#attached img")).to_be_visible()
    expect(say(page, "看这片海")).to_be_visible()

    expect(page.locator("#lines .user img")).to_have_js_property("naturalWidth", 40)
    assert home.model.saw("image_url")


def test_a_memory_is_corrected_undone_and_deleted(home, open_page):
    home.api.post("/memories", text="我住在苏州")
    page = open_page("memory")
    page.get_by_role("button", name="我住在苏州").click()
    drawer = page.get_by_role("dialog", name="一段记忆")

    press(drawer, "纠正")
    page.get_by_label("一句话").fill("我住在成都")
    press(page, "保存")
    expect(drawer.locator(".sentence")).to_have_text("我住在成都")
    expect(drawer.locator(".items")).to_contain_text("我住在苏州")

    press(drawer, "撤销修改")
    expect(drawer.locator(".sentence")).to_have_text("我住在苏州")

    drawer.get_by_role("switch", name="在哪都可以知道").click()
    expect(drawer.get_by_role("switch")).to_be_checked()
    assert home.api.get("/memories")["items"][0]["shared"]

    press(drawer, "删除")
    expect(page.get_by_role("dialog", name="彻底忘掉")).to_contain_text("会一起删掉")
    press(page, "彻底删除")
    expect(page.locator("#erasure")).to_contain_text("已经清除干净")
    assert "苏州" not in page.content()
    assert home.api.get("/memories", q="苏州")["items"] == []


def test_a_star_opens_its_memory_from_the_keyboard(home, open_page):
    home.api.post("/memories", text="我喜欢看海", scope="person:qq:7")
    page = open_page("memory?scope=person:qq:7#stars")

    expect(page.locator("#sky-caption")).to_contain_text("1 颗星")
    page.locator("canvas").press("Enter")

    expect(page.get_by_role("dialog").locator(".sentence")).to_have_text("我喜欢看海")


def test_a_reminder_shows_its_time_while_typed_and_can_be_cancelled(home, open_page):
    page = open_page("promises")
    page.get_by_label("什么事").fill("给绿萝浇水")

    page.get_by_label("什么时候").fill("改天")
    expect(page.locator("output .note")).to_be_visible()
    page.get_by_label("什么时候").fill("后天晚上九点半")
    expect(page.locator("output")).to_contain_text("21:30")  # in her zone, not the browser's
    press(page, "说定了")
    press(page.locator("#open li", has_text="给绿萝浇水"), "取消")
    press(page, "取消约定")

    expect(page.locator("#closed")).to_contain_text("给绿萝浇水 取消了")
    assert [task["state"] for task in home.api.get("/tasks")["items"]] == ["cancelled"]


def test_a_send_that_was_lost_is_retried_by_hand(home, open_page):
    home.bridge.has_history = False
    home.bridge.faults.append("lose_message")
    home.api.emit(home.bridge.event("记得带伞"))
    eventually(lambda: home.api.get("/outbox", trouble=True)["items"], 60)
    page = open_page("status#outbox")

    press(page.locator("#trouble li", has_text="记得带伞"), "重试")

    expect(page.locator("#trouble")).to_contain_text("一条都没落下")
    eventually(lambda: home.bridge.texts(OWNER_QQ) == ["收到：记得带伞"])


def test_a_refused_send_shows_at_once_and_so_does_a_retry_that_fails(home, open_page):
    home.bridge.faults.extend(["refuse", "refuse"])
    home.api.emit(home.bridge.event("带钥匙", 30003))
    eventually(lambda: home.api.get("/outbox", trouble=True)["items"])
    page = open_page("status#outbox")
    row = page.locator("#trouble li", has_text="带钥匙")
    expect(row).to_contain_text("QQ 不让发")

    press(row, "重试")
    expect(page.locator("#toast")).to_contain_text("还是没送到")
    expect(row.get_by_role("button", name="重试")).not_to_have_attribute("aria-busy", "true")
    press(row, "重试")
    expect(page.locator("#toast")).to_contain_text("这次送到了")


def test_the_qq_steps_follow_a_new_token_and_a_code_that_expires(home, open_page):
    home.api.post("/config", identity={"ownerQQ": []})
    try:
        page = open_page("settings#qq")
        page.clock.install()
        press(page, "给我一个口令")
        expect(page.locator(".steps")).to_contain_text("之前有效")
        page.clock.fast_forward("10:01")
        expect(page.locator(".steps")).to_contain_text("过期了")
        press(page, "换一个口令")
        expect(page.locator(".steps")).to_contain_text("之前有效")

        page.get_by_label("接入令牌").evaluate("field => field.closest('details').open = true")
        page.get_by_label("接入令牌").fill("a-new-token")
        press(page, "保存")
        expect(page.locator(".steps .secret")).to_have_text("a-new-token")
    finally:
        home.api.post("/config", identity={"ownerQQ": [OWNER_QQ]}, qq={"routeToken": ROUTE_TOKEN})


def test_a_changed_setting_is_used_by_the_next_turn(home, open_page):
    page = open_page("settings")

    page.get_by_label("她怎么叫你").fill("船长")
    press(page, "保存")
    expect(page.locator("#save")).to_be_hidden()
    page.get_by_role("link", name="聊天").click()
    page.wait_for_url("**/chat")
    expect(say(page, "起锚")).to_be_visible()

    assert "船长" in home.model.last_prompt


def test_a_wrong_value_is_explained_beside_its_field_and_the_draft_is_kept(home, open_page):
    page = open_page("settings#mood")
    page.get_by_label("平常的心情").fill("120")
    page.get_by_role("link", name="她和你").click()
    page.get_by_label("她的名字").fill("小蓝")

    press(page, "保存")

    expect(page.get_by_label("平常的心情")).to_be_focused()
    expect(page.get_by_label("平常的心情")).to_have_accessible_description("不能大于 100")
    expect(page.get_by_label("她的名字")).to_have_value("小蓝")
    assert home.api.get("/config")["selfName"] == "大肥鱼"


def test_drafts_survive_a_reload_but_keys_are_never_stored(home, open_page):
    page = open_page("chat")
    page.get_by_role("textbox").fill("写到一半")
    page.reload()
    expect(page.get_by_role("textbox")).to_have_value("写到一半")

    page.goto(f"{home.api.url}/home/settings#model")
    page.get_by_label("聊天模型").fill("half-typed")
    page.get_by_label("模型密钥").fill("sk-half-typed")
    page.reload()
    expect(page.get_by_label("聊天模型")).to_have_value("half-typed")
    expect(page.locator("#save")).to_contain_text("改了 1 项")
    assert "sk-half" not in page.evaluate("JSON.stringify(localStorage)")

    press(page, "退出登录")
    press(page.get_by_role("dialog"), "退出")
    expect(page.get_by_label("管理令牌")).to_be_visible()
    assert page.evaluate("localStorage.length") == 0


def test_the_notebook_is_edited_as_markdown(home, open_page):
    page = open_page("notebook")

    press(page, "编辑")
    page.get_by_label("Markdown").fill("## 待办\n- 订高铁票")
    page.reload()
    press(page, "保存")

    expect(page.locator(".notes li")).to_have_text(["订高铁票"])


def test_a_banner_names_the_trouble_and_the_message_waits(home, open_page):
    page = open_page("chat")

    home.model.failure = 402
    reply = say(page, "还在吗")
    expect(page.locator("#banners")).to_contain_text("余额用完了")
    expect(page.locator("#coming")).to_contain_text("消息存好了")
    home.model.failure = None

    expect(reply).to_be_visible()
    expect(page.locator("#banners")).to_be_empty()


def test_theme_and_language_are_remembered(open_page):
    page = open_page("today")

    press(page, "深色或浅色")
    press(page, "EN")

    expect(page.get_by_role("button", name="Say something now")).to_be_visible()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_form_on_another_site_changes_nothing(home, open_page):
    class Elsewhere(Service):
        def serve(self, exchange):
            form = f"""<form method=post enctype=text/plain action="{home.api.url}/config">
                <input name='{{"selfName": "' value='"}}'><button>go</button></form>"""
            exchange.answer(form.encode(), content_type="text/html")

    # Another port of the same host is the hard case: the browser does send the cookie.
    with Elsewhere() as elsewhere:
        page = open_page("today").context.new_page()
        page.goto(elsewhere.url)
        press(page, "go")
        expect(page.locator("body")).to_contain_text("must come from the console's own pages")

    assert home.api.get("/config")["selfName"] == "大肥鱼"


def test_open_streams_leave_threads_for_ingress(home):
    url = f"{home.api.url}/chat/events"
    streams = [home.api.http.get(url, stream=True, timeout=30) for _ in range(64)]

    assert {stream.status_code for stream in streams} == {200, 429}
    assert home.api.emit(home.bridge.event("挤得进来吗")) == 204
    eventually(lambda: "收到：挤得进来吗" in home.bridge.texts(OWNER_QQ))
    for stream in streams:
        stream.close()
