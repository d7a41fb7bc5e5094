from playwright.sync_api import expect

from tests.console.steps import choose_file, press
from tests.importing.astrbot_samples import BACKUP, FOLDER
from tests.importing.samples import zipped


def test_the_preview_asks_whose_the_mixed_memories_are(home, open_page):
    page = open_page("status#data")

    choose_file(page, "选一个文件", "astrbot_backup.zip", zipped(BACKUP))
    page.get_by_label("livingmemory:global 是谁的？").select_option("person:owner")
    press(page, "开始导入")

    expect(page.get_by_text("所以没导入：webchat!astrbot")).to_be_visible()
    assert "有人怕狗" in [one["text"] for one in home.api.get("/memories")["items"]]

    choose_file(page, "再导入一个", "data_v4.db", FOLDER["data/data_v4.db"])
    expect(page.locator(".callout")).to_contain_text("整个 data 文件夹")
