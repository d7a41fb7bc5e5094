from playwright.sync_api import expect

from tests.support.model import calls
from tests.support.outside import FakeOutside


def test_she_searches_reads_and_speaks_and_the_console_shows_it(home, open_page):
    with FakeOutside() as outside:
        there = {"baseUrl": outside.url, "apiKey": "sk-outside"}
        home.api.post("/config", web=there, voice=there)
        [(_, link, _)] = outside.results
        outside.pages[link] = "明天小雨"
        home.model.answers += [
            calls("fish_search", query="杭州天气"),
            calls("fish_read", url=link),
            calls("fish_speak", text="天气网说明天小雨"),
            "记得带伞",
        ]
        page = open_page("chat")
        home.api.post("/chat", text="用语音说说明天的天气")

        expect(page.locator(".message audio")).to_have_js_property("duration", 0.5)
        page.locator(".message", has_text="记得带伞").get_by_role("button").first.click()
        expect(page.get_by_role("link", name="一篇文章")).to_have_attribute("href", link)

        page = open_page("settings#world")
        page.locator("[data-tab=world] button").last.click()
        expect(page.locator("audio")).to_have_js_property("duration", 0.5)
