from datetime import timedelta

from playwright.sync_api import expect

from fatfish.core import clock, journal, store
from fatfish.core.env import Env
from fatfish.core.line import Line
from fatfish.core.scope import OWNER, WEB
from fatfish.wiring import assemble


def test_a_search_opens_a_long_day_at_the_line(home, open_page):
    env, start = Env.read(home.api.environ), clock.now() - timedelta(days=400)
    said = [*["随便聊聊"] * 230, "晚安", *["随便聊聊"] * 30]
    lines = [
        Line.new(WEB, at=start + timedelta(milliseconds=n), text=text, role="assistant")
        for n, text in enumerate(said)
    ]
    with assemble(env, store.connect(env.redis_url), lambda *_: None).change() as change:
        journal.insert(change, OWNER, lines)
    page = open_page("diary")

    page.fill("#search", "晚安")
    expect(page.locator("#found")).to_contain_text("大肥鱼")
    page.locator("#found a").last.click()

    expect(page.locator("#day li[aria-current]")).to_contain_text("晚安")
    expect(page.locator("#day li[aria-current]")).to_be_in_viewport()
