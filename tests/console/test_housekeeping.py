"""What the owner does now and then: presets, fallbacks, care, the diary, and her data."""

from playwright.sync_api import expect

from fatfish.core import store
from fatfish.core.env import Env
from fatfish.memory import tuning
from tests.bili.fake_site import COOKIE, FakeSite
from tests.care.conftest import reads
from tests.console.steps import choose_file, press, say
from tests.search.conftest import FakeEmbedder
from tests.support.net import eventually


def test_a_card_is_previewed_edited_and_chosen(home, open_page):
    card = {"spec": "chara_card_v2", "data": {"name": "灯塔", "description": "守灯塔的人"}}
    page = open_page("settings")

    choose_file(page, "导入角色卡", "card.json", card)
    expect(page.get_by_role("dialog")).to_contain_text("守灯塔的人")
    press(page, "导入")
    expect(page.get_by_role("radio", name="灯塔")).to_be_checked()
    press(page, "编辑")
    page.get_by_role("dialog").get_by_label("说话方式").fill("句句带海风")
    press(page.get_by_role("dialog"), "保存")
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "保存")

    expect(page.locator("#save")).to_be_hidden()
    assert "句句带海风" in home.api.get("/persona")["text"]


def test_a_folded_field_that_overrides_the_preset_is_named_and_can_be_cleared(home, open_page):
    home.api.post("/config", persona={"character": "急性子"})
    page = open_page("settings")

    expect(page.get_by_text("以你填的为准")).to_contain_text("脾气秉性")
    press(page, "改用性格里的")
    press(page, "保存")

    expect(page.locator("#save")).to_be_hidden()
    expect(page.get_by_text("以你填的为准")).to_have_count(0)
    assert "急性子" not in home.api.get("/persona")["text"]


def test_a_fallback_keeps_its_key_when_it_is_edited(home, open_page):
    page = open_page("settings#model")
    page.locator("[data-tab=model] summary").first.click()
    press(page, "加一个")
    row = page.locator("fieldset")
    row.get_by_label("模型").fill("spare")
    row.get_by_label("密钥").fill("sk-spare")
    assert "sk-spare" not in page.evaluate("JSON.stringify(localStorage)")
    press(page, "保存")
    expect(page.locator("#save")).to_be_hidden()

    row.get_by_label("模型").fill("spare-2")
    press(page, "测试模型")
    expect(page.locator("#toast")).to_contain_text("通了")
    press(page, "保存")

    expect(page.locator("#save")).to_be_hidden()
    (fallback,) = home.api.get("/config")["llm"]["fallbacks"]
    assert (fallback["model"], fallback["apiKey"]) == ("spare-2", "__KEEP__")


def test_quiet_is_asked_for_and_a_sentence_is_tried_without_sending(home, open_page):
    page = open_page("today")
    press(page, "安静一小时")
    expect(page.locator("#presence")).to_have_text("安静陪着你")
    assert home.api.get("/quiet")["quiet"]

    page.get_by_role("link", name="关心").click()
    page.get_by_label("晚饭").uncheck()
    page.get_by_label("一句话").fill("别提醒我吃午饭")
    reads(home, wishes=[{"line": 1, "kind": "topic", "value": "午饭"}])
    press(page, "试试")

    expect(page.locator("#try output")).to_contain_text("明说的要求")
    assert home.api.get("/care")["muted"] == []
    assert not home.api.get("/config")["care"]["occasions"]["dinner"]

    expect(page.locator("#wishes")).to_contain_text("先安静一阵")
    press(page, "撤销")
    expect(page.locator("#wishes")).to_contain_text("还没有")
    assert not home.api.get("/quiet")["quiet"]


def test_the_diary_is_searched_and_a_day_is_cleared(home, open_page):
    page = open_page("chat")
    expect(say(page, "今天去了植物园")).to_be_visible()
    page.get_by_role("link", name="日记").click()
    expect(page.locator("#day")).to_contain_text("植物园")

    page.get_by_label("搜索日记").fill("植物园")
    page.get_by_role("link", name="翻到今天").first.click()
    press(page, "清空这一天")
    press(page, "彻底删除")

    expect(page.locator("#day")).to_contain_text("这一页还空着")


def test_a_post_of_hers_waits_for_approval(home, open_page):
    with FakeSite() as site:
        bili = {"enabled": True, "cookie": COOKIE, "postEnabled": True, "apiBase": site.url}
        home.api.post("/config", bili=bili)
        home.api.post("/tools/fish_say", text="今天的海很蓝", channel="bili")
        page = open_page("today")

        page.locator(".banner", has_text="等你点头").get_by_role("link").click()
        press(page, "测试登录")
        expect(page.locator("#toast")).to_contain_text("登录有效")
        press(page, "看看再发")
        press(page, "发出去")

        expect(page.locator("#banners")).to_be_empty()
        assert home.api.get("/outbox")["items"][0]["text"] == "今天的海很蓝"
        home.api.post("/config", bili={"enabled": False})


def test_what_was_cleared_comes_back_from_an_export(home, open_page):
    home.api.post("/memories", text="我对花生过敏")
    page = open_page("status#data")
    with page.expect_download() as download:
        page.locator("#export").get_by_role("link", name="记忆").click()
    exported = download.value.path().read_bytes() + b"not a row\n"

    press(page, "全部清空")
    expect(page.get_by_role("dialog")).to_contain_text("1 段记忆")
    page.get_by_label("确认").fill("清空")
    press(page.get_by_role("dialog"), "全部清空")
    expect(page.locator("#backups")).to_contain_text("清空之前")
    assert home.api.get("/memories")["items"] == []

    choose_file(page, "选一个文件", "memories.jsonl", exported)
    expect(page.locator("#import")).to_contain_text("有 1 处读不懂")
    page.reload()
    press(page, "开始导入")
    expect(page.locator("#import")).to_contain_text("导入好了")
    assert [one["text"] for one in home.api.get("/memories")["items"]] == ["我对花生过敏"]


def test_tuning_is_proposed_in_words_and_can_be_taken_back(home, open_page):
    db = store.connect(Env.read(home.api.environ).redis_url)
    db.hset(tuning.EVIDENCE, mapping={"faded:event": 20, "revived:event": 8})
    home.api.post("/jobs/nightly")
    eventually(lambda: home.api.get("/memories/tuning")["proposals"])
    card = open_page("memory#upkeep").locator("#half-lives")

    expect(card).to_contain_text("「经历」的半衰期")
    expect(card.get_by_role("listitem").filter(has_text="淡忘线")).to_contain_text("0.05 → 0.035")
    press(card, "就这么调")
    card.get_by_text("以前的参数").click()
    press(card, "换回这版")

    eventually(lambda: home.api.get("/config")["memory"]["halfLifeDays"]["event"] == 10)


def test_the_embedder_can_be_tried_as_soon_as_it_is_switched_on(home, open_page):
    home.api.post("/config", embeddings={"enabled": False})
    page = open_page("settings#memory")
    with FakeEmbedder() as embedder:
        home.api.post("/config", embeddings={"baseUrl": embedder.url})
        page.locator("[name='embeddings.enabled']").check()
        press(page, "保存")
        press(page, "现在同步")

        expect(page.locator("#toast")).to_have_text("开始同步了")
        home.api.post("/config", embeddings={"enabled": False})
