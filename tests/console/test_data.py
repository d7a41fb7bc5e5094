"""Taking everything away, and bringing it back."""

from playwright.sync_api import expect

from tests.console.steps import choose_file, press, say
from tests.support.net import eventually


def holdings(api):
    chat = api.get("/chat")["items"]
    pictures = [extra["media"] for line in chat for extra in line["extras"]]
    return {
        "said": [line["text"] for line in chat],
        "pictures": [api.http.get(f"{api.url}/media/{one}").content for one in pictures],
        "notes": api.get("/notebook")["fixedMarkdown"],
        "reminders": [task["text"] for task in api.get("/tasks")["items"]],
        "theirs": [one["text"] for one in api.get("/memories", scope="person:qq:30005")["items"]],
    }


def test_one_export_holds_everything_and_imports_whole(home, open_page):
    api = home.api
    picture = api.http.get(f"{api.url}/media/sticker:开心").content
    image = api.http.post(f"{api.url}/media", data=picture).json()["id"]
    api.post("/chat", text="看我的鱼", images=[image])
    api.post("/notebook", markdown="## 任务目标\n- 学会自由泳")
    api.post("/tasks", text="交房租", when="3天后上午9点")
    api.post("/memories", scope="person:qq:30005", text="我养了一只乌龟")
    eventually(lambda: len(api.get("/chat")["items"]) == 2)
    before = holdings(api)
    assert all(before.values())
    page = open_page("status#data")

    with page.expect_download() as download:
        page.get_by_role("link", name="导出全部").click()
    exported = download.value.path().read_bytes()
    api.post("/clear", confirm="clear", backup=False)
    assert holdings(api)["reminders"] == []
    choose_file(page, "选一个文件", download.value.suggested_filename, exported)
    press(page.get_by_role("dialog"), "恢复")

    expect(page.get_by_role("dialog", name="恢复好了")).to_be_visible()
    assert holdings(api) == before
    assert list((api.home / "backups").iterdir()) == []
    expect(say(open_page("chat"), "我回来了")).to_be_visible()
    assert "学会自由泳" in home.model.last_prompt


def test_a_backup_is_restored_and_what_it_replaced_is_kept(home, open_page):
    home.api.post("/memories", text="我会吹口琴")
    page = open_page("status#data")
    press(page, "现在备份")
    by_hand = page.locator("#backups li", has_text="手动")
    expect(by_hand).to_be_visible()
    home.api.post("/memories", text="我在学法语")

    press(by_hand, "恢复")
    press(page.get_by_role("dialog"), "恢复")

    expect(page.locator("#backups")).to_contain_text("恢复之前")
    assert [one["text"] for one in home.api.get("/memories")["items"]] == ["我会吹口琴"]


def test_a_file_that_brings_nothing_is_not_called_a_success(home, open_page):
    page = open_page("status#data")

    theirs = "# 2026-03-02 周一\n\n## 原话\n\n09:00 阿明(30005)：早\n"
    choose_file(page, "选一个文件", "20260302.md", theirs.encode())
    expect(page.locator("#import .light.bad")).to_contain_text("没有能导入的")
    expect(page.get_by_text("这是别人或群的日记页")).to_be_visible()

    no_card = home.api.http.get(f"{home.api.url}/media/sticker:开心").content
    choose_file(page, "换一个文件", "card.png", no_card)
    expect(page.get_by_text("这张 PNG 里没有角色卡")).to_be_visible()

    choose_file(page, "从文件恢复", "fish.zip", b"not a zip")
    press(page.get_by_role("dialog"), "恢复")
    expect(page.get_by_role("dialog")).to_contain_text("不是她的备份。什么都没有改")
